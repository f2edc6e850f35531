"""The on-screen PIN pad, and the steps of proving, choosing and recovering a PIN."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRegularExpression, Qt, QTimer, Signal
from PySide6.QtGui import QRegularExpressionValidator, QShowEvent
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from ava_engine.runtime.live import explain
from ava_engine.runtime.records import DIGITS
from ava_engine.runtime.workspace import Access, Workspace
from avagui.bridge import Job
from avagui.widgets.kit import button, field, label, tell
from avagui.widgets.layout import column, holding, narrow
from avagui.words import tr


class PinPad(QWidget):
    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.entry, self.message = field(tr("PIN"), secret=True), label(centred=True)
        self.entry.setProperty("role", "pin")
        self.entry.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.entry.setValidator(QRegularExpressionValidator(QRegularExpression(f"[0-9]{{0,{DIGITS[-1]}}}"), self))
        self.entry.returnPressed.connect(self._submit)
        keys = [button(digit, partial(self.entry.insert, digit), "key") for digit in "1234567890"]
        keys[9:9] = [button("←", self.entry.backspace, "key")]
        keys[9].setAccessibleName(tr("Delete the last digit"))
        grid = QGridLayout()
        grid.setSpacing(8)
        for place, key in enumerate([*keys, button(tr("OK"), self._submit, "key")]):
            key.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keyboard types straight into the field.
            grid.addWidget(key, *divmod(place, 3))
        self.setLayout(column(narrow(self.entry, grid, widest=280), self.message, spacing=8))
        self.setFocusProxy(self.entry)

    def _submit(self) -> None:
        if pin := self.entry.text():
            self.entry.clear()
            self.entered.emit(pin)

    def showEvent(self, event: QShowEvent) -> None:
        self.entry.setFocus()


class NewPin(QStackedWidget):
    """Asks twice, stores it, and shows the recovery code once."""

    finished = Signal()
    refused = Signal(str)

    def __init__(self, store: Callable[[str], str]) -> None:
        super().__init__()
        self._store, self._first = store, ""
        self.pad, self.code = PinPad(), label(role="title", centred=True)
        self.code.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.pad.entered.connect(self._entered)
        tell(self.pad.message, tr("Choose a PIN of 4 to 12 digits."))
        advice = tr(
            "This is your recovery code. It resets a forgotten PIN, and is shown only once. "
            "Keep it away from this device."
        )
        self._noted = button(tr("I have written it down"), self.finished.emit, "primary")
        self.addWidget(self.pad)
        self.addWidget(holding(column(None, label(advice, centred=True), self.code, self._noted, None)))

    def _entered(self, pin: str) -> None:
        first, self._first = self._first, ""
        if len(pin) not in DIGITS:
            tell(self.pad.message, tr("A PIN is 4 to 12 digits."), "bad")
        elif not first:
            self._first = pin
            tell(self.pad.message, tr("Enter it once more."))
        elif pin != first:
            tell(self.pad.message, tr("The two differ. Choose a PIN again."), "bad")
        else:
            Job(self, lambda _: self._store(pin), self._stored, self._failed)

    def _failed(self, error: Exception) -> None:
        tell(self.pad.message, tr(explain(error)), "bad")
        self.refused.emit(tr(explain(error)))

    def _stored(self, code: str) -> None:
        self.code.setText(code)
        self.setCurrentIndex(1)
        self._noted.setFocus()


class PinProof(QStackedWidget):
    """The PIN, or the recovery code and a new PIN."""

    proved = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._wait_s = workspace, 0
        self.pad, self.code, self._code_message = PinPad(), field(tr("Recovery code")), label(centred=True)
        self.pad.entered.connect(self._try)
        self.code.returnPressed.connect(lambda: self.setCurrentIndex(2))
        self.new_pin = NewPin(lambda pin: workspace.pin.reset(self._typed_code, pin))
        self.new_pin.finished.connect(lambda: self.proved.emit(Access(workspace)))
        self.new_pin.refused.connect(self._code_refused)
        self._typed_code = ""
        self.code.textChanged.connect(lambda text: setattr(self, "_typed_code", text))
        forgot = button(tr("Forgot the PIN?"), self._ask_for_code, "quiet")
        ask = label(tr("Enter the recovery code that was shown when the PIN was set."), centred=True)
        onward, back = (
            button(tr("Continue"), lambda: self.setCurrentIndex(2), "primary"),
            button(tr("Back"), lambda: self.setCurrentIndex(0)),
        )
        self.addWidget(holding(column(self.pad, forgot, spacing=0)))
        self.addWidget(holding(column(None, ask, self.code, self._code_message, onward, back, None)))
        self.addWidget(self.new_pin)
        self._timer = QTimer(self, interval=1000)
        self._timer.timeout.connect(lambda: self._count_down(self._wait_s - 1))
        self._check_delay()

    def _ask_for_code(self) -> None:
        self.setCurrentIndex(1)
        self.code.setFocus()

    def _code_refused(self, message: str) -> None:
        tell(self._code_message, message, "bad")
        tell(self.new_pin.pad.message, tr("Choose a PIN of 4 to 12 digits."))
        self._ask_for_code()

    def _try(self, pin: str) -> None:
        if not self._wait_s:
            Job(self, lambda _: self._workspace.access(pin), self.proved.emit, self._refused)

    def _refused(self, error: Exception) -> None:
        tell(self.pad.message, tr(explain(error)), "bad")
        self._check_delay()

    def _check_delay(self) -> None:
        Job(self, lambda _: math.ceil(self._workspace.pin.wait_s()), self._count_down, lambda _: None)

    def _count_down(self, wait_s: int) -> None:
        if wait_s:
            tell(self.pad.message, tr("Too many wrong tries. Wait {seconds} s.").format(seconds=wait_s), "bad")
            self._timer.start()
        elif self._wait_s:
            self._timer.stop()
            tell(self.pad.message, "")
        self._wait_s = wait_s
