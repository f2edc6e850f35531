"""The ways out of a cover or a lock: the PIN, with what to do afterwards; and the password, if the store is shut."""

from enum import Enum, auto

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from ava_engine.runtime.protection.controller import UNLOCK_PAUSE_S
from ava_engine.runtime.protection.status import ProtectionState, ProtectionStatus
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.views.unlock import PasswordForm
from avagui.widgets.kit import button, tell
from avagui.widgets.layout import column, row
from avagui.widgets.pin import PinProof
from avagui.words import tr

_CHOICE_LASTS_MS = 15_000
"""So that a stranger cannot leave "That was me" chosen for the owner's PIN."""


class AfterUnlock(Enum):
    PROTECT = auto()
    PAUSE = auto()
    LEARN = auto()


class Keypad(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setFixedWidth(400)
        self._shell = shell
        self._status = ProtectionStatus()
        self._choice = AfterUnlock.PROTECT
        self._password = PasswordForm(shell)
        self._login = button(tr("Use the system's login"), shell.controller.unlock_by_login, "quiet")
        self._login.hide()
        self._choices = {
            AfterUnlock.LEARN: button(tr("That was me"), lambda: self._choose(AfterUnlock.LEARN)),
            AfterUnlock.PAUSE: button(tr("Unlock and pause"), lambda: self._choose(AfterUnlock.PAUSE)),
        }
        for one in self._choices.values():
            one.setCheckable(True)
        self._pin = PinProof(shell.controller, "", row(*self._choices.values(), spacing=8))
        self._pin.pad.message.setText(shell.pin_hint)
        self._pin.pad.entry.ignore_keys_in_flight()
        self._pin.proved.connect(lambda _: shell.controller.tick())
        layout = column(self._password, self._pin, self._login, spacing=0)
        layout.setContentsMargins(20, 20, 20, 10)
        self.setLayout(layout)
        self._lapse = QTimer(self, singleShot=True, interval=_CHOICE_LASTS_MS)
        self._lapse.timeout.connect(lambda: setattr(self, "_choice", AfterUnlock.PROTECT))
        self._has_system_lock = False
        Job(self, lambda _: shell.controller.has_system_lock, self._note_system_lock, lambda _: None)

    def _note_system_lock(self, has_one: bool) -> None:
        self._has_system_lock = has_one

    def show_status(self, status: ProtectionStatus) -> None:
        self._status = status
        is_open = self._shell.workspace.is_open
        self._password.setHidden(is_open)
        self._pin.setHidden(not is_open)
        is_stuck = not is_open or self._pin.is_recovering
        self._login.setVisible(is_stuck and self._has_system_lock and status.state is ProtectionState.LOCKED)
        self._choices[AfterUnlock.LEARN].setVisible(status.can_learn)
        self._choices[AfterUnlock.PAUSE].setVisible(status.is_on)
        for choice, one in self._choices.items():
            one.setChecked(choice is self._choice)
        tell(self._pin.pad.prompt, self._prompt())

    def _prompt(self) -> str:
        if self._choice is AfterUnlock.LEARN:
            return tr("Enter your PIN to unlock, and teach AVA that speech.")
        if self._choice is AfterUnlock.PAUSE and self._status.is_muted:
            return tr("Enter your PIN to unlock, and pause until you unmute.")
        if self._choice is AfterUnlock.PAUSE:
            return tr("Enter your PIN to unlock, and pause for {minutes} minutes.").format(minutes=UNLOCK_PAUSE_S // 60)
        if self._status.state is ProtectionState.COVERED:
            return tr("Or enter your PIN to lift the cover.")
        return tr("Enter your PIN to unlock.")

    def _choose(self, choice: AfterUnlock) -> None:
        """Works before the PIN is typed, and in place of OK after it."""
        is_typed = bool(self._pin.pad.entry.text())
        self._choice = AfterUnlock.PROTECT if choice is self._choice and not is_typed else choice
        self._lapse.start()
        self.show_status(self._status)
        self._pin.pad.setFocus()
        self._pin.pad.submit()

    def take_choice(self) -> AfterUnlock:
        """It counts only with a PIN that was entered here, and not with the system's login."""
        return self._choice if self._pin.was_entered else AfterUnlock.PROTECT
