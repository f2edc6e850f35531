"""Uses the app's windows as a person would: by what the buttons say."""

import os
import subprocess
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit

from avagui import theme
from avagui.lock.curtain import CurtainWindow
from avagui.widgets.audio_input import AudioInput
from avagui.widgets.keyboard import Keyboard
from avagui.widgets.pin import PinPad
from avagui.widgets.sheet import dismiss_all, open_sheets
from avagui.window import MainWindow
from samples import PIN, wav


def pause(seconds):
    QTimer.singleShot(round(1000 * seconds), (loop := QEventLoop()).quit)
    loop.exec()


def until(condition, within_s=30, what=None):
    deadline = time.monotonic() + within_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what or condition}; on screen: {on_screen()}"
        pause(0.02)
    return result


def visible(kind):
    return [widget for widget in QApplication.allWidgets() if isinstance(widget, kind) and widget.isVisible()]


def on_screen():
    return [label.text() for label in visible(QLabel) if label.text()]


def shows(text):
    return any(text in shown for shown in on_screen())


def see(text, within_s=30):
    until(lambda: shows(text), within_s, repr(text))


def top_sheet():
    """The sheet that is in front, or None."""
    sheets = [sheet for window in QApplication.topLevelWidgets() for sheet in open_sheets(window)]
    return sheets[-1] if sheets else None


def find(text):
    found = [one for one in visible(QAbstractButton) if one.text() == text and one.isEnabled()]
    return min(found, key=lambda one: not isinstance(one.window(), CurtainWindow), default=None)


def press(text):
    target = until(lambda: find(text), what=f"the button {text!r}")
    QTest.mouseClick(
        target, Qt.MouseButton.LeftButton, pos=target.rect().center() - QPoint(target.width() // 2 - 14, 0)
    )


def type_into(name, text):
    entry = until(lambda: next((one for one in visible(QLineEdit) if one.accessibleName() == name), None), what=name)
    entry.setText(text)


def tap_keys(name, text):
    """Types on the field's on-screen keyboard."""

    def tap(parent, said):
        keys = [one for one in parent.findChildren(QAbstractButton) if said in (one.text(), one.accessibleName())]
        QTest.mouseClick(keys[0], Qt.MouseButton.LeftButton)

    entries = until(lambda: [one for one in visible(QLineEdit) if one.accessibleName() == name], what=name)
    entry = min(entries, key=lambda one: not isinstance(one.window(), CurtainWindow))
    tap(entry, "On-screen keyboard")
    (keyboard,) = visible(Keyboard)
    for letter in text:
        if letter.isupper():
            tap(keyboard, "Shift")
        tap(keyboard, "Space" if letter == " " else letter)
    assert entry.text() == text


def give_pin(pin=PIN):
    pad = until(lambda: [pad for pad in visible(PinPad) if pad.isEnabled()], what="a PIN pad")[0]
    for key in (*pin, "OK"):
        QTest.mouseClick(
            next(one for one in pad.findChildren(QAbstractButton) if one.text() == key), Qt.MouseButton.LeftButton
        )


def hand_over(samples):
    """Gives a take straight to whoever is listening, without a microphone."""
    until(lambda: [one for one in visible(AudioInput) if one.is_listening], what="a listener")[0].recorded.emit(samples)


def speak(samples, *, until_then=None):
    """At the virtual desk: plays into the microphone, to the end or until something happens."""
    path = wav(Path(os.environ["DESK_DIR"], "speech.wav"), samples)
    with subprocess.Popen(["paplay", path]) as player:
        until(lambda: player.poll() is not None or (until_then and until_then()), 200)
        player.kill()


def answer(samples):
    """At the virtual desk: speaks once the app is listening for a take."""
    until(lambda: any(one.is_hearing for one in visible(AudioInput)), what="an open microphone")
    speak(samples)


def open_window(workspace):
    theme.apply(workspace.settings.theme)
    (window := MainWindow(workspace)).show()
    until(lambda: window.pages or shows("Enter the password"))
    return window


def close_everything():
    for window in [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow)]:
        dismiss_all(window)
        window.leave()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def window_named(title):
    """At the virtual desk: the visible windows, of any process, whose title starts so."""
    return subprocess.run(
        ["xdotool", "search", "--onlyvisible", "--name", f"^{title}"], capture_output=True
    ).stdout.split()
