"""What a cover and a lock look like. They are dark in either theme, so that neither passes for an ordinary window."""

import time

from PySide6.QtCore import QDate, QEvent, QLocale, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QLinearGradient, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

from ava_engine.policy import COVER_COUNTDOWN_S
from ava_engine.runtime.protection.status import ProtectionState, ProtectionStatus, SystemLockState
from avagui import theme
from avagui.icon import draw_padlock
from avagui.widgets.kit import label, tell
from avagui.widgets.layout import column, holding, row
from avagui.words import time_of_day, tr

_COVER_SKY = ("#6b3d00", "#1c1206")
_LOCK_SKY = ("#5a1020", "#0c0f1e")
_ROOM_FOR_CLOCK = 580
_ROOM_FOR_EMBLEM = 420
_KEYPAD_HEIGHT = 500


class _Emblem(QWidget):
    """A ring that runs down with the seconds in it, or a padlock."""

    def __init__(self) -> None:
        super().__init__()
        self.left_s: int | None = None
        self.setFixedHeight(124)

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.height() - 12
        ring = QRectF((self.width() - size) / 2, 6, size, size)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(255, 255, 255, 45), 9))
            painter.drawEllipse(ring)
            if self.left_s is None:
                draw_padlock(painter, ring.adjusted(26, 24, -26, -28), QColor("white"))
                return
            painter.setPen(QPen(QColor(theme.DARK.warning), 9, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawArc(ring, 90 * 16, round(360 * 16 * self.left_s / COVER_COUNTDOWN_S))
            font = QFont(self.font())
            font.setPixelSize(48)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(QColor("white"))
            painter.drawText(ring, Qt.AlignmentFlag.AlignCenter, str(self.left_s))


class LockScreen(QWidget):
    def __init__(self, keypad: QWidget | None = None) -> None:
        """With no `keypad` it is for a second screen, or a picture."""
        super().__init__()
        theme.darken(self)
        self._is_locked = False
        self._has_keypad = keypad is not None
        self._time = label(role="clock", centred=True, wraps=False)
        self._date = label(role="heading", centred=True)
        self._clock = holding(column(self._time, self._date, label(), spacing=0))
        self._emblem = _Emblem()
        self.headline = label(role="banner", centred=True)
        self._owner = label(role="heading", centred=True)
        self._reason = label(centred=True)
        self._advice = label(role="prompt", centred=True)
        parts = self._clock, self._emblem, self.headline, self._owner, self._reason, label(), self._advice
        words = holding(column(None, *parts, None, spacing=8))
        self._box = row(None, words, None, grow=words, spacing=16)
        self._words = words
        if keypad:
            self._box.insertWidget(2, keypad, alignment=Qt.AlignmentFlag.AlignCenter)
        self._box.setContentsMargins(16, 16, 16, 16)
        self._box.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)  # It must never outgrow the screen.
        self.setLayout(self._box)

    def show_status(self, status: ProtectionStatus, owner: str) -> None:
        is_locked = status.state is ProtectionState.LOCKED
        locale = QLocale.system()
        self._time.setText(time_of_day(time.time()))
        self._date.setText(locale.toString(QDate.currentDate(), QLocale.FormatType.LongFormat))
        self.headline.setText(tr("Locked") if is_locked else tr("Screen covered"))
        self._owner.setText(tr("This is {name}'s device.").format(name=owner) if owner else "")
        self._reason.setText(tr(status.reason) if status.reason else "")
        if not is_locked:
            advice = tr("{name}, speak to lift the cover.\nOtherwise it locks in {seconds} s.")
            tell(self._advice, advice.format(name=owner, seconds=status.left_s), "warning")
        elif status.system_lock is SystemLockState.UNCONFIRMED:
            tell(self._advice, tr("The system's own lock was not confirmed, so this screen stands in."), "warning")
        else:
            tell(self._advice, tr("A voice cannot unlock it."), "muted")
        left_s = None if is_locked else status.left_s
        if (is_locked, left_s) != (self._is_locked, self._emblem.left_s):
            self._is_locked = is_locked
            self._emblem.left_s = left_s
            self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.ContentsRectChange):  # The latter for the keyboard.
            self._arrange()
        return super().event(event)

    def _arrange(self) -> None:
        is_portrait = self.height() > self.width()
        self._box.setDirection(QBoxLayout.Direction.TopToBottom if is_portrait else QBoxLayout.Direction.LeftToRight)
        self._words.setMaximumSize(self.width() if is_portrait else 620, 600 if is_portrait else self.height())
        room = self.contentsRect().height() - _KEYPAD_HEIGHT * (is_portrait and self._has_keypad)
        self._clock.setVisible(room >= _ROOM_FOR_CLOCK)
        self._emblem.setVisible(room >= _ROOM_FOR_EMBLEM)

    def paintEvent(self, event: QPaintEvent) -> None:
        top, bottom = _LOCK_SKY if self._is_locked else _COVER_SKY
        sky = QLinearGradient(0, 0, self.width() / 3, self.height())
        sky.setColorAt(0, QColor(top))
        sky.setColorAt(1, QColor(bottom))
        with QPainter(self) as painter:
            if self.isWindow():
                painter.fillRect(self.rect(), sky)
            else:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(sky)
                painter.drawRoundedRect(self.rect(), 14, 14)
