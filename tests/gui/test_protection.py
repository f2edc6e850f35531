"""The cover, the lock screen and the offers, through the real window and the real pipeline."""

import subprocess
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from ava_engine.devices.sources import Microphone
from ava_engine.errors import OtherVoice
from ava_engine.runtime import demo
from ava_engine.runtime.people import enrolling, learning
from ava_engine.runtime.protection.status import ProtectionState, ProtectionStatus
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import Gap
from avagui.live.words import caption
from avagui.lock.curtain import CurtainWindow
from avagui.tray import Tray
from avagui.widgets.pin import PinEntry, PinPad
from driver import (
    close_everything,
    find,
    give_pin,
    hand_over,
    open_window,
    pause,
    press,
    see,
    shows,
    tap_keys,
    top_sheet,
    until,
    visible,
)
from looks import look_at
from rig import FakeLocker
from samples import PASSWORD, PIN, clip, digits, seconds


def lock(window, room):
    room.append(clip("john", "talk"))
    until(lambda: window.guard.status.state == "locked")
    room.clear()


def test_the_pin_lifts_a_cover_and_that_was_me_teaches_the_speech(protected, workspace, room):
    room.append(seconds(clip("john", "talk"), 0, 7))
    see("Owner, speak to lift the cover")
    assert shows("This is Owner's device.")
    press("That was me")
    see("teach AVA that speech")
    give_pin()
    see("has learned that speech")
    assert not protected.guard.curtain
    assert [one.source for one in learning.learned(workspace, protected.shell.owner)] == ["that was me"]


def test_keys_in_flight_miss_the_pin_field_and_unlock_and_pause_counts_down(protected, room):
    room.append(clip("john", "talk"))
    (entry,) = until(lambda: visible(PinEntry))
    for _ in range(10):
        QTest.keyClicks(entry, "20")
        QTest.keyClick(entry, Qt.Key.Key_Return)
        QTest.qWait(80)
    until(lambda: protected.guard.status.state == "locked")
    room.clear()
    assert entry.text() == "" and not shows("wrong")
    pause(0.7)
    QTest.keyClicks(entry, PIN)
    press("Unlock and pause")
    see("Paused 29:5")
    press("Resume")
    until(lambda: protected.guard.status.is_protecting)


def test_a_restart_behind_the_curtain_needs_no_keyboard_for_the_password_or_the_code(protected, workspace, room):
    lock(protected, room)
    close_everything()
    window = open_window(Workspace(workspace.home.folder))
    assert visible(CurtainWindow) and not visible(PinPad)
    tap_keys("Password", PASSWORD)
    press("Open")
    press("Forgot the PIN?")
    tap_keys("Recovery code", workspace.recovery_code)
    press("Continue")
    give_pin("8080")
    give_pin("8080")
    press("I have written it down")
    until(lambda: window.guard.status.is_protecting)


def test_a_forgotten_password_offers_to_start_over(workspace):
    open_window(Workspace(workspace.home.folder))
    press("Forgot the password?")
    press("Erase and start over")
    until(lambda: find("Enroll my voice"))
    assert not workspace.exists


def test_with_a_damaged_voice_the_pin_unlocks_once_and_stop_is_within_reach(protected, workspace):
    workspace.home.write(protected.shell.owner.file("voice"), b"AVA")
    workspace.home.write(protected.shell.owner.file("takes"), b"AVA")
    see("could not go on listening")
    give_pin()
    until(lambda: find("Try again"))
    press("Stop")
    until(lambda: find("Start protecting"))


def test_a_due_check_in_is_offered_a_refused_owner_insists_and_stopping_asks_again(protected, monkeypatch):
    def check_in(access, profile, samples, microphone, *, insist=False):
        if not insist:
            raise OtherVoice("That does not sound like Owner.")
        done.append(microphone)

    done = []
    monkeypatch.setattr(enrolling, "is_check_in_due", lambda *_: not done)
    monkeypatch.setattr(enrolling, "check_in", check_in)
    protected.shell.workspace.access(PIN).change_settings(preset="relaxed")
    press("Check in now")
    give_pin()
    press("Stop protecting")
    see("Enter your PIN")
    press("Cancel")
    press("Check in now")
    give_pin()
    until(lambda: shows("read these digits") and top_sheet().audio_input.is_listening)
    hand_over(digits("ljspeech", top_sheet().digits.text()))
    press("It is me")
    until(lambda: done and protected.guard.status.is_protecting)


def test_where_playback_cannot_be_captured_one_tap_pauses_for_a_call(protected, room, monkeypatch):
    monkeypatch.setattr(Microphone, "playback_problem", "This system has no loopback.")
    see("no voice then locks this device")
    press("I am on a call")
    see("Enter your PIN")
    press("Cancel")
    room.append(seconds(clip("ljspeech", "talk"), 0, 4))
    until(lambda: not room and protected.shell.controller.may_pause_for_call)
    press("I am on a call")
    see("For your call")


