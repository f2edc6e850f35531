"""The stage's chart: who spoke, the sound, and the score against its threshold, with the takeover and lock marked."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from ava_engine.pipeline import Heard
from ava_engine.runtime.stage.show import Moment
from ava_engine.runtime.stage.story import Mark, turns_in
from ava_engine.values import BANDS, FRAMES_PER_S, RATE_HZ, STEP_S
from avagui import theme
from avagui.stage.style import colour_of, ink_on, text_px
from avagui.widgets.plots import as_picture, spectrogram_shades
from avagui.words import tr

_SPAN_S = 24
_TICK_S = 4
_FULL_MARGIN_LLR = 8
_TEXT_PX = 30
_Align = Qt.AlignmentFlag


class Chart(QWidget):
    """Everything is drawn at the time when it became known, so a decision stands at its window's end."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Who has spoken lately, and how like the owner they sounded"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(260, 160)
        self.moments: deque[Moment] = deque(maxlen=round(_SPAN_S / STEP_S))
        self.clear()

    def clear(self) -> None:
        self.moments.clear()
        self.marks: Sequence[Mark] = []
        self._picture = np.zeros((BANDS, _SPAN_S * FRAMES_PER_S), np.uint8)
        self._now_s = 0.0
        self.update()

    def hear(self, heard: Heard) -> None:
        self._advance(heard.end_sample / RATE_HZ)
        columns = as_picture(heard.frames[-self._picture.shape[1] :])
        self._picture[:, -columns.shape[1] :] = columns[::-1]

    def follow(self, moment: Moment, marks: Sequence[Mark]) -> None:
        self._advance(moment.decision.time_s)
        self.moments.append(moment)
        self.marks = marks

    def _advance(self, time_s: float) -> None:
        shift = round(time_s * FRAMES_PER_S) - round(self._now_s * FRAMES_PER_S)
        if shift > 0:
            self._picture[:, :-shift] = self._picture[:, shift:]
            self._picture[:, -shift:] = 0
            self._now_s = time_s
        self.update()

    def _x(self, time_s: float) -> float:
        return self.width() * (1 + (time_s - self._now_s) / _SPAN_S)

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        font.setPixelSize(text_px(self, _TEXT_PX))
        font.setBold(True)
        line = 1.6 * font.pixelSize()
        gap = line / 5
        names = QRectF(0, 0, self.width(), 1.2 * line)
        sound = QRectF(0, names.bottom() + gap, self.width(), 0.17 * self.height())
        axis = QRectF(0, self.height() - line, self.width(), line)
        flags = QRectF(0, sound.bottom() + gap, self.width(), line)
        scores = QRectF(flags.bottomLeft(), axis.topRight())
        with QPainter(self) as painter:
            painter.setFont(font)
            self._paint_sound(painter, sound)
            self._paint_scores(painter, scores)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_names(painter, names)
            self._paint_axis(painter, axis)
            self._paint_marks(painter, flags, scores)

    def _paint_sound(self, painter: QPainter, area: QRectF) -> None:
        pixels = spectrogram_shades()[self._picture]
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, image)

    def _paint_names(self, painter: QPainter, area: QRectF) -> None:
        padding = area.height() / 4
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.current.colours.window))
        painter.drawRoundedRect(area, 8, 8)
        for one in turns_in(self.moments):
            person = one.person
            turn = QRectF(area)
            turn.setLeft(max(0, self._x(one.start_s)))
            turn.setRight(self._x(one.end_s))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour_of(person))
            painter.drawRoundedRect(turn, 8, 8)
            room = turn.adjusted(padding, 0, -padding, 0)
            name = person.name if person else tr("Someone else")
            painter.setPen(ink_on(colour_of(person)))
            if room.width() > area.height():
                text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(room.width()))
                painter.drawText(room, _Align.AlignVCenter, text)

    def _paint_scores(self, painter: QPainter, area: QRectF) -> None:
        colours = theme.current.colours
        middle = area.center().y()
        for moment in self.moments:
            decision = moment.decision
            if decision.llr is not None:
                share = min(max((decision.llr - decision.threshold) / _FULL_MARGIN_LLR, -1), 1)
                left = round(self._x(decision.time_s - STEP_S))
                bar = QRectF(left, middle, round(self._x(decision.time_s)) - left, -0.36 * share * area.height())
                verdict = colours.good if share > 0 else colours.bad
                painter.fillRect(bar.normalized(), QColor(colours.line if decision.set_aside else verdict))
        painter.setPen(QPen(QColor(colours.muted), 2))
        painter.drawLine(QLineF(0, middle, area.right(), middle))
        painter.setPen(QColor(colours.good))
        painter.drawText(area, _Align.AlignTop, tr("▲ Like the owner"))
        painter.setPen(QColor(colours.bad))
        painter.drawText(area, _Align.AlignBottom, tr("▼ Unlike the owner"))

    def _paint_axis(self, painter: QPainter, area: QRectF) -> None:
        colours = theme.current.colours
        painter.setPen(QPen(QColor(colours.line), 2))
        painter.drawLine(area.topLeft(), area.topRight())
        painter.setPen(QColor(colours.muted))
        painter.drawText(area, _Align.AlignRight | _Align.AlignVCenter, tr("now"))
        for ago_s in range(_TICK_S, _SPAN_S, _TICK_S):
            x = self._x(self._now_s - ago_s)
            painter.drawLine(QLineF(x, area.top(), x, area.top() + area.height() / 8))
            centred = area.translated(x - area.center().x(), 0)
            painter.drawText(centred, _Align.AlignCenter, tr("−{seconds} s").format(seconds=ago_s))

    def _paint_marks(self, painter: QPainter, flags: QRectF, scores: QRectF) -> None:
        """Each flag flies left of its line, but the cover's flies right, clear of the takeover just before it."""
        colours = theme.current.colours
        looks = {
            "takeover": (tr("Takeover"), colours.text),
            "cover": (tr("Cover"), colours.warning),
            "lifted": (tr("Lifted"), colours.good),
            "lock": (tr("Lock"), colours.bad),
        }
        thickness = flags.height() / 10
        free_to = float(self.width())
        for mark in reversed(self.marks):
            text, colour = looks[mark.kind]
            x = min(self._x(mark.time_s), self.width() - thickness / 2)
            flag = QRectF(flags)
            flag.setWidth(painter.fontMetrics().horizontalAdvance(text) + flags.height() / 2)
            if mark.kind in ("cover", "lifted"):
                flag.moveLeft(x - thickness / 2)
            else:
                flag.moveRight(min(x + thickness / 2, free_to))
            free_to = flag.left()
            painter.fillRect(QRectF(x - thickness / 2, flags.top(), thickness, scores.bottom() - flags.top()), colour)
            painter.fillRect(flag, colour)
            painter.setPen(QColor(colours.card))
            painter.drawText(flag, _Align.AlignCenter, text)
