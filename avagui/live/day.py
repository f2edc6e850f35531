"""The strip of the day: when AVA was protecting, and each cover and lock."""

import math
import time
from collections.abc import Sequence

from PySide6.QtCore import QDate, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from ava_engine.runtime.records import Span
from avagui import theme
from avagui.shell import Shell
from avagui.widgets.kit import button, fill, label, table
from avagui.widgets.layout import MARGIN, column, row
from avagui.widgets.sheet import Sheet
from avagui.words import duration, time_of_day, tr

_HOUR_S = 3600
_FEWEST_HOURS = 2
_REFRESH_MS = 20_000
_BAR_TOP = 6
_BAR_HEIGHT = 14
_TONES = {"protecting": "good", "paused": "muted", "deaf": "line", "covered": "warning", "locked": "bad"}
_MARKED = ("covered", "locked")


def _kind_name(kind: str) -> str:
    return {"paused": tr("Paused"), "deaf": tr("Could not hear"), "covered": tr("Covered"), "locked": tr("Locked")}[
        kind
    ]


class _Strip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("When AVA was protecting today"))
        self.setFixedHeight(44)
        self.spans: Sequence[Span] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, now = theme.current.colours, time.time()
        midnight = _midnight()
        first = max(midnight, self.spans[0].start) if self.spans else now
        start = midnight + (first - midnight) // _HOUR_S * _HOUR_S
        hours = max(_FEWEST_HOURS, math.ceil((now - start) / _HOUR_S))
        scale = self.width() / (hours * _HOUR_S)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.raised))
            painter.drawRoundedRect(QRectF(0, _BAR_TOP, self.width(), _BAR_HEIGHT), 4, 4)
            for span in sorted(self.spans, key=lambda span: list(_TONES).index(span.kind)):
                reach = 5 * (span.kind in _MARKED)  # They stand out by height, and not by colour alone.
                width = max(4.0 if reach else 1.0, (span.end - span.start) * scale)
                place = QRectF((span.start - start) * scale, _BAR_TOP - reach, width, _BAR_HEIGHT + 2 * reach)
                painter.fillRect(place, QColor(getattr(colours, _TONES[span.kind])))
            font = self.font()
            font.setPixelSize(12)
            painter.setFont(font)
            painter.setPen(QColor(colours.muted))
            for hour in range(0, hours, math.ceil(80 * hours / max(self.width(), 1))):
                painter.drawText(round(hour * _HOUR_S * scale), self.height() - 3, time_of_day(start + hour * _HOUR_S))


def _midnight() -> int:
    return QDate.currentDate().startOfDay().toSecsSinceEpoch()


class DayCard(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._shell = shell
        self._strip = _Strip()
        self.summary = label(role="muted")
        left = column(
            row(label(tr("Today"), "strong", wraps=False), self.summary, grow=self.summary), self._strip, spacing=2
        )
        layout = row(left, button(tr("Details"), self._list_events, "quiet"), grow=left)
        layout.setContentsMargins(MARGIN, 10, 6, 6)
        self.setLayout(layout)
        timer = QTimer(self, interval=_REFRESH_MS)
        timer.timeout.connect(self.refresh)
        timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        midnight = _midnight()
        spans = [span for span in self._shell.controller.day if span.end >= midnight]
        protected_s = sum(span.end - max(span.start, midnight) for span in spans if span.kind == "protecting")
        kinds = [span.kind for span in spans]
        summary = tr("Protected for {time} · Covers: {covers} · Locks: {locks}").format(
            time=duration(protected_s), covers=kinds.count("covered"), locks=kinds.count("locked")
        )
        self.summary.setText(summary if spans else tr("AVA has not been protecting yet."))
        self._strip.spans = spans
        self._strip.update()

    def _list_events(self) -> None:
        self.refresh()
        rows = [
            (
                time_of_day(span.start),
                _kind_name(span.kind),
                duration(span.end - span.start),
                span.reason and tr(span.reason),
            )
            for span in reversed(self._strip.spans)
            if span.kind != "protecting"
        ]
        listed = table(tr("Today"), (tr("When"), tr("What"), tr("For"), tr("Why")))
        header = listed.horizontalHeader()
        for place in range(3):
            header.setSectionResizeMode(place, header.ResizeMode.ResizeToContents)
        listed.setMinimumHeight(300)
        fill(listed, rows)
        sheet = Sheet(self, tr("Today"))
        sheet.setMinimumWidth(720)
        note = label(tr("AVA keeps these times and reasons for two days, and no audio."), "muted")
        sheet.present(listed if rows else label(tr("No cover, lock or pause today.")), note, dismiss=tr("Close"))
