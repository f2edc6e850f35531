"""A day of ten interruptions and three calls, lived with the pointer alone.

It is shortened to what happens: each visitor says one sentence, and the hours between are left out.
"""

import subprocess
import time

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QAbstractButton, QApplication

from ava_engine.runtime.protection.controller import Controller
from avagui.views.check_in import CheckIn
from driver import answer, give_pin, open_window, pause, press, see, speak, top_sheet, until
from samples import PIN, clip, digits, hiss, seconds, wav

VISITORS = ("john", "cori") * 5


class Tally(QObject):
    def __init__(self):
        super().__init__()
        self.taps = self.keys = self.check_ins = self.pins = 0

    def eventFilter(self, watched, event):
        self.taps += event.type() == QEvent.Type.MouseButtonRelease and isinstance(watched, QAbstractButton)
        self.keys += event.type() == QEvent.Type.KeyPress
        self.check_ins += event.type() == QEvent.Type.Show and isinstance(watched, CheckIn)
        return False


@pytest.fixture
def tally(monkeypatch):
    counted = Tally()

    def prove(controller, pin, prove=Controller.prove):
        counted.pins += 1
        return prove(controller, pin)

    monkeypatch.setattr(Controller, "prove", prove)
    QApplication.instance().installEventFilter(counted)
    yield counted
    QApplication.instance().removeEventFilter(counted)


def pactl(*words):
    subprocess.run(["pactl", *words], check=True)


def test_the_day_costs_at_most_two_pins_and_one_check_in(workspace, tally, start, tmp_path, sound_server, monkeypatch):
    def owner_speaks(length_s):
        start_s = next(turns) % 6 * 3.5
        speak(seconds(clip("ljspeech", "talk"), start_s, start_s + length_s))

    def interruption(number):
        start_s = 3 * (number // 2)
        speak(seconds(clip(VISITORS[number], "talk"), start_s, start_s + 2.5))
        owner_speaks(1.5)
        if guard.curtain:
            speak(clip("ljspeech", "talk"), until_then=lambda: not guard.curtain)
        assert guard.status.is_protecting and not guard.curtain

    def call(voice):
        """The far end comes from the speakers, and reaches the microphone too."""
        far_end = seconds(clip(voice, "enroll"), 0, 5)
        start("paplay", "-d", "speakers", wav(tmp_path / "call.wav", far_end))
        speak(0.4 * far_end)
        owner_speaks(2)
        assert not guard.curtain

    def muted_call():
        pactl("set-source-mute", "microphone", "1")
        press("Pause until unmuted")
        see("Until you unmute", within_s=2)
        pause(1)
        pactl("set-source-mute", "microphone", "0")
        until(lambda: guard.status.is_protecting)

    sound_server()
    turns = iter(range(100))
    start("paplay", wav(tmp_path / "hiss.wav", hiss(200)))
    workspace.access().change_settings(protecting=True)
    workspace.access().set_pin(PIN)
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 86400)  # The morning after the enrollment.
    window = open_window(workspace)
    guard = window.guard
    press("Check in now")
    give_pin()
    until(lambda: isinstance(top_sheet(), CheckIn) and top_sheet().audio_input.is_hearing)
    answer(digits("ljspeech", top_sheet().digits.text()))
    until(lambda: guard.status.is_checked_in)
    owner_speaks(3)
    for number in range(len(VISITORS)):
        interruption(number)
        if number in (2, 5):
            call(VISITORS[number])
        elif number == 8:
            muted_call()
    covers = [span for span in window.shell.controller.day if span.kind == "covered"]
    print(f"PINs {tally.pins}, check-ins {tally.check_ins}, taps {tally.taps}, covers {len(covers)}")
    assert covers, "the visitors went unnoticed"
    assert tally.pins <= 2 and tally.check_ins == 1 and tally.taps <= 12 and tally.keys == 0
    assert workspace.lock_history() == ()
