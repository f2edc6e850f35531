"""What every page of one window shares: the workspace, the profiles, the PIN, jobs and notices."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ava_engine.errors import BadInput, Cancelled, PasswordNeeded
from ava_engine.runtime.live import explain
from ava_engine.runtime.records import SHORTEST_PASSWORD, Profile, Settings
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.values import Progress
from avagui import theme
from avagui.bridge import Job
from avagui.widgets.dialogs import Busy, Sheet, ask
from avagui.widgets.kit import field
from avagui.widgets.pin import PinProof
from avagui.words import tr

_Result = TypeVar("_Result")
_REMEMBERED_S = 120


class Shell(QObject):
    changed = Signal()
    """The settings and profiles have been read again."""
    notice = Signal(str)

    def __init__(self, window: QWidget, workspace: Workspace, pin_hint: str = "") -> None:
        super().__init__(window)
        self.window, self.workspace, self.pin_hint = window, workspace, pin_hint
        self.settings: Settings = workspace.settings
        self.profiles: list[Profile] = []
        self.damaged: dict[str, BadInput] = {}
        self._proved_until = 0.0
        self._reads_begun = self._read_in_use = 0

    @property
    def owner(self) -> Profile | None:
        return next((one for one in self.profiles if one.id == self.settings.owner), next(iter(self.profiles), None))

    def fail(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self.notice.emit(tr(explain(error)))

    def run(self, work: Callable[[], _Result], done: Callable[[_Result], object] = lambda _: None) -> None:
        """A short job, such as one that touches the disk."""
        Job(self, lambda _: work(), done, self.fail)

    def refresh(self, then: Callable[[], object] = lambda: None) -> None:
        self._reads_begun = number = self._reads_begun + 1

        def read() -> tuple[Settings, tuple[list[Profile], dict[str, BadInput]]]:
            return self.workspace.settings, self.workspace.profiles.scan() if self.workspace.is_open else ([], {})

        def keep(found: tuple[Settings, tuple[list[Profile], dict[str, BadInput]]]) -> None:
            if number > self._read_in_use:  # An earlier read can finish later, and must not undo a change.
                self._read_in_use, before = number, self.settings
                self.settings, (self.profiles, self.damaged) = found
                if self.settings.theme != before.theme:
                    theme.apply(self.settings.theme)
                self.changed.emit()
            then()

        self.run(read, keep)

    def with_store(self, then: Callable[[], object], password: str | None = None) -> None:
        """Makes the store if there is none yet. Where there is no keyring either, that needs a new password."""

        def chosen(first: str, again: str) -> None:
            if first == again and len(first) >= SHORTEST_PASSWORD:
                self.with_store(then, first)
            else:
                ask_for_password(tr("The two entries must be the same, and at least 8 characters long."))

        def ask_for_password(advice: str) -> None:
            fields = field(tr("Password"), secret=True), field(tr("Password again"), secret=True)
            ask(self.window, tr("Choose a password"), advice, tr("Continue"), chosen, *fields)

        def failed(error: Exception) -> None:
            if isinstance(error, PasswordNeeded):
                ask_for_password(
                    tr(
                        "This system has no keyring, so a password encrypts your voice. "
                        "AVA asks for it at each start, and cannot recover it."
                    )
                )
            else:
                self.fail(error)

        Job(self, lambda _: self.workspace.open(password), lambda _: then(), failed)

    def with_access(
        self, purpose: str, then: Callable[[Access], object], *, always_ask: bool = False, over: QWidget | None = None
    ) -> None:
        """Asks for the PIN if there is one. While protection is off, one answer serves for two minutes."""
        is_remembered = time.monotonic() < self._proved_until and not (self.settings.protecting or always_ask)
        if is_remembered or not self.workspace.has_pin:
            then(Access(self.workspace))
            return
        sheet, proof = Sheet(over or self.window, purpose), PinProof(self.workspace)

        def proved(access: Access) -> None:
            self._proved_until = 0 if self.settings.protecting else time.monotonic() + _REMEMBERED_S
            sheet.accept()
            then(access)

        proof.proved.connect(proved)
        proof.pad.message.setText(self.pin_hint)
        sheet.rejected.connect(self.changed)  # Puts back a control that was changed in the hope of a PIN.
        self.window.show()
        sheet.present(proof)
        proof.pad.setFocus()

    def change(self, purpose: str, work: Callable[[Access], object], then: Callable[[], object] = lambda: None) -> None:
        """A quick change to the store, behind the PIN."""
        self.with_access(purpose, lambda access: self.run(lambda: work(access), lambda _: self.refresh(then)))

    def change_slowly(
        self, purpose: str, work: Callable[[Access, Progress], object], then: Callable[[], object] = lambda: None
    ) -> None:
        self.with_access(purpose, lambda access: self.busy(purpose, lambda progress: work(access, progress), then))

    def busy(self, title: str, work: Callable[[Progress], object], then: Callable[[], object] = lambda: None) -> None:
        Busy(self.window, title, work, lambda _: self.refresh(then)).rejected.connect(lambda: self.refresh())

    def change_settings(self, **changes: Any) -> None:
        self.change(tr("Change settings"), lambda access: access.change_settings(**changes))
