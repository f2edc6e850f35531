"""Fixtures for tests at the virtual desk, whose sound server, buses and screen belong to this test run alone."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

import driver
from samples import PIN, hiss, wav


@pytest.fixture(autouse=True)
def desk(qtbot):
    if "DESK_DIR" not in os.environ:
        pytest.skip("needs the virtual desk: python3 installer/run.py test")
    yield Path(os.environ["DESK_DIR"])
    driver.close_everything()


@pytest.fixture
def start():
    """Starts programs, and ends them after the test."""
    running = []

    def start(*command, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
        running.append(subprocess.Popen([str(word) for word in command], **quiet | options))
        return running[-1]

    yield start
    for process in reversed(running):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def sound_server(desk, start, monkeypatch, tmp_path_factory):
    """A sound server for this test alone to break. Call it to start one, also after a kill."""
    folder = tmp_path_factory.mktemp("pulse")
    socket = desk / "own-pulse"
    (folder / "pulse.pa").write_text((desk / "pulse.pa").read_text().replace(str(desk / "pulse"), str(socket)))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{socket}")

    def run():
        socket.unlink(missing_ok=True)
        options = "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm", "--realtime=no", "--high-priority=no"
        server = start(
            "pulseaudio",
            "-n",
            "-F",
            folder / "pulse.pa",
            *options,
            env=os.environ | {"XDG_RUNTIME_DIR": str(folder), "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/none"},
        )
        driver.until(
            lambda: not subprocess.run(["pactl", "get-source-mute", "microphone"], capture_output=True).returncode
        )
        return server

    return run


@pytest.fixture
def protect(workspace, start, tmp_path):
    """Opens the window with protection on, in a room with a faint hiss."""

    def make_noise():
        start("paplay", wav(tmp_path / "hiss.wav", hiss(60)))

    def protect(**settings):
        workspace.access().change_settings(protecting=True, **settings)
        workspace.access().set_pin(PIN)
        make_noise()
        guard = driver.open_window(workspace).guard
        driver.until(lambda: guard.status.state == "listening")
        return guard

    protect.make_noise = make_noise
    return protect
