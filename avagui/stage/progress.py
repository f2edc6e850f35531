"""How far the stage is from a lock: first the evidence, which raises the cover, and then the cover's countdown."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from ava_engine.policy import COVER_COUNTDOWN_S, Status
from ava_engine.values import State
from avagui import theme
from avagui.stage.style import text_px
from avagui.words import tr

_TEXT_PX = 28


class LockProgress(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Progress towards the lock"))
        self.has_cover = True
        self.evidence = 0.0
        self.countdown = 0.0

    def follow(self, status: Status) -> None:
        is_hidden = status.state in (State.COVERED, State.LOCKED)
        self.evidence = 1.0 if is_hidden else min(status.suspicion, 1.0)
        self.countdown = 1 - status.cover_left_s / COVER_COUNTDOWN_S if is_hidden else 0.0
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(round(2.4 * text_px(self, _TEXT_PX)))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current.colours
        if self.has_cover:
            phases = [
                (tr("Evidence of a stranger"), tr("Cover"), self.evidence, colours.warning),
                (tr("Countdown"), tr("Lock"), self.countdown, colours.bad),
            ]
        else:
            phases = [(tr("Evidence of a stranger"), tr("Lock"), self.evidence, colours.bad)]
        font = self.font()
        font.setPixelSize(text_px(self, _TEXT_PX))
        gap = font.pixelSize()
        pitch = (self.width() + gap) / len(phases)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, (name, outcome, share, colour) in enumerate(phases):
                area = QRectF(number * pitch, 0, pitch - gap, self.height())
                font.setBold(False)
                painter.setFont(font)
                painter.setPen(QColor(colours.muted))
                painter.drawText(area, Qt.AlignmentFlag.AlignLeft, name)
                font.setBold(True)
                painter.setFont(font)
                painter.setPen(QColor(colour))
                painter.drawText(area, Qt.AlignmentFlag.AlignRight, outcome)
                area.setTop(0.6 * self.height())
                self._paint_bar(painter, area, 1.0, colours.line)
                self._paint_bar(painter, area, share, colour)

    def _paint_bar(self, painter: QPainter, track: QRectF, share: float, colour: str) -> None:
        filled = QRectF(track)
        filled.setWidth(share * track.width())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(filled, 8, 8)
