import subprocess
import sys
import threading
import time
import weakref
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from ava_engine.devices.sources import Microphone
from ava_engine.runtime.people import roles
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.profiles import CHECK_IN_LASTS_S, CheckIn
from ava_engine.values import Gap
from avagui.stage.window import Stage
from avagui.widgets.pin import PinPad
from driver import (
    close_everything,
    find,
    give_pin,
    open_window,
    pause,
    press,
    see,
    shows,
    type_into,
    until,
    visible,
)
from samples import PASSWORD, PIN, clip, seconds, takeover, wav


def test_without_a_keyring_a_password_is_chosen_and_then_asked_for_at_start(tmp_path, monkeypatch):
    monkeypatch.setattr("ava_engine.store.vault.secure_keyring", lambda: None)
    open_window(Workspace(tmp_path / "home"))
    press("Enroll my voice")
    type_into("Your name", "Owner")
    press("I agree")
    press("Continue")
    type_into("Password", PASSWORD)
    type_into("Password again", PASSWORD)
    press("Continue")
    see("Microphone check")
    close_everything()
    open_window(Workspace(tmp_path / "home"))
    assert shows("Not protecting")
    for password, outcome in (("a wrong guess", "password is wrong"), (PASSWORD, "Active Voice Authentication")):
        type_into("Password", password)
        press("Open")
        see(outcome)


def test_a_lock_and_the_pin_delay_survive_a_restart_and_the_recovery_code_lifts_it(protected, workspace, room):
    room.append(clip("john", "talk"))
    until(lambda: protected.guard.status.state == "locked" and workspace.settings.locked)
    for _ in range(5):
        (pad := until(lambda: visible(PinPad))[0]).message.clear()
        give_pin("0000")
        until(pad.message.text)
    close_everything()
    room.clear()
    window = open_window(workspace)
    see("Too many wrong tries")
    give_pin()
    pause(0.5)
    assert window.guard.curtain
    press("Forgot the PIN?")
    type_into("Recovery code", workspace.recovery_code)
    press("Continue")
    give_pin("8080")
    give_pin("8080")
    press("I have written it down")
    until(lambda: window.guard.is_listening)


def test_while_protecting_nothing_is_paused_quit_or_changed_without_the_pin(protected):
    def erase():
        protected.show_page("Profiles")
        press("Erase everything")
        press("Erase")

    def relax():
        protected.show_page("Settings")
        press("Relaxed")

    for attempt in (
        protected.close,
        protected.quit,
        protected.enroll,
        protected.take_the_stage,
        lambda: protected.guard.pause(15),
        erase,
        relax,
    ):
        attempt()
        until(lambda: visible(PinPad))
        press("Cancel")
        pause(0.1)
        assert protected.isVisible() and protected.guard.is_listening and not visible(Stage)
    assert protected.shell.profiles and find("Balanced").isChecked() and not find("Relaxed").isChecked()
    protected.guard.pause(0)
    give_pin()
    until(lambda: not visible(PinPad) and protected.guard.is_listening)


def test_protection_that_fails_locks(protected, monkeypatch):
    monkeypatch.setattr("ava_engine.pipeline.Pipeline.push", lambda *_: 1 / 0)
    see("could not go on listening")
    assert protected.guard.curtain


def test_with_no_microphone_the_app_opens_and_says_what_to_do(empty_workspace, monkeypatch):
    def blocks(self, stop):
        while not stop.wait(0.05):
            yield Gap(800, "No microphone was found. Plug one in.")

    monkeypatch.setattr(Microphone, "blocks", blocks)
    open_window(empty_workspace)
    press("Enroll my voice")
    type_into("Your name", "Owner")
    press("I agree")
    press("Continue")
    see("Plug one in")


def test_a_name_is_never_markup_and_a_bad_file_is_explained(workspace, tmp_path):
    roles.rename(workspace.access(), workspace.profiles.named("Owner"), "<b>Zoë</b>")
    page = open_window(workspace).pages["Live"]
    page.play_file(wav(tmp_path / "a.wav", seconds(clip("ljspeech", "talk"), 0, 2)))
    see("<b>Zoë</b> is speaking")
    assert all(one.textFormat() == Qt.TextFormat.PlainText for one in visible(QLabel) if "Zoë" in one.text())
    (tmp_path / "b.wav").write_text("no sound here")
    page.play_file(tmp_path / "b.wav")
    see("b.wav is not an audio file")


DRAWN = """
import numpy as np
from PySide6.QtWidgets import QApplication
from ava_engine.pipeline import Decision, Heard
from ava_engine.policy import Status
from avagui.widgets.timeline import Timeline
application = QApplication([])
(timeline := Timeline()).resize(600, 400)
timeline.show()
timeline.show_parts(True)
def picture():
    application.processEvents()
    return np.array((image := timeline.grab().toImage()).constBits()).reshape(image.height(), -1)
def follow(part):
    parts = {"neural": part, "hmm": part}
    timeline.follow([Decision(1600 * n, "", Status(), 0.0, 5.0, "", parts) for n in range(100)])
    return picture()
empty, bars, curves = picture(), follow(np.nan), follow(-5.0)
print((bars != empty).mean() > 0.02, (curves != bars).sum() > 500)
"""


@pytest.mark.parametrize("scale", ["1", "1.25", "2"])
def test_the_timeline_draws_at_every_scaling(scale, monkeypatch):
    monkeypatch.setenv("QT_SCALE_FACTOR", scale)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert subprocess.run([sys.executable, "-c", DRAWN], capture_output=True, text=True).stdout == "True True\n"


def test_a_check_in_lapses_while_protection_runs(workspace, voice):
    old = CheckIn(replace(voice, checked_in=True), time.time() - CHECK_IN_LASTS_S + 6, "")
    workspace.profiles.save_check_in(workspace.profiles.named("Owner"), old)
    workspace.access().change_settings(protecting=True)
    workspace.access().set_pin(PIN)
    guard = open_window(workspace).guard
    until(lambda: guard.status.is_checked_in)
    until(lambda: guard.status.is_protecting and not guard.status.is_checked_in)


def test_after_a_lock_the_owner_can_stop_protecting_without_racing_a_countdown(protected, room):
    room.append(takeover(0))
    until(lambda: protected.guard.curtain)
    room.clear()
    give_pin()
    press("Stop")
    until(lambda: find("Start protecting"))


def test_a_forgotten_widget_is_destroyed_on_the_gui_thread_however_busy_a_job_is(workspace):
    window, threads, done = open_window(workspace), [], []
    orphan = QLabel()
    orphan.cycle = orphan
    weakref.finalize(orphan, lambda: threads.append(threading.current_thread()))
    del orphan
    window.shell.run(lambda: [[] for _ in range(100_000)], done.append)
    until(lambda: done and threads)
    assert threads == [threading.main_thread()]
