"""installer/run.py: where it refuses, what it pins, and how it gets the recommended models."""

import re
import socket
import tomllib
from dataclasses import replace

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from safetensors.numpy import save

from ava_engine.arrays import pack
from ava_engine.runtime.models import catalog, networks
from ava_engine.runtime.people.voices import retrain_all
from installer import models as set_up
from installer import run

NETWORK = catalog.asset("models", "speaker.onnx").read_bytes()
WHISPER = save({"model.encoder.conv1.bias": np.ones(4, np.float32)})


@pytest.mark.parametrize(
    ("python", "system", "processor", "release", "cause"),
    [
        ((3, 11), "linux", "x86_64", (2, 35), ""),
        ((3, 13), "linux", "aarch64", (2, 36), ""),
        ((3, 14), "win32", "amd64", (), ""),
        ((3, 14), "darwin", "arm64", (26, 1), ""),
        ((3, 13), "darwin", "x86_64", (14, 7), ""),
        ((3, 10), "linux", "x86_64", (2, 35), "Python 3.10"),
        ((3, 15), "darwin", "arm64", (26, 1), "Python 3.15"),
        ((3, 14), "darwin", "x86_64", (15, 0), "Intel Macs"),
        ((3, 12), "win32", "arm64", (), "Windows on Arm"),
        ((3, 12), "win32", "32-bit", (), "64-bit"),
        ((3, 12), "darwin", "arm64", (13, 6), "macOS before"),
        ((3, 12), "linux", "x86_64", (), "glibc"),
    ],
)
def test_a_system_without_wheels_is_told_why(python, system, processor, release, cause):
    said = run.lacking_wheels(python, system, processor, release)
    assert cause in said
    assert bool(said) == bool(cause)


def test_every_dependency_has_a_pin_that_it_allows_and_no_pin_holds_an_address():
    text = run.PINS.read_text(encoding="utf-8")
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    here = {pin.name: next(iter(pin.specifier)).version for pin in pins if not pin.marker or pin.marker.evaluate()}
    project = tomllib.loads((run.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    for needed in map(Requirement, project["dependencies"] + extras["test"] + extras["build"]):
        if not needed.marker or needed.marker.evaluate():
            assert here.get(canonicalize_name(needed.name), "0") in needed.specifier, f"{needed}: run.py pin"
    assert not re.search("://|--|@", text)


@pytest.fixture
def quick_fit(monkeypatch, models):
    """Gives every network a back end at once, and one that is not the bundled."""
    space = replace(models.backend.space, centre=models.backend.space.centre * 1.01)
    monkeypatch.setattr(networks, "fit_backend", lambda *_: replace(models.backend, space=space))


def in_use(workspace):
    return {model.name for model in catalog.list_models(workspace) if model.in_use}


def test_set_up_gets_both_models_once_and_respects_a_removal(empty_workspace, hub, quick_fit, ava, capsys):
    hub.publish("campplus", NETWORK)
    hub.publish("whisper-tiny", WHISPER)
    set_up.main()
    assert in_use(empty_workspace) == {"campplus", "whisper-tiny"}
    assert len(capsys.readouterr().err.splitlines()) == 2
    assert not empty_workspace.exists, "no password may be needed"
    assert ava("models", "remove", "whisper-tiny")[0] == 0
    set_up.main()
    assert in_use(empty_workspace) == {"campplus"}
    assert len(hub.starts) == 2


def test_a_hub_that_never_answers_is_mentioned_once_and_not_waited_for(empty_workspace, monkeypatch, capsys):
    monkeypatch.setattr(set_up, "ANSWER_WITHIN_S", 0.2)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        set_up.main()
        (line,) = capsys.readouterr().err.splitlines()
        assert "bundled models" in line
        set_up.main()
        assert capsys.readouterr().err == ""
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):  # It was asked only once.
            silent.accept()
    assert in_use(empty_workspace) == {"bundled"}


def test_a_network_from_an_earlier_version_is_fitted_again_and_profiles_follow(workspace, models, quick_fit):
    workspace.home.write("models/campplus/model.onnx", NETWORK)
    workspace.home.write("models/campplus/backend.npz", pack(models.backend))
    workspace.access().change_settings(network="campplus")
    assert workspace.profiles.named("Owner").models == models.id
    retrain_all(workspace)
    assert workspace.profiles.named("Owner").models == catalog.current_models(workspace).id != models.id
    assert not networks.is_outdated(workspace.home, "campplus")
