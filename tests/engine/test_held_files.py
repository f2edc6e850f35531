"""A file that a virus scanner holds, with the error that Windows gives for it. This has not run on Windows."""

from pathlib import Path

import pytest

from ava_engine.errors import BadInput
from ava_engine.store import held_files
from ava_engine.store.home import Home


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(held_files, "_WAITS_S", (0, 0, 0))
    home = Home(tmp_path)
    home.write("record", b"old")
    return home


def hold(monkeypatch, method, *, times, winerror=32):
    """Gives the refusals that are still to come."""
    original = getattr(Path, method)
    refusals = [PermissionError(13, "The file is being used by another process") for _ in range(times)]

    def held(path, *arguments, **options):
        if refusals and "record" in path.name:
            refusals[-1].winerror = winerror
            raise refusals.pop()
        return original(path, *arguments, **options)

    monkeypatch.setattr(Path, method, held)
    return refusals


def test_a_write_and_a_removal_wait_for_the_scanner(home, monkeypatch):
    hold(monkeypatch, "replace", times=3)
    home.write("record", b"new")
    assert home.read("record") == b"new"
    hold(monkeypatch, "unlink", times=3)
    home.remove("record")
    assert not home.has("record")


@pytest.mark.parametrize(("winerror", "tries"), [(32, 4), (None, 1)])
def test_a_lasting_refusal_is_named_and_keeps_the_old_data(home, monkeypatch, winerror, tries):
    left = hold(monkeypatch, "replace", times=10, winerror=winerror)
    with pytest.raises(BadInput, match="another process"):
        home.write("record", b"new")
    assert home.read("record") == b"old"
    assert len(left) == 10 - tries
