"""Opens the store at start, with the password where there is no keyring."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from ava_engine.errors import PasswordNeeded
from ava_engine.runtime.live import explain
from avagui.shell import Shell
from avagui.widgets.dialogs import ask
from avagui.widgets.kit import button, field, label, tell
from avagui.widgets.layout import card, column, narrow
from avagui.words import tr


class PasswordForm(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._message = label(centred=True)
        self._password = field(tr("Password"), secret=True)
        self._password.returnPressed.connect(self._try)
        self._password.hide()
        self._go = button(tr("Open"), self._try, "primary")
        self.setLayout(column(self._message, self._password, self._go))
        shell.opening_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        error = self._shell.opening_error
        self._go.setDisabled(self._shell.is_opening)
        if self._shell.is_opening or error is None:
            tell(self._message, tr("Opening the encrypted store…"), "muted")
        elif isinstance(error, PasswordNeeded):
            tell(self._message, tr("Enter the password that encrypts the voices on this device."))
        else:
            tell(self._message, tr(explain(error)), "bad")
        if self._shell.needs_password:
            self._password.show()
            self._password.setFocus()
        self._go.setText(tr("Open") if self._shell.needs_password else tr("Try again"))

    def _try(self) -> None:
        password = self._password.text() if self._shell.needs_password else None
        self._password.clear()
        self._shell.open_store(password)


class Unlock(QWidget):
    def __init__(self, shell: Shell, started_over: Callable[[], object]) -> None:
        super().__init__()
        self._shell = shell
        self._started_over = started_over
        self._forgot = button("", self._offer_to_start_over, "quiet")
        title = label(tr("Not protecting yet"), "title", centred=True)
        self.setLayout(column(None, narrow(card(title, PasswordForm(shell), self._forgot), widest=460), None))
        shell.opening_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self._forgot.setText(tr("Forgot the password?") if self._shell.needs_password else tr("Start over"))
        self._forgot.setHidden(self._shell.opening_error is None)

    def _offer_to_start_over(self) -> None:
        def erase() -> None:
            self._shell.run(self._shell.controller.start_over, lambda _: self._started_over())

        text = tr(
            "Without its key, nobody can read what AVA has stored. Starting over erases every voice, passphrase and "
            "recorded session, the PIN and the settings. It cannot be undone."
        )
        ask(self, tr("Start over?"), text, tr("Erase and start over"), erase, role="danger")
