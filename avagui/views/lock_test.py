"""Tries the system's own lock."""

from collections.abc import Callable

from ava_engine.runtime.workspace import Access
from avagui.shell import Shell
from avagui.widgets.kit import button, label
from avagui.widgets.sheet import Sheet
from avagui.words import tr


def _test(shell: Shell, access: Access, then: Callable[[], object]) -> None:
    def report(is_confirmed: bool) -> None:
        confirmed = tr("The system's lock was confirmed. AVA will use it.")
        shell.notice.emit(confirmed if is_confirmed else tr("The lock was not confirmed, so AVA will use its own."))
        shell.refresh(then)

    shell.run(lambda: shell.controller.test_system_lock(access), report)


def _ask(shell: Shell, lock_now: Callable[[], object], dismiss: str = "") -> Sheet:
    sheet = Sheet(shell.window, tr("Test the system's lock"))
    sheet.accepted.connect(lock_now)
    text = tr(
        "The system's own lock is stronger than AVA's, so AVA uses it wherever it works. "
        "The test locks this device now. You will need your system password to get back in."
    )
    sheet.present(label(text), actions=[button(tr("Lock now"), sheet.accept, "primary")], dismiss=dismiss)
    return sheet


def ask_to_test_lock(shell: Shell) -> None:
    _ask(shell, lambda: shell.with_access(tr("Test lock"), lambda access: _test(shell, access, lambda: None)))


def offer_lock_test(shell: Shell, access: Access, then: Callable[[], object]) -> None:
    """Before protection starts, until the test has been made, and only where a system lock answers."""

    def found(has_system_lock: bool) -> None:
        if has_system_lock:
            _ask(shell, lambda: _test(shell, access, then), tr("Not now")).rejected.connect(then)
        else:
            then()

    if shell.settings.os_lock or shell.settings.lock_chosen:
        then()
    else:
        shell.run(lambda: shell.controller.has_system_lock, found)
