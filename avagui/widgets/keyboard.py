"""A text field that brings its own on-screen keyboard. The system's may be missing, or hidden behind the curtain."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QFocusEvent, QHideEvent, QInputDevice, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from avagui.icon import keyboard_icon
from avagui.words import tr

_PAGES = (
    ("1234567890", "qwertyuiop", "asdfghjkl'", "zxcvbnm,.-"),
    ("!@#$%^&*()", '_=+[]{}\\|"', ";:/?<>`~€£", "¥§°¿¡«»±×÷"),
    ("àáâäãåæçćč", "èéêëěęìíîï", "ñńòóôöõøœł", "ùúûüýßšśžż"),
)
_HEIGHT = 256
_WIDEST = 860
_KEY_SIZE = 44


class Keyboard(QFrame):
    """Docks at the foot of a window, whose contents make room for it. Its keys never take the focus."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setProperty("role", "keyboard")
        self.setProperty("floats", True)
        self._page = 0
        self._is_shifted = False
        self._keys: list[QPushButton] = []
        self._rows = QVBoxLayout(self)
        self._rows.setSpacing(4)
        for letters in _PAGES[0]:
            line = self._add_row()
            for _ in letters:
                self._keys.append(self._add_key(line, "", partial(self._type, len(self._keys))))
        line = self._add_row()
        self._shift = self._add_key(line, tr("Shift"), self._toggle_shift, stretch=2)
        self._shift.setCheckable(True)
        self._pager = self._add_key(line, "", self._turn_page, stretch=2)
        self._add_key(line, tr("Space"), partial(self._insert, " "), stretch=4)
        self._add_key(line, "⌫", self._delete, stretch=2).setAccessibleName(tr("Delete the last letter"))
        self._add_key(line, tr("Hide"), self.put_away, stretch=2)
        self._label_keys()
        window.installEventFilter(self)

    def _add_row(self) -> QHBoxLayout:
        line = QHBoxLayout()
        line.setSpacing(4)
        self._rows.addLayout(line)
        return line

    def _add_key(self, line: QHBoxLayout, text: str, action: Callable[[], object], *, stretch: int = 1) -> QPushButton:
        key = QPushButton(text)
        key.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        key.setProperty("role", "letter")
        key.clicked.connect(lambda: action())
        line.addWidget(key, stretch)
        return key

    def _letters(self) -> list[str]:
        letters = list("".join(_PAGES[self._page]))
        return [one.upper() if self._is_shifted and len(one.upper()) == 1 else one for one in letters]

    def _label_keys(self) -> None:
        for key, letter in zip(self._keys, self._letters(), strict=True):
            key.setText(letter.replace("&", "&&"))
        self._shift.setChecked(self._is_shifted)
        self._pager.setText(("#+=", "àéñ", "abc")[self._page])

    def _toggle_shift(self) -> None:
        self._is_shifted = not self._is_shifted
        self._label_keys()

    def _turn_page(self) -> None:
        self._page = (self._page + 1) % len(_PAGES)
        self._label_keys()

    def _type(self, place: int) -> None:
        self._insert(self._letters()[place])
        self._is_shifted = False
        self._label_keys()

    def _insert(self, text: str) -> None:
        if isinstance(target := self.window().focusWidget(), QLineEdit):
            target.insert(text)

    def _delete(self) -> None:
        if isinstance(target := self.window().focusWidget(), QLineEdit):
            target.backspace()

    def bring_up(self) -> None:
        self.window().setContentsMargins(0, 0, 0, _HEIGHT)
        self._place()
        self.raise_()
        self.show()

    def put_away(self) -> None:
        self.hide()
        self.window().setContentsMargins(0, 0, 0, 0)

    def _place(self) -> None:
        window = self.window()
        side = max(8, (window.width() - _WIDEST) // 2)
        self._rows.setContentsMargins(side, 8, side, 8)
        self.setGeometry(0, window.height() - _HEIGHT, window.width(), _HEIGHT)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False


class Field(QLineEdit):
    """The keyboard comes up at a touch, or by the button at the field's end."""

    def __init__(self) -> None:
        super().__init__()
        self._button = QPushButton(keyboard_icon(), "", self)
        self._button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._button.setProperty("role", "inline")
        self._button.setAccessibleName(tr("On-screen keyboard"))
        self._button.setIconSize(QSize(26, 26))
        self._button.setCursor(Qt.CursorShape.ArrowCursor)
        self._button.clicked.connect(self._toggle_keyboard)

    def _shown_keyboard(self) -> Keyboard | None:
        keyboard = self.window().findChild(Keyboard, options=Qt.FindChildOption.FindDirectChildrenOnly)
        return keyboard if keyboard and not keyboard.isHidden() else None

    def _bring_up_keyboard(self) -> None:
        window = self.window()
        self.setFocus()
        keyboard = window.findChild(Keyboard, options=Qt.FindChildOption.FindDirectChildrenOnly)
        (keyboard or Keyboard(window)).bring_up()

    def _toggle_keyboard(self) -> None:
        keyboard = self._shown_keyboard()
        if keyboard and self.window().focusWidget() is self:
            keyboard.put_away()
        else:
            self._bring_up_keyboard()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_touch = event.deviceType() == QInputDevice.DeviceType.TouchScreen
        if is_touch and not QApplication.inputMethod().isVisible():
            self._bring_up_keyboard()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # Not for a tap elsewhere: the screen would move between the press and the release.
        is_leaving = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        keyboard = self._shown_keyboard()
        if keyboard and is_leaving and not isinstance(QApplication.focusWidget(), Field):
            keyboard.put_away()

    def hideEvent(self, event: QHideEvent) -> None:
        if keyboard := self._shown_keyboard():
            keyboard.put_away()

    def resizeEvent(self, event: QResizeEvent) -> None:
        has_room = self.width() >= 3 * _KEY_SIZE
        self._button.setVisible(has_room)
        self._button.setGeometry(self.width() - _KEY_SIZE, (self.height() - _KEY_SIZE) // 2, _KEY_SIZE, _KEY_SIZE)
        self.setTextMargins(0, 0, (_KEY_SIZE - 10) * has_room, 0)
