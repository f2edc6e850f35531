"""Walks through every screen, in both themes and both orientations. AVA_SCREENSHOTS=FOLDER keeps the pictures."""

import os
from pathlib import Path

import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QHeaderView, QLineEdit

from avagui.sessions.recorder import Recorder
from driver import find, give_pin, hand_over, open_window, pause, press, see, top_sheet, type_into, until, visible
from enrolling import enroll_by_hand
from samples import clip, seconds

LOOKS = {"light-landscape": ("light", 800, 600), "dark-portrait": ("dark", 600, 800)}
if os.environ.get("AVA_SCREENSHOTS"):
    LOOKS |= {"dark-wide": ("dark", 1120, 720), "light-portrait": ("light", 600, 800)}


@pytest.fixture(params=LOOKS)
def app(request, empty_workspace):
    theme, *size = LOOKS[request.param]
    empty_workspace.access().change_settings(theme=theme)
    (window := open_window(empty_workspace)).resize(*size)

    def look(name, widget=None):
        pause(0.15)
        widget = widget or window
        if folder := os.environ.get("AVA_SCREENSHOTS"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            widget.grab().save(str(Path(folder, f"{request.param}-{name}.png")))
        sheet = top_sheet()
        assert not sheet or (sheet.window() is window and window.rect().contains(sheet.card.geometry())), name
        needed = widget.minimumSizeHint()
        assert needed.width() <= size[0] and needed.height() <= size[1], f"{name} needs {needed}"
        for control in (
            one
            for one in visible(QAbstractButton | QComboBox | QLineEdit | QAbstractItemView)
            if one.window() is widget
        ):
            if not isinstance(control, QHeaderView):
                said = control.accessibleName() or control.text()
                assert said, f"{name}: a {type(control).__name__} has no accessible name"
                assert min(control.width(), control.height()) >= 44, f"{name}: {said} is {control.size()}"

    return window, look


def record_and_review(window, look, room):
    page = window.show_page("Sessions")
    look("sessions")
    press("Record")
    for name in ("Synthetic voice A", "Synthetic voice B"):
        press("Add a participant")
        type_into("Pseudonym", name)
        press("They agree")
    until(lambda: top_sheet().people.count() == 2)
    look("session-setup")
    press("Record")
    recording = until(lambda: visible(Recorder))[0].recording
    for key, voice in (("1  Synthetic voice A", "ljspeech"), ("2  Synthetic voice B", "john")):
        press(key)
        room.append(seconds(clip(voice, "talk"), 0, 8))
        until(lambda: not room)
    look("recording")
    press("Stop")
    until(lambda: page.sessions)
    assert [label.speaker for label in page.sessions[0].labels] == list(recording.session.participants)
    page.table.selectRow(0)
    press("Review")
    see("As decided live")
    look("review")
    press("Back")
    press("Evaluate")
    see("Window equal error rate")
    look("evaluation")


def test_every_screen_fits_and_can_be_touched_and_named(app, room):
    window, look = app
    look("welcome")
    enroll_by_hand("Synthetic voice A")
    press("Start protecting")
    until(lambda: window.guard.status.is_protecting)
    press("Stop")
    give_pin()
    until(lambda: find("Start protecting"))
    window.show_page("Profiles")
    see("Consent")
    look("profiles")
    window.show_page("Settings")
    look("settings")
    press("Strict")
    give_pin()
    until(lambda: window.shell.settings.preset == "strict")
    panel = window.show_page("Passphrase").panel
    press("Speak")
    until(lambda: panel.audio_input.is_listening)
    hand_over(seconds(clip("ljspeech", "talk"), 0, 5))
    see("Wrong words")
    look("passphrase")
    record_and_review(window, look, room)
