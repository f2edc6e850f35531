"""A ring that fills as the work is done, around a microphone that swells with the voice."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from avagui import theme
from avagui.widgets.meters import round_pen
from avagui.words import tr

_RADIUS = 46
"""Everything is drawn in a square of 100, about its middle."""
_CORE_RADIUS = 23
_HALO_REACH = 17
_GAP_DEGREES = 13
_MOST_SEGMENTS = 13
_LEVEL_RANGE_DB = 50
_FALL_A_BLOCK = 0.05


class VoiceRing(QWidget):
    def __init__(self, largest: int = 190) -> None:
        super().__init__()
        self.setAccessibleName(tr("Progress and microphone level"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(72, 72)
        self.setMaximumHeight(largest)
        self._shares: list[float] = [0.0]
        self._level = 0.0
        self._figure = ""
        self._is_ticked = False

    def sizeHint(self) -> QSize:
        return QSize(self.maximumHeight(), self.maximumHeight())

    def show_level(self, peak: float, is_speech: bool) -> None:
        level = max(0.0, 1 + 20 * math.log10(peak + 1e-9) / _LEVEL_RANGE_DB)
        self._level = max(level, self._level - _FALL_A_BLOCK) if peak else 0.0
        self.update()

    def show_progress(self, shares: Sequence[float], *, figure: str = "", is_ticked: bool = False) -> None:
        """A segment for each share. A figure or a tick takes the microphone's place."""
        self._shares = list(shares) if len(shares) <= _MOST_SEGMENTS else [sum(shares) / len(shares)]
        self._figure = figure
        self._is_ticked = is_ticked
        self.setAccessibleDescription(f"{sum(shares) / len(shares):.0%}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = min(self.width(), self.height()) / 100
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(scale, scale)
            self._paint_segments(painter)
            if self._figure:
                self._paint_figure(painter)
            elif self._is_ticked:
                self._paint_tick(painter)
            else:
                self._paint_microphone(painter)

    def _paint_segments(self, painter: QPainter) -> None:
        colours = theme.current.colours
        circle = QRectF(-_RADIUS, -_RADIUS, 2 * _RADIUS, 2 * _RADIUS)
        gap = _GAP_DEGREES if len(self._shares) > 1 else 0
        sweep = 360 / len(self._shares) - gap
        for number, share in enumerate(self._shares):
            start = round(16 * (90 - gap / 2 - number * (sweep + gap)))  # Qt counts sixteenths, anticlockwise.
            painter.setPen(round_pen(colours.line, 5))
            painter.drawArc(circle, start, round(-16 * sweep))
            if share:
                painter.setPen(round_pen(colours.good if share >= 1 else colours.accent, 5.4))
                painter.drawArc(circle, start, round(-16 * sweep * share))

    def _paint_figure(self, painter: QPainter) -> None:
        font = self.font()
        font.setPixelSize(24 if len(self._figure) > 1 else 52)
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(theme.current.colours.text))
        painter.drawText(QRectF(-50, -50, 100, 100), Qt.AlignmentFlag.AlignCenter, self._figure)

    def _paint_tick(self, painter: QPainter) -> None:
        painter.setPen(round_pen(theme.current.colours.good, 7))
        painter.drawPolyline([QPointF(-18, 2), QPointF(-6, 14), QPointF(19, -13)])

    def _paint_microphone(self, painter: QPainter) -> None:
        colours = theme.current.colours
        halo = QColor(colours.accent)
        halo.setAlpha(55)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(halo)
        halo_radius = _CORE_RADIUS + _HALO_REACH * self._level
        painter.drawEllipse(QPointF(), halo_radius, halo_radius)
        painter.setBrush(QColor(colours.accent))
        painter.drawEllipse(QPointF(), _CORE_RADIUS, _CORE_RADIUS)
        painter.setBrush(QColor(colours.on_accent))
        painter.drawRoundedRect(QRectF(-4.5, -13, 9, 17), 4.5, 4.5)
        painter.setPen(round_pen(colours.on_accent, 2))
        painter.drawArc(QRectF(-8.5, -9, 17, 17), 0, -180 * 16)
        painter.drawLine(QPointF(0, 8), QPointF(0, 13))
