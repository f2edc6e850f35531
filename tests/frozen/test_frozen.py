"""The frozen programs from outside: with no Python on the PATH, and at the desk as an ordinary user with no network."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import pytest

from enrolling import LINE_STARTS_S
from frozen_app import FOLDER, frozen, needs_frozen_app
from installer.packages import needed_glibc
from samples import PIN, clip, hiss, rows, seconds, wav

pytestmark = needs_frozen_app


def test_the_command_runs_the_demo_and_matches_a_phrase(tmp_path):
    assert "after the takeover" in frozen("demo").stdout
    files = [wav(tmp_path / f"{name} ë.wav", clip("john", name)) for name in ("phrase", "phrase-again", "other-phrase")]
    assert [row["match"] for row in rows(frozen("phrase", *files[1:], "--reference", files[0]).stdout)] == ["yes", "no"]
    assert "ok      Models" in frozen("doctor").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="is about the Linux folder")
def test_the_linux_folder_suits_ubuntu_22_04_and_stays_under_400_mb():
    assert needed_glibc(FOLDER) <= (2, 35)
    files = [path for path in FOLDER.rglob("*") if path.is_file() and "campplus" not in path.parts]
    assert sum(path.lstat().st_size for path in files) < 400e6


def test_the_notices_hold_the_licences_of_qt_and_ffmpeg():
    text = next(FOLDER.parent.rglob("third-party.txt")).read_text(encoding="utf-8")
    assert all(
        name in text for name in ("FFmpeg", "PySide6", "GNU LESSER GENERAL PUBLIC LICENSE", "Version 3, 29 June")
    )


def test_the_window_starts_and_enrolls_the_demos_voice(tmp_path):
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"} | dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path))
    with subprocess.Popen([FOLDER / "avagui", "--demo"], env=environment) as app:
        deadline = time.monotonic() + 90
        while not list(tmp_path.glob("ava-*/history.ava")) and app.poll() is None and time.monotonic() < deadline:
            time.sleep(0.2)
        app.kill()
    assert list(tmp_path.glob("ava-*/history.ava")), "the demo never locked"


@pytest.fixture
def as_nobody():
    """Starts a frozen program from a read-only copy, as the user nobody, in a network namespace with no network."""
    if "DESK_DIR" not in os.environ or os.geteuid():
        pytest.skip("needs root at the virtual desk")
    Path(os.environ["DESK_DIR"]).chmod(0o755)
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        (folder := Path(scratch)).chmod(0o755)
        shutil.copytree(FOLDER, folder / "AVA", symlinks=True)
        (home := folder / "home").mkdir()
        os.chown(home, 65534, 65534)
        kept = {name: os.environ[name] for name in ("DISPLAY", "PULSE_SERVER", "ALSA_CONFIG_PATH", "AVA_PASSWORD")}
        variables = [
            f"{name}={value}"
            for name, value in (kept | {"HOME": home, "PATH": "/nonexistent", "LANG": "C.UTF-8"}).items()
        ]
        drop = (
            "unshare",
            "--net",
            "setpriv",
            "--reuid=65534",
            "--regid=65534",
            "--clear-groups",
            "env",
            "-i",
            *variables,
        )
        yield (
            lambda program, *words: subprocess.Popen(
                [*drop, folder / "AVA" / program, *words], stdout=subprocess.PIPE, text=True
            ),
            home,
        )


def test_the_main_job_at_the_desk(as_nobody, tmp_path):
    start, home = as_nobody

    def keys(*names, then_s=0.7):
        subprocess.run(["xdotool", "key", "--delay", "60", *names], check=True)
        time.sleep(then_s)
        if folder := os.environ.get("AVA_SCREENSHOTS"):
            subprocess.run(["scrot", "-o", f"{folder}/frozen-{time.monotonic():.0f}.png"])

    def say(samples, then_s=1.8):
        subprocess.run(["paplay", wav(tmp_path / "say.wav", samples)], check=True)
        time.sleep(then_s)

    def shown(title):
        return not subprocess.run(
            ["xdotool", "search", "--onlyvisible", "--name", f"^{title}"], capture_output=True
        ).returncode

    def status():
        return json.loads(start("ava", "status", "--json").communicate()[0])

    def until(condition, what, within_s=120):
        deadline = time.monotonic() + within_s
        while not condition():
            assert time.monotonic() < deadline, f"waited in vain for {what}"
            time.sleep(0.5)

    room = subprocess.Popen(["paplay", wav(tmp_path / "room.wav", hiss(400))])  # Pure zeros would count as a fault.
    app = start("avagui")
    try:
        until(lambda: shown("AVA"), "the window")
        keys("ctrl", then_s=2)
        keys("Return", then_s=1)
        keys("A", "Tab", "space", "shift+Tab", "Return", then_s=4)
        say(clip("ljspeech", "other-phrase"), then_s=4)
        for start_s, end_s in pairwise(LINE_STARTS_S["ljspeech"]):
            say(seconds(clip("ljspeech", "enroll"), start_s, end_s), then_s=3)
        keys("ctrl+Return")
        keys(*PIN, "Return", *PIN, "Return", then_s=3)
        keys("Return")
        until(lambda: list(home.rglob("profile.ava")), "the profile")
        keys("ctrl", then_s=3)
        keys("Return", then_s=2)
        keys("Return", then_s=2)
        until(lambda: status()["state"] == "listening", "protection", within_s=30)
        say(seconds(clip("ljspeech", "talk"), 0, 8), then_s=0)
        assert not shown("AVA has")
        say(seconds(clip("john", "talk"), 0, 12), then_s=0)
        until(lambda: shown("AVA has locked"), "the lock", within_s=30)
        keys("ctrl", then_s=2)
        keys(*PIN, "Return")
        until(lambda: not shown("AVA has"), "the PIN to unlock", within_s=30)
        keys("ctrl")
    finally:
        app.kill()
        room.kill()
    assert " s  " in start("ava", "profiles").communicate()[0]
    assert "Traceback" not in (home / ".local/share/AVA/ava.log").read_text()
