"""Text to read aloud, as large as fits, with the words that have been read in colour."""

import re

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QResizeEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import QLabel, QSizePolicy

from ava_engine.enrollment.following import Follower
from ava_engine.enrollment.recorder import Level
from ava_engine.enrollment.rhythm import Rhythm
from ava_engine.enrollment.script import Prompt
from avagui import theme

_SMALLEST_PX = 15
_LINE_SPACING = 1.15
_DIGIT_SCALE = 2.4
_REQUEST_SCALE = 0.75
"""A request is smaller, grey and slanted, or people would read it aloud."""
_MARGIN_SHARE = 0.04


class Prompter(QLabel):
    def __init__(self, largest_px: int = 40) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.words_read = 0
        self._largest_px = largest_px
        self._prompt = Prompt("reading", "")
        self._follower = Follower()
        self._rhythm = Rhythm()
        self._lines = QTextLayout()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 76)

    def sizeHint(self) -> QSize:
        return QSize(600, 4 * self._largest_px)

    @property
    def share_read(self) -> float:
        return self.words_read / max(1, len(self._prompt.text.split()))

    def show_prompt(self, prompt: Prompt, instead: str = "") -> None:
        """`instead` is shown for a prompt that has no words of its own."""
        self._prompt = prompt
        self._follower.begin(prompt)
        self.setText(prompt.text or instead)
        self._fit()
        self.mark(0)

    def follow(self, level: Level) -> None:
        if level.rhythm.sound_s:
            self._rhythm = level.rhythm
        self.mark(self._follower.follow(level.rhythm))

    def learn_pace(self) -> None:
        """Once the take has been accepted."""
        self._follower.learn(self._rhythm)

    def mark(self, words_read: int) -> None:
        if words_read != self.words_read:
            self.words_read = words_read
            self.update()

    def mark_all(self) -> None:
        self.mark(len(self._prompt.text.split()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        is_digits = self._prompt.kind == "digits"
        is_request = not self._prompt.text
        scale = _DIGIT_SCALE if is_digits else _REQUEST_SCALE if is_request else 1
        largest_px = round(self._largest_px * scale)
        for size_px in range(largest_px, _SMALLEST_PX - 1, -1):
            font = self.font()
            font.setPixelSize(size_px)
            font.setWeight(QFont.Weight.DemiBold if is_digits else QFont.Weight.Medium)
            font.setItalic(is_request)
            font.setWordSpacing(0.45 * size_px if is_digits else 0)
            self._lines = self._lay_out(font)
            is_broken = is_digits and self._lines.lineCount() > 1
            if self._lines.boundingRect().height() <= self.height() and not is_broken:
                break
        self.update()

    def _lay_out(self, font: QFont) -> QTextLayout:
        lines = QTextLayout(self.text(), font)
        lines.setTextOption(QTextOption(Qt.AlignmentFlag.AlignHCenter))
        lines.beginLayout()
        top = 0.0
        while (line := lines.createLine()).isValid():
            line.setLineWidth((1 - 2 * _MARGIN_SHARE) * self.width())
            line.setPosition(QPointF(_MARGIN_SHARE * self.width(), top))
            top += _LINE_SPACING * line.height()
        lines.endLayout()
        return lines

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current.colours
        ends = [0, *(word.end() for word in re.finditer(r"\S+", self._prompt.text))]
        read = QTextLayout.FormatRange()
        read.length = ends[self.words_read]
        read.format.setForeground(QColor(colours.accent))
        top = (self.height() - self._lines.boundingRect().height()) / 2
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.text if self._prompt.text else colours.muted))
            self._lines.draw(painter, QPointF(0, top), [read])
