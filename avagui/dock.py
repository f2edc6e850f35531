"""Notices a click on AVA's icon in the macOS Dock."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication


def on_dock_click(application: QGuiApplication, action: Callable[[], object]) -> None:
    """Qt has no signal for it, but reports "active" once more although the app already is. Nothing else does that."""
    last = application.applicationState()

    def note(state: Qt.ApplicationState) -> None:
        nonlocal last
        is_repeated = state == last
        last = state
        if is_repeated and state == Qt.ApplicationState.ApplicationActive:
            action()

    application.applicationStateChanged.connect(note)