def test_after_a_lock_by_a_mute_the_pause_lasts_until_it_is_unmuted(protected, room):
    room.append(Gap(16000, Microphone.MUTED))
    see("The microphone is muted.")
    until(lambda: protected.guard.curtain)
    press("Unlock and pause")
    give_pin()
    see("Until you unmute")
    pause(0.5)
    assert not protected.guard.curtain
    room.clear()
    until(lambda: protected.guard.status.is_protecting)


def test_adding_a_participant_needs_the_pin(protected):
    protected.show_page("Sessions")
    press("Participants")
    press("Add")
    tap_keys("Pseudonym", "x")
    press("They agree")
    see("Enter your PIN", within_s=3)
    assert not protected.shell.workspace.sessions.participants()


def test_the_system_lock_is_tested_once_when_protection_first_starts(workspace, monkeypatch):
    locker = FakeLocker()
    locker.obeys = True
    monkeypatch.setattr("ava_engine.devices.screen_lock.system_lockers", lambda: [locker])
    workspace.access().set_pin(PIN)
    guard = open_window(workspace).guard
    press("Start protecting")
    give_pin()
    press("Lock now")
    until(lambda: guard.status.state == "asleep")
    locker.locked = False
    until(lambda: guard.status.is_protecting)
    press("Stop")
    give_pin()
    press("Start protecting")
    give_pin()
    until(lambda: guard.status.is_protecting)
    assert workspace.settings.os_lock and not locker.locked


def test_the_tray_tells_of_a_mute_and_a_click_on_that_pauses(protected, room):
    tray = Tray(protected, protected.guard, protected.present, protected.quit)
    said = []
    tray.showMessage = lambda title, *_: said.append(title)
    protected.hide()
    protected.tray = tray
    tray.supportsMessages = lambda: True
    room.append(seconds(clip("ljspeech", "talk"), 0, 4))
    room.append(Gap(16, Microphone.MUTED))
    until(lambda: "Muted for a call?" in said)
    tray.messageClicked.emit()
    until(lambda: tray.toolTip() == "AVA: Paused")
    offered = [action.text() for action in tray.contextMenu().actions() if action.isVisible()]
    assert offered == ["Open AVA", "Resume", "Quit"]


def test_looks_need_no_pin(protected):
    page = protected.show_page("Settings")
    assert find("Change the PIN")
    page._theme.setCurrentIndex(2)
    page._theme.activated.emit(2)
    until(lambda: protected.shell.settings.theme == "dark")
    assert not visible(PinPad)


def test_the_demo_stays_in_the_window_and_locks_only_a_picture(empty_workspace, monkeypatch):
    monkeypatch.setattr(demo, "handover", lambda handover=demo.handover: handover(speed=10))
    window = open_window(empty_workspace)
    press("Watch the demo")
    see("only a picture", 90)
    look_at(window, "demo", sizes=[(1280, 800), (800, 1280)])
    assert {widget.window() for widget in visible(type(window.notice))} == {window}
    press("Close")
    until(lambda: find("Enroll my voice"))
    assert not empty_workspace.exists


@pytest.mark.parametrize("state", [ProtectionState.LISTENING, ProtectionState.OWNER, ProtectionState.SUSPECT])
def test_the_words_never_contradict_the_dial(state):
    status = ProtectionStatus(state, is_on=True, speaker="Zoë")
    low, high = (caption(status, "Zoë", percent=percent) for percent in (10, 90))
    assert low.tone == "warning" and "is speaking" not in low.detail
    assert high.tone in ("good", "accent") and "Nobody" not in high.detail


def test_a_guest_is_shown_with_the_time_left():
    status = replace(ProtectionStatus(ProtectionState.LISTENING), guest_left_s=21)
    said = caption(status, "Zoë", percent=3, is_guest=True)
    assert said.headline == "A guest is speaking" and "21 s" in said.detail


QUITTING = """
import os
from PySide6.QtCore import QEvent, QTimer
from ava_engine.runtime.workspace import Workspace
from avagui.application import Application
from avagui.widgets.sheet import open_sheets
from avagui.window import MainWindow

application = Application()
workspace = Workspace(password=os.environ["AVA_PASSWORD"])
workspace.open()
window = MainWindow(workspace)
window.shell.controller.hold(None)  # Keeps the microphone shut.

def ask_to_quit():
    if not window.guard.is_on:
        QTimer.singleShot(20, ask_to_quit)
        return
    is_accepted = application.sendEvent(application, event := QEvent(QEvent.Type.Quit)) and event.isAccepted()
    print(is_accepted, [sheet.accessibleName() for sheet in open_sheets(window)])
    application._is_logging_out = lambda: True
    QTimer.singleShot(100, lambda: (print("logout"), application.quit()))

QTimer.singleShot(0, ask_to_quit)
application.run_window(window)
"""


def test_the_quit_event_needs_the_pin_but_a_logout_goes_through(workspace, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    workspace.access().change_settings(protecting=True)
    workspace.access().set_pin(PIN)
    done = subprocess.run([sys.executable, "-c", QUITTING], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "False ['Quit and stop protecting']\nlogout\n"), done.stderr
    assert workspace.settings.protecting
