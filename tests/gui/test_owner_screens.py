"""The screens of a protected day, in both themes and orientations. AVA_SCREENSHOTS=FOLDER keeps the pictures."""

import os
import time
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QLabel, QScrollArea

from ava_engine.devices.sources import Microphone
from ava_engine.runtime.people import enrolling, roles
from ava_engine.runtime.records import Span
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.history import save_spans
from ava_engine.values import Gap
from avagui.lock.curtain import CurtainWindow
from driver import close_everything, find, give_pin, open_window, pause, press, see, tap_keys, top_sheet, until, visible
from samples import PASSWORD, PIN, clip, seconds

LOOKS = {"dark-small-portrait": ("dark", 600, 800)}
if os.environ.get("AVA_SCREENSHOTS"):
    LOOKS |= {
        f"{theme}-{shape}": (theme, *size)
        for theme in ("light", "dark")
        for shape, size in {"1280": (1280, 800), "800": (800, 1280), "small": (800, 600)}.items()
    }


def assert_nothing_is_cut_off(name, window):
    for part in visible(QAbstractButton | QLabel):
        if part.window() is not window or not (part.text() and part.isEnabled()):
            continue
        scrolls = any(area.isAncestorOf(part) for area in window.findChildren(QScrollArea))
        assert scrolls or window.rect().contains(QRect(part.mapTo(window, QPoint()), part.size())), (name, part.text())
        if isinstance(part, QAbstractButton):
            assert min(part.width(), part.height()) >= 44, (name, part.text())
        if not (isinstance(part, QLabel) and part.wordWrap()):
            assert part.width() >= part.fontMetrics().horizontalAdvance(part.text()), (name, part.text())


def a_morning():
    start = time.time() - 3 * 3600
    minutes = [("protecting", 0, 50), ("covered", 50, 50.1), ("protecting", 50.1, 80), ("paused", 80, 110)]
    minutes += [("protecting", 110, 150), ("covered", 150, 150.2), ("locked", 150.2, 153), ("protecting", 153, 180)]
    reasons = {"covered": "Someone else was speaking.", "locked": "Someone else was speaking."}
    return tuple(
        Span(kind, start + 60 * first, start + 60 * last, reasons.get(kind, "")) for kind, first, last in minutes
    )


@pytest.mark.parametrize("looks", LOOKS)
def test_every_screen_of_the_day_fits(looks, workspace, room, monkeypatch):
    theme, *size = LOOKS[looks]

    def look(name):
        window = next((one for one in visible(CurtainWindow)), None) or main
        if window is not main:
            monkeypatch.setattr(CurtainWindow, "fill", lambda self, screen: self.show())
            window.showNormal()
        window.resize(*size)
        pause(0.15)
        if folder := os.environ.get("AVA_SCREENSHOTS"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            window.grab().save(str(Path(folder, f"{looks}-{name}.png")))
        assert [window.width(), window.height()] == size, name
        assert_nothing_is_cut_off(name, window)

    def say(voice, start_s, end_s):
        room.append(seconds(clip(voice, "talk"), start_s, end_s))
        until(lambda: not room or main.guard.status.state == "locked")
        room.clear()

    access = workspace.access()
    access.change_settings(theme=theme)
    roles.rename(access, workspace.profiles.named("Owner"), "Synthetic voice A")
    access.set_pin(PIN)
    save_spans(workspace.open(), a_morning())
    monkeypatch.setattr(enrolling, "is_check_in_due", lambda *_: True)
    main = open_window(Workspace(workspace.home.folder))
    look("password")
    tap_keys("Password", PASSWORD)
    look("keyboard")
    press("Open")
    until(lambda: find("Start protecting"))
    look("idle")
    press("Start protecting")
    look("pin")
    give_pin()
    see("read these digits")
    until(lambda: top_sheet().audio_input.is_listening)
    look("check-in")
    press("Skip")
    until(lambda: find("Check in now"))
    look("quiet")
    monkeypatch.setattr(enrolling, "is_check_in_due", lambda *_: False)
    workspace.access(PIN).change_settings(silence_limit_s=1800)
    until(lambda: main.guard.status.is_protecting and not find("Check in now"))
    say("ljspeech", 0, 11)
    look("live")
    say("john", 0, 6)
    see("speak to lift the cover")
    look("cover")
    say("ljspeech", 11, 15)
    until(lambda: not main.guard.curtain)
    say("john", 6, 11)
    look("guest")
    say("cori", 0, 23)
    until(lambda: main.guard.status.state == "locked")
    look("lock")
    press("Forgot the PIN?")
    tap_keys("Recovery code", "AB")
    look("recovery")
    press("Back")
    give_pin()
    until(lambda: find("That was me") and main.guard.status.is_protecting)
    look("unlocked")
    main.resize(1280, 800)
    press("Details")
    look("day")
    press("Close")
    room.append(Gap(16, Microphone.MUTED))
    until(lambda: find("Pause until unmuted"))
    look("muted")
    room.clear()
    press("Pause")
    look("pause-length")
    press("1 hour")
    give_pin()
    see("Protection resumes by itself")
    look("paused")
    main.show_page("Settings")
    look("settings")
    close_everything()
