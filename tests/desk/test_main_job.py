"""The real window, with speech played into the microphone."""

import subprocess

import numpy as np
import soundfile
from PySide6.QtWidgets import QApplication

from ava_engine.store.history import lock_history
from avagui.wizard.speaking import SpeakingStep
from driver import answer, find, give_pin, open_window, press, see, shows, speak, top_sheet, until, visible
from enrolling import choose_a_pin, consent
from samples import PIN, SHARED, clip, digits, hiss, seconds


def voices():
    """The owner's enrollment, more of that sitting, and a stranger: real people where their recordings are at hand."""
    if not SHARED.is_dir():
        return np.tile(clip("ljspeech", "enroll"), 2), clip("ljspeech", "talk"), clip("john", "talk")
    owner, stranger = (
        soundfile.read(SHARED / f"speech/calibration/{name}.opus", dtype="float32")[0]
        for name in ("1585/enroll", "1630/later")
    )
    return owner, seconds(owner, 42, 60), stranger


def type_on_the_keyboard(text):
    subprocess.Popen(["xdotool", "key", *text, "Return"])


def test_enroll_speak_hand_over_lock_and_unlock(empty_workspace):
    enrollment, later, stranger = voices()
    window = open_window(empty_workspace)
    assert "AVA" in window.windowTitle()
    press("Enroll my voice")
    consent("<b>Zoë</b>")
    see("Microphone check")
    answer(seconds(enrollment, 0, 3))
    (step,) = until(lambda: visible(SpeakingStep))
    answer(hiss(2, 0.01))
    assert shows("1 of 5") and step.prompter.words_read == 0
    for start_s in range(0, 50, 10):
        if not find("Finish early"):
            before = step.place
            answer(seconds(enrollment, start_s, start_s + 10))
            until(lambda before=before: step.place > before)
    press("Finish early")
    choose_a_pin()
    see("Try it out", within_s=90)
    press("Continue")
    press("Start protecting")
    states = set()
    window.guard.changed.connect(lambda: states.add(window.guard.status.state))
    until(lambda: window.guard.status.microphone)
    speak(seconds(later, 0, 15))
    assert "owner" in states and not window.guard.curtain
    speak(seconds(stranger, 0, 25), until_then=lambda: window.guard.status.state == "locked")
    cover = window.guard.curtain.windows[0]
    until(lambda: cover.size() == QApplication.primaryScreen().size() and cover.isActiveWindow())
    assert "suspect" in states and not cover.close()
    speak(seconds(later, 15, 18))
    type_on_the_keyboard("0000")
    see("The PIN is wrong")
    type_on_the_keyboard(PIN)
    until(lambda: not window.guard.curtain and window.guard.is_listening and not empty_workspace.settings.locked)
    assert [event.reason for event in lock_history(empty_workspace.open())] == ["Someone else was speaking."]


def test_the_check_in_passes_fresh_digits_and_not_a_replay(workspace, monkeypatch):
    monkeypatch.setattr("ava_engine.runtime.people.enrolling.is_check_in_due", lambda *_: True)
    workspace.access().set_pin(PIN)
    window = open_window(workspace)
    press("Start protecting")
    give_pin()
    dialog = until(lambda: shows("read these digits") and top_sheet())
    until(lambda: dialog.audio_input.is_hearing)
    answer(digits("ljspeech", "".join(str((int(digit) + 3) % 10) for digit in dialog.digits.text().split())))
    see("not the digits shown")
    until(lambda: dialog.audio_input.is_hearing)
    answer(digits("ljspeech", dialog.digits.text()))
    until(lambda: window.guard.status.is_checked_in)
