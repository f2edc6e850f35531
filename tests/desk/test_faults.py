"""AVA is never deaf in secret, and never takes a lock request for a lock."""

import multiprocessing
import os
import signal
import subprocess
import time

import pytest
from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection

from ava_engine.devices.screen_lock import LogindLocker
from ava_engine.errors import Refused
from ava_engine.pipeline import Decision, Heard
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import State
from driver import give_pin, pause, press, see, speak, until
from samples import clip, seconds, takeover, wav

LOGIND = "org.freedesktop.login1"


def pactl(*words):
    subprocess.run(["pactl", *words], check=True, capture_output=True)


def test_a_mute_shows_at_once_and_locks_after_the_countdown(sound_server, protect):
    sound_server()
    guard = protect()
    pactl("set-source-mute", "microphone", "1")
    see("The microphone is muted. Locking in", within_s=2)
    see("Not protecting", within_s=0)
    until(lambda: guard.curtain, 12)


@pytest.mark.parametrize("what", ["source", "source-output"])
def test_a_volume_next_to_zero_counts_as_a_mute(sound_server, protect, what):
    sound_server()
    guard = protect()
    streams = subprocess.run(["pactl", "list", "short", "source-outputs"], capture_output=True, text=True).stdout
    own = [line.split()[0] for line in streams.splitlines() if "protocol-native" in line]
    for target in own if what == "source-output" else ["microphone"]:
        pactl(f"set-{what}-volume", target, "1%")
    until(lambda: guard.status.is_muted and guard.status.left_s, 2)


def test_out_of_sight_sound_comes_in_long_blocks_and_a_stranger_still_locks(protect):
    guard, events = protect(), []
    guard.listened.connect(events.extend)

    def latest_block_frames():
        return next((len(event.frames) for event in reversed(events) if isinstance(event, Heard)), 0)

    for change, is_long in ((guard.parent().window.hide, True), (guard.parent().window.show, False)) * 2:
        change()
        until(lambda: (latest_block_frames() > 20) == is_long, 3)  # noqa: B023 - called within the turn
    guard.parent().window.hide()
    speak(takeover(4), until_then=lambda: guard.curtain)
    assert guard.status.reason == "Someone else was speaking."
    assert State.DEAF not in {event.status.state for event in events if isinstance(event, Decision)}


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_dead_or_frozen_sound_server_shows_within_2_s_and_ava_recovers(sound_server, protect, blow):
    server = sound_server()
    guard = protect()
    server.send_signal(blow)
    until(lambda: guard.status.state == "deaf" and guard.status.left_s, 2)
    started = time.monotonic()
    pause(2)
    assert time.monotonic() - started < 3, "the window hung"
    if blow == signal.SIGKILL:
        sound_server()
        protect.make_noise()
    else:
        server.send_signal(signal.SIGCONT)
    until(lambda: guard.status.state == "listening", 8)
    speak(seconds(clip("ljspeech", "talk"), 0, 5), until_then=lambda: guard.status.state == "owner")
    assert guard.status.state == "owner"


def test_an_unplugged_microphone_that_becomes_a_playback_monitor_is_a_fault(sound_server, protect):
    sound_server()
    guard = protect()
    pactl("unload-module", "module-remap-source")
    until(lambda: guard.status.state == "deaf" and guard.status.left_s, 2)
    see("The microphone changed")


def mock_logind(method, signature, *arguments, path="/org/freedesktop/login1"):
    with open_dbus_connection("SYSTEM") as bus:
        return bus.send_and_get_reply(
            new_method_call(DBusAddress(path, LOGIND, "org.freedesktop.DBus.Mock"), method, signature, arguments)
        )


@pytest.fixture
def logind(desk, start, monkeypatch):
    """A mock logind with one session, on a system bus of the desk's own."""
    (desk / "system-bus").unlink(missing_ok=True)
    start("dbus-daemon", "--session", "--nofork", f"--address={os.environ['DBUS_SYSTEM_BUS_ADDRESS']}")
    until((desk / "system-bus").exists)
    start("/usr/bin/python3", "-m", "dbusmock", "--system", "-t", "logind")
    path = until(
        lambda: (
            (reply := mock_logind("AddSession", "ssusb", "c1", "seat0", 1000, "me", True).body[0]).startswith("/")
            and reply
        )
    )
    mock_logind("AddMethod", "sssss", f"{LOGIND}.Manager", "GetSessionByPID", "u", "o", f"ret = '{path}'")
    monkeypatch.setenv("XDG_SESSION_ID", "c1")
    return path


def is_i3lock_running(locker):
    return bool(subprocess.run(["pgrep", "-P", str(locker.pid), "i3lock"], capture_output=True).stdout)


def test_the_real_lock_is_tested_and_used(logind, start, protect, workspace):
    def log_in():
        mock_logind("EmitSignal", "sssav", f"{LOGIND}.Session", "Unlock", "", [], path=logind)
        until(lambda: not LogindLocker().is_locked())

    locker = start("xss-lock", "--", "i3lock", "-n")
    guard = protect()
    guard.parent().window.show_page("Settings")
    press("Test lock")
    press("Lock now")
    give_pin()
    see("was confirmed")
    assert workspace.settings.os_lock and is_i3lock_running(locker)
    log_in()
    until(lambda: guard.status.state == "listening")
    speak(clip("john", "talk"), until_then=lambda: guard.status.state == "locked")
    until(LogindLocker().is_locked)
    assert is_i3lock_running(locker)
    pause(0.5)
    log_in()
    until(lambda: not guard.curtain and guard.status.is_protecting)


def test_the_microphone_is_closed_while_the_session_is_locked(logind, protect):
    def set_locked(is_locked):
        hint = {"LockedHint": ("b", is_locked)}
        mock_logind("UpdateProperties", "sa{sv}", f"{LOGIND}.Session", hint, path=logind)

    guard = protect()
    assert multiprocessing.active_children()
    set_locked(True)
    until(lambda: guard.status.state == "asleep" and not multiprocessing.active_children(), 10)
    set_locked(False)
    until(lambda: guard.status.state == "listening")
    assert not guard.curtain


def test_a_lock_request_that_does_nothing_leaves_the_curtain_and_says_so(logind, protect):
    mock_logind("AddMethod", "sssss", f"{LOGIND}.Session", "Lock", "", "", "", path=logind)
    guard = protect(os_lock=True, preset="strict")
    speak(clip("john", "talk"), until_then=lambda: guard.curtain)
    see("lock was not confirmed")
    give_pin()
    until(lambda: not guard.curtain)


def test_the_key_lives_in_a_real_keyring(start, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("AVA_PASSWORD")
    keyring = start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets", stdin=subprocess.PIPE)
    keyring.stdin.write(b"test")
    keyring.stdin.close()
    until(lambda: list(tmp_path.glob("data/keyrings/login.keyring")))
    pause(0.5)
    audio = wav(tmp_path / "a.wav", seconds(clip("john", "talk"), 0, 12))
    subprocess.run(["ava", "enroll", "A", audio, "--consent"], check=True, stdin=subprocess.DEVNULL)
    assert (
        "owner"
        in subprocess.run(
            ["ava", "score", audio, "--all"], capture_output=True, text=True, stdin=subprocess.DEVNULL
        ).stdout
    )
    with pytest.raises(Refused, match="in the OS keyring"):
        Workspace(password="any password").open()
