"""The confidence dial and the input level bar."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from ava_engine.pipeline import Decision
from ava_engine.scoring.calibration import confidence
from ava_engine.tracking.company import GUEST_SPEECH_S
from avagui import theme
from avagui.words import duration, tr

_SWEEP_DEGREES = 260
_WIDTH_TO_HEIGHT = 1.14
_SMOOTHING = 0.35
_HOLD_STEPS = 15
_LEVEL_RANGE_DB = 60


class Dial(QWidget):
    """How sure AVA is that the voice is allowed. It rests when nobody speaks: no speech is not low confidence."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Confidence that the voice is recognised"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(130, 110)
        self._guest_left_s: int | None = None
        self._resting_caption = tr("no speech")
        self.rest()

    def sizeHint(self) -> QSize:
        return QSize(240, 220)

    def rest(self) -> None:
        self._margin: float | None = None
        self._silent_steps = 0
        self.percent: int | None = None
        self.update()

    def show_context(self, resting_caption: str, guest_left_s: int | None) -> None:
        """While a guest speaks, the dial counts down their time: that they are not the owner is no news."""
        if (resting_caption, guest_left_s) != (self._resting_caption, self._guest_left_s):
            self._resting_caption = resting_caption
            self._guest_left_s = guest_left_s
            self.update()

    def follow(self, decision: Decision) -> None:
        if decision.llr is None or decision.set_aside:
            self._silent_steps += 1
            if self._silent_steps >= _HOLD_STEPS:
                self._margin = None
        else:
            self._silent_steps = 0
            # Where the threshold has risen, because this microphone flatters everyone, so has the dial's middle.
            margin = decision.llr - max(decision.threshold, 0.0)
            self._margin = margin if self._margin is None else self._margin + _SMOOTHING * (margin - self._margin)
        percent = None if self._margin is None else min(99, round(100 * confidence(self._margin)))
        if percent != self.percent:
            self.percent = percent
            self.setAccessibleDescription(tr("No speech") if percent is None else f"{percent}%")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current.colours
        size = min(self.width(), self.height() * _WIDTH_TO_HEIGHT)
        top = (self.height() - size / _WIDTH_TO_HEIGHT) / 2 + 0.06 * size
        ring = QRectF((self.width() - 0.88 * size) / 2, top, 0.88 * size, 0.88 * size)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_arc(painter, ring, colours.raised, share=1.0)
            figure_place = ring.translated(0, -0.03 * size)
            if self._guest_left_s is not None:
                self._draw_arc(painter, ring, colours.accent, share=self._guest_left_s / GUEST_SPEECH_S)
                figure, caption = duration(self._guest_left_s), tr("left")
            elif self.percent is not None:
                tone = colours.good if self.percent >= 50 else colours.warning if self.percent >= 20 else colours.bad
                self._draw_arc(painter, ring, tone, share=max(self.percent, 1) / 100)
                figure, caption = f"{self.percent}%", tr("confidence")
            else:
                self._draw_resting_voice(painter, ring, colours.faint)
                figure, caption = "", self._resting_caption
            self._write(painter, figure_place, figure, colours.text, pixels=0.23 * size, is_bold=True)
            self._write(painter, ring.translated(0, 0.16 * size), caption, colours.muted, pixels=0.07 * size)

    def _draw_arc(self, painter: QPainter, ring: QRectF, colour: str, *, share: float) -> None:
        painter.setPen(round_pen(colour, 0.097 * ring.width()))
        painter.drawArc(ring, (90 + _SWEEP_DEGREES // 2) * 16, round(-16 * _SWEEP_DEGREES * share))

    def _draw_resting_voice(self, painter: QPainter, ring: QRectF, colour: str) -> None:
        unit = ring.width() / 100
        painter.setPen(round_pen(colour, 4 * unit))
        for across, reach in zip(range(-16, 17, 8), (1.5, 5, 10, 4, 2), strict=True):
            middle = ring.center() + QPointF(across * unit, -5 * unit)
            painter.drawLine(middle - QPointF(0, reach * unit), middle + QPointF(0, reach * unit))

    def _write(
        self, painter: QPainter, place: QRectF, text: str, colour: str, *, pixels: float, is_bold: bool = False
    ) -> None:
        font = QFont(self.font())
        font.setPixelSize(max(11, round(pixels)))
        font.setBold(is_bold)
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


def round_pen(colour: str, width: float) -> QPen:
    return QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)


class LevelBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Microphone level"))
        self.setFixedHeight(22)
        self._share, self._is_speech = 0.0, False

    def show_level(self, peak: float, is_speech: bool) -> None:
        share = max(0.0, 1 + 20 * math.log10(peak + 1e-9) / _LEVEL_RANGE_DB)
        self._share, self._is_speech = max(share, self._share - 0.04) if peak else 0.0, is_speech
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, count = theme.current.colours, self.width() // 12
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for place in range(count):
                lit = colours.bad if place >= count - 1 else colours.good if self._is_speech else colours.accent
                painter.setBrush(QColor(lit if place < self._share * count else colours.raised))
                painter.drawRoundedRect(QRectF(place * self.width() / count, 0, 7, self.height()), 3, 3)
