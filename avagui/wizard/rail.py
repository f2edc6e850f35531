"""The row of named steps at the top of the wizard, each with its own progress."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from avagui import theme
from avagui.words import tr

_GAP_PX = 6
_BAR_PX = 6
_ROOMY_PX = 95


class StepRail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(44)
        self.names: dict[str, str] = {}
        self.shares: dict[str, float] = {}
        self.current = ""

    def show_steps(self, names: Mapping[str, str], shares: Mapping[str, float], current: str) -> None:
        self.names = dict(names)
        self.shares = dict(shares)
        self.current = current
        self.setAccessibleName(
            tr("Step {number} of {count}: {name}").format(
                number=list(names).index(current) + 1, count=len(names), name=names[current]
            )
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.names:
            return
        colours = theme.current.colours
        pitch = (self.width() + _GAP_PX) / len(self.names)
        font = self.font()
        font.setPixelSize(13 if pitch > _ROOMY_PX else 12)
        do_all_fit = all(QFontMetrics(font).horizontalAdvance(name) < pitch - _GAP_PX for name in self.names.values())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, (step, name) in enumerate(self.names.items()):
                track = QRectF(number * pitch, 8, pitch - _GAP_PX, _BAR_PX)
                is_current = step == self.current
                self._paint_bar(painter, track, self.shares.get(step, 0.0), is_current=is_current)
                if is_current or do_all_fit:
                    font.setBold(is_current)
                    painter.setFont(font)
                    painter.setPen(QColor(colours.text if is_current else colours.muted))
                    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
                    painter.drawText(track.translated(0, 20), flags, name)

    def _paint_bar(self, painter: QPainter, track: QRectF, share: float, *, is_current: bool) -> None:
        colours = theme.current.colours
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.line))
        painter.drawRoundedRect(track, _BAR_PX / 2, _BAR_PX / 2)
        if share or is_current:
            filled = QRectF(track)
            filled.setWidth(max(share * track.width(), _BAR_PX))
            painter.setBrush(QColor(colours.good if share >= 1 else colours.accent))
            painter.drawRoundedRect(filled, _BAR_PX / 2, _BAR_PX / 2)
