"""What the timeline's colours mean, and what stands in its place before there is any sound."""

from html import escape

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from ava_engine.values import SetAside
from avagui import theme
from avagui.words import tr

_BARS = 31
_BAR_PITCH = 10
_BAR_WIDTH = 5
_WAVE_HEIGHT = 64


def set_aside_colours() -> dict[SetAside, str]:
    colours = theme.current.colours
    return {SetAside.SPEAKERS: "#b765d6", SetAside.FAR: "#e0a010", SetAside.NOT_SPEECH: colours.muted}


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setProperty("role", "muted")
        theme.current.changed.connect(self._write)
        self._write()

    def _write(self) -> None:
        def key(colour: str, text: str) -> str:
            words = escape(text).replace(" ", "&nbsp;")
            return f'<span style="color: {colour}">■</span>&nbsp;{words}'

        colours = theme.current.colours
        names = {
            SetAside.SPEAKERS: tr("speakers"),
            SetAside.FAR: tr("far away"),
            SetAside.NOT_SPEECH: tr("not speech"),
        }
        counted = (
            key(colours.accent, tr("speech")),
            key(colours.good, tr("known voice")),
            key(colours.bad, tr("other voice")),
        )
        set_aside = "&nbsp;&nbsp; ".join(key(colour, names[why]) for why, colour in set_aside_colours().items())
        self.setText("&nbsp;&nbsp; ".join(counted) + f"<br>{escape(tr('Set aside:'))} {set_aside}")


class Placeholder(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current.colours
        middle = QRectF(self.rect()).center()
        along = np.linspace(-1, 1, _BARS)
        heights = _BAR_WIDTH + _WAVE_HEIGHT * np.exp(-3 * along**2) * (0.65 + 0.35 * np.cos(13 * along))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.card))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.window))
            painter.drawRoundedRect(self.rect(), 10, 10)
            painter.setBrush(QColor(colours.line))
            for number, height in enumerate(heights.tolist()):
                left = middle.x() + (number - _BARS / 2) * _BAR_PITCH
                top = middle.y() - (_WAVE_HEIGHT + height) / 2
                painter.drawRoundedRect(QRectF(left, top, _BAR_WIDTH, height), _BAR_WIDTH / 2, _BAR_WIDTH / 2)
            painter.setPen(QColor(colours.muted))
            painter.drawText(
                QRectF(16, middle.y() + 20, self.width() - 32, middle.y()),
                Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap,
                tr("The last ten seconds appear here: the sound, the speech in it, and whose voice it is."),
            )
