"""Checks that a screen fits and can be touched, in each shape and theme. AVA_SCREENSHOTS=FOLDER keeps the pictures."""

import os
from pathlib import Path

from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit

from avagui import theme
from driver import pause, visible

SIZES = [(1280, 800), (800, 1280), (640, 540)]


def look_at(window, name, sizes=SIZES):
    folder = os.environ.get("AVA_SCREENSHOTS")
    for colours in ("dark", "light") if folder else ("light",):
        theme.apply(colours)
        for width, height in sizes:
            window.resize(width, height)
            pause(0.1 if folder else 0.01)
            if folder:
                Path(folder).mkdir(parents=True, exist_ok=True)
                window.grab().save(str(Path(folder, f"{name}-{colours}-{width}x{height}.png")))
            needed = window.minimumSizeHint()
            assert needed.width() <= width and needed.height() <= height, f"{name} needs {needed}"
            for control in visible(QAbstractButton | QComboBox | QLineEdit):
                if control.window() is window:
                    said = control.accessibleName() or control.text()
                    assert said, f"{name}: a {type(control).__name__} has no accessible name"
                    assert min(control.width(), control.height()) >= 44, f"{name}: {said} is {control.size()}"
