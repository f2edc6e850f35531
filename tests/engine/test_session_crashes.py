"""Every session is whole or wholly gone, whenever AVA is killed and however many of it run."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from ava_engine.runtime.people import erasure
from ava_engine.runtime.sessions import importing
from ava_engine.runtime.workspace import Workspace
from ava_engine.store import erasure as stored_erasure
from ava_engine.store.redaction import redact
from ava_engine.values import RATE_HZ
from samples import PASSWORD, hiss, wav


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("at_once", ["1", "2"])
def test_a_hundred_kills_leave_no_session_in_part_and_no_unlisted_audio(tmp_path, at_once):
    program = Path(__file__).parent.parent / "killing.py"
    done = subprocess.run([sys.executable, program, tmp_path, at_once, "100"], capture_output=True, text=True)
    assert done.stdout.split() == ["erasures", "exports", "imports"], done.stderr


def import_three(workspace, folder):
    (folder / "a.txt").write_text("0\t3\tAlice\n4\t7\tBob\n8\t12\tCarol\n")
    return importing.import_session(workspace.access(), wav(folder / "a.wav", hiss(12, 0.1)), folder / "a.txt").session


def test_two_erasures_at_once_leave_the_third_person_whole(empty_workspace, tmp_path):
    before = empty_workspace.sessions.open(import_three(empty_workspace, tmp_path))[1].read(8 * RATE_HZ, 12 * RATE_HZ)
    accesses = {name: Workspace(empty_workspace.home.folder, PASSWORD).access() for name in ("Alice", "Bob")}
    threads = [threading.Thread(target=erasure.erase_participant, args=pair[::-1]) for pair in accesses.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    session, tape = empty_workspace.sessions.open(*empty_workspace.sessions.all())
    assert session.participants == ("Carol",) == tuple(one.pseudonym for one in empty_workspace.sessions.participants())
    np.testing.assert_array_equal(tape.read(0, 12 * RATE_HZ), np.concatenate([np.zeros(8 * RATE_HZ), before]))


def test_an_erasure_that_was_cut_short_is_finished_at_the_next_start(empty_workspace, tmp_path, monkeypatch):
    def one_session_only(*arguments):
        monkeypatch.setattr(stored_erasure, "redact", redact)
        redact(*arguments)
        raise KeyboardInterrupt

    for _ in range(2):
        import_three(empty_workspace, tmp_path)
    monkeypatch.setattr(stored_erasure, "redact", one_session_only)
    with pytest.raises(KeyboardInterrupt):
        erasure.erase_participant(empty_workspace.access(), "Bob")
    assert sorted(len(one.participants) for one in empty_workspace.sessions.all()) == [2, 3]
    restarted = Workspace(empty_workspace.home.folder, PASSWORD)
    assert [one.participants for one in restarted.sessions.all()] == [("Alice", "Carol")] * 2
