"""The on-screen PIN pad, and the steps of proving, choosing and recovering a PIN."""

import math
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRegularExpression, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QRegularExpressionValidator, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from ava_engine.runtime.live import explain
from ava_engine.runtime.protection.controller import Controller
from ava_engine.runtime.records import DIGITS
from avagui.bridge import Job
from avagui.widgets.kit import button, field, label, tell
from avagui.widgets.layout import Part, Steps, column, holding, narrow, row
from avagui.words import tr

_TYPING_GAP_S = 0.6


class PinEntry(QLineEdit):
    def __init__(self) -> None:
        super().__init__(placeholderText=tr("PIN"), echoMode=QLineEdit.EchoMode.Password)
        self.setAccessibleName(tr("PIN"))
        self.setProperty("role", "pin")
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setValidator(QRegularExpressionValidator(QRegularExpression(f"[0-9]{{0,{DIGITS[-1]}}}"), self))
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)  # The pad is its keyboard.
        self._deaf_until = 0.0

    def ignore_keys_in_flight(self) -> None:
        """Until the typing pauses: those keys were meant for whatever was on screen before."""
        self._deaf_until = time.monotonic() + _TYPING_GAP_S

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if time.monotonic() < self._deaf_until:
            self.ignore_keys_in_flight()
        else:
            super().keyPressEvent(event)


class PinPad(QWidget):
    entered = Signal(str)

    def __init__(self, prompt: str) -> None:
        """`prompt` says that the PIN is wanted, and why."""
        super().__init__()
        self.prompt = label(prompt, centred=True)
        self.entry = PinEntry()
        self.entry.returnPressed.connect(self.submit)
        self.message = label(centred=True)
        delete = button("⌫", self.entry.backspace, "key")
        delete.setAccessibleName(tr("Delete the last digit"))
        *digits, zero = (button(digit, partial(self.entry.insert, digit), "key") for digit in "1234567890")
        accept = button(tr("OK"), self.submit, "key")
        accept.setProperty("tone", "accent")
        grid = QGridLayout()
        grid.setSpacing(8)
        for place, key in enumerate([*digits, delete, zero, accept]):
            key.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keyboard types straight into the field.
            grid.addWidget(key, *divmod(place, 3))
        self.setLayout(column(self.prompt, narrow(self.entry, grid, widest=300), self.message, spacing=8))
        self.setFocusProxy(self.entry)

    def submit(self) -> None:
        if pin := self.entry.text():
            self.entry.clear()
            self.entered.emit(pin)

    def showEvent(self, event: QShowEvent) -> None:
        self.entry.setFocus()


class NewPin(Steps):
    """Asks twice, stores it, and shows the recovery code once."""

    finished = Signal()
    refused = Signal(str)

    def __init__(self, store: Callable[[str], str]) -> None:
        self.pad = PinPad(tr("Choose a PIN of 4 to 12 digits."))
        self.code = label(role="title", centred=True)
        self.code.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        advice = tr(
            "This is your recovery code. It resets a forgotten PIN, and is shown only once. "
            "Keep it away from this device."
        )
        self._noted = button(tr("I have written it down"), lambda: self.finished.emit(), "primary")
        self._code_step = holding(column(None, label(advice, centred=True), self.code, self._noted, None))
        super().__init__(self.pad, self._code_step)
        self._store = store
        self._first = ""
        self.pad.entered.connect(self._entered)

    def _entered(self, pin: str) -> None:
        first, self._first = self._first, ""
        tell(self.pad.prompt, tr("Choose a PIN of 4 to 12 digits."))
        tell(self.pad.message, "")
        if len(pin) not in DIGITS:
            tell(self.pad.message, tr("A PIN is 4 to 12 digits."), "bad")
        elif not first:
            self._first = pin
            tell(self.pad.prompt, tr("Enter the new PIN once more."))
        elif pin != first:
            tell(self.pad.message, tr("The two differ. Choose a PIN again."), "bad")
        else:
            Job(self, lambda _: self._store(pin), self._stored, self._failed)

    def _failed(self, error: Exception) -> None:
        tell(self.pad.message, tr(explain(error)), "bad")
        self.refused.emit(tr(explain(error)))

    def _stored(self, code: str) -> None:
        self.code.setText(code)
        self.go_to(self._code_step)
        self._noted.setFocus()


class PinProof(Steps):
    """The PIN, or the recovery code and a new PIN."""

    proved = Signal(object)

    def __init__(self, controller: Controller, prompt: str, choices: Part = None) -> None:
        """`choices` stand under the pad."""
        self.pad = PinPad(prompt)
        self.code = field(tr("Recovery code"))
        self.new_pin = NewPin(self._reset)
        self._code_message = label(centred=True)
        forgot = button(tr("Forgot the PIN?"), self._ask_for_code, "quiet")
        self._pin_step = holding(column(self.pad, *([choices] if choices else []), forgot, spacing=4))
        ask = label(tr("Enter the recovery code that was shown when the PIN was set."), centred=True)
        back = button(tr("Back"), lambda: self.go_to(self._pin_step))
        onward = button(tr("Continue"), self._take_code, "primary")
        self._code_step = holding(column(ask, self.code, self._code_message, row(back, onward), label()))
        super().__init__(self._pin_step, self._code_step, self.new_pin)
        self.was_entered = False
        """Whether a PIN has been submitted here and not refused."""
        self._controller = controller
        self._wait_s = 0
        self._typed_code = ""
        self._chosen_pin = ""
        self.pad.entered.connect(self._try)
        self.code.returnPressed.connect(self._take_code)
        self.new_pin.finished.connect(lambda: self._prove(self._chosen_pin))
        self.new_pin.refused.connect(self._code_refused)
        self._timer = QTimer(self, interval=1000)
        self._timer.timeout.connect(lambda: self._count_down(self._wait_s - 1))
        self._check_delay()

    @property
    def is_recovering(self) -> bool:
        return self._pin_step.isHidden()

    def _ask_for_code(self) -> None:
        self.go_to(self._code_step)
        self.code.setFocus()

    def _take_code(self) -> None:
        self._typed_code = self.code.text()
        self.go_to(self.new_pin)

    def _reset(self, pin: str) -> str:
        self._chosen_pin = pin
        return self._controller.workspace.pin.reset(self._typed_code, pin)

    def _code_refused(self, message: str) -> None:
        tell(self._code_message, message, "bad")
        tell(self.new_pin.pad.message, "")
        self._ask_for_code()

    def _try(self, pin: str) -> None:
        if not self._wait_s:
            self._prove(pin)

    def _prove(self, pin: str) -> None:
        self.was_entered = True
        Job(self, lambda _: self._controller.prove(pin), self.proved.emit, self._refused)

    def _refused(self, error: Exception) -> None:
        self.was_entered = False
        self.go_to(self._pin_step)
        tell(self.pad.message, tr(explain(error)), "bad")
        self._check_delay()

    def _check_delay(self) -> None:
        workspace = self._controller.workspace
        if workspace.is_open:
            Job(self, lambda _: math.ceil(workspace.pin.wait_s()), self._count_down, lambda _: None)

    def _count_down(self, wait_s: int) -> None:
        if wait_s:
            tell(self.pad.message, tr("Too many wrong tries. Wait {seconds} s.").format(seconds=wait_s), "bad")
            self._timer.start()
        elif self._wait_s:
            self._timer.stop()
            tell(self.pad.message, "")
        self._wait_s = wait_s
