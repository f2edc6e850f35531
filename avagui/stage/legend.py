"""Everyone on stage in one line, each with their colour and role."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from ava_engine.runtime.stage.cast import Person
from avagui import theme
from avagui.stage.style import colour_of, role_name, text_px

_TEXT_PX = 28
_WIDEST_EMS = 15


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._people: list[Person] = []

    def show_people(self, people: Sequence[Person]) -> None:
        self._people = list(people)
        self.setAccessibleName(", ".join(f"{person.name} ({role_name(person.role)})" for person in people))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(round(2.4 * text_px(self, _TEXT_PX)))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current.colours
        font = self.font()
        em = text_px(self, _TEXT_PX)
        font.setPixelSize(em)
        pitch = min(self.width() / max(1, len(self._people)), _WIDEST_EMS * em)
        left = (self.width() - pitch * len(self._people)) / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, person in enumerate(self._people):
                swatch = QRectF(left + number * pitch, 0, em, self.height())
                words = QRectF(swatch.right() + em / 3, 0, pitch - 1.6 * em, self.height())
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour_of(person))
                painter.drawRoundedRect(swatch, em / 4, em / 4)
                font.setBold(True)
                painter.setFont(font)
                painter.setPen(QColor(colours.text))
                name = painter.fontMetrics().elidedText(person.name, Qt.TextElideMode.ElideRight, int(words.width()))
                painter.drawText(words, Qt.AlignmentFlag.AlignTop, name)
                font.setBold(False)
                painter.setFont(font)
                painter.setPen(QColor(colours.muted))
                painter.drawText(words, Qt.AlignmentFlag.AlignBottom, role_name(person.role))
