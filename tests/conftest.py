import os
import shutil

import pytest

from ava_engine.enrollment.takes import Consent, Take
from ava_engine.enrollment.train import train_voice
from ava_engine.runtime.people import enrolling
from ava_engine.runtime.workspace import Workspace
from ava_engine.scoring.models import bundled_models
from samples import PASSWORD, clip

if "DESK_DIR" not in os.environ:  # Away from the virtual desk, keep off the real screen, keyring, lock and sound.
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    for address in ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"):
        os.environ[address] = "unix:path=/nonexistent"


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("AVA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("AVA_PASSWORD", PASSWORD)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("HF_ENDPOINT", "http://127.0.0.1:0")  # Nothing can listen on port 0.
    monkeypatch.delenv("AVA_PIN", raising=False)
    if "DESK_DIR" not in os.environ:
        monkeypatch.setattr("ava_engine.devices.screen_lock.system_lockers", list)


@pytest.fixture(scope="session")
def models():
    return bundled_models()


@pytest.fixture(scope="session")
def voice(models):
    return train_voice(models, [clip("ljspeech", "enroll")])


@pytest.fixture(scope="session")
def enrolled_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("enrolled")
    takes = [Take.of(clip("ljspeech", "enroll"), "reading"), Take.of(clip("ljspeech", "phrase"), "phrase")]
    enrolling.enroll(Workspace(folder, PASSWORD).access(), "Owner", takes, Consent.now())
    return folder


@pytest.fixture
def empty_workspace(tmp_path):
    return Workspace(tmp_path / "home", PASSWORD)


@pytest.fixture
def workspace(enrolled_home, tmp_path):
    """At AVA_HOME, with the synthetic voice ljspeech enrolled as "Owner"."""
    shutil.copytree(enrolled_home, tmp_path / "home")
    return Workspace(tmp_path / "home", PASSWORD)


@pytest.fixture
def ava(capsys):
    """Runs the command in this process, and gives (status, standard output, standard error)."""
    from ava_cli.main import execute

    def run(*words):
        try:
            status = execute([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
