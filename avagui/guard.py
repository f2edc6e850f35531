"""The app's side of the controller: it ticks it, draws its curtain, and turns taps into its commands."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from ava_engine.devices.sources import Source
from ava_engine.runtime.protection.controller import CALL_PAUSE_S, UNLOCK_PAUSE_S
from ava_engine.runtime.protection.events import CheckInDue, Listened, StatusChanged
from ava_engine.runtime.protection.status import PauseKind, ProtectionState, ProtectionStatus
from ava_engine.runtime.workspace import Access
from avagui.bridge import FRAME_MS, HIDDEN_MS
from avagui.lock.curtain import Curtain
from avagui.lock.keypad import AfterUnlock
from avagui.shell import Shell
from avagui.views.check_in import CheckIn
from avagui.views.lock_test import offer_lock_test
from avagui.widgets.pin import NewPin
from avagui.widgets.sheet import Sheet, dismiss_all
from avagui.words import tr


class Guard(QObject):
    changed = Signal()
    listened = Signal(list)
    check_in_due = Signal()
    """And the PIN is needed for it."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.status = ProtectionStatus()
        self.curtain: Curtain | None = None
        self._shell = shell
        self._controller = shell.controller
        self._is_displayed = False
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._controller.tick)
        events = self._controller.events
        events.subscribe(StatusChanged, lambda event: self._follow(event.status))
        events.subscribe(Listened, lambda event: self.listened.emit(event.events))
        events.subscribe(CheckInDue, self._offer_check_in)
        self.set_displayed(False)

    @property
    def is_on(self) -> bool:
        return self._controller.status.is_on

    @property
    def is_listening(self) -> bool:
        return self.status.is_listening

    def set_displayed(self, is_displayed: bool) -> None:
        self._is_displayed = is_displayed
        self._controller.set_displayed(is_displayed)
        self._set_pace()

    def _set_pace(self) -> None:
        """Out of sight a slow tick saves waking the processor, unless a cover may be about to rise or fall."""
        status = self.status
        is_moving = self._is_displayed and (status.is_listening or status.is_playing)
        is_urgent = status.state in (ProtectionState.SUSPECT, ProtectionState.COVERED)
        interval_ms = FRAME_MS if is_moving or is_urgent else HIDDEN_MS
        if interval_ms != self._timer.interval() or not self._timer.isActive():
            self._timer.start(interval_ms)

    def _follow(self, status: ProtectionStatus) -> None:
        before, self.status = self.status, status
        if status.state is ProtectionState.SUSPECT and before.state is not ProtectionState.SUSPECT:
            QApplication.beep()
        self._shell.window.setDisabled(status.hides_screens)
        if status.state is ProtectionState.LOCKED:
            dismiss_all(self._shell.window)  # One may hold an earlier proof of the PIN. A cover loses no work.
        if status.hides_screens and not self.curtain:
            self.curtain = Curtain(self._shell, self._after_unlock)
        if self.curtain and status.hides_screens:
            self.curtain.show_status(status)
        elif self.curtain:
            self.curtain.lift()
            self.curtain = None
        self._set_pace()
        self.changed.emit()

    def _command(self, command: Callable[[], object]) -> None:
        """One that does not block."""
        try:
            command()
        except Exception as error:  # Above all a PIN that has gone stale.
            self._shell.fail(error)
        self._controller.tick()

    def _after_unlock(self, choice: AfterUnlock, was_muted: bool) -> None:
        if choice is AfterUnlock.LEARN:
            self.that_was_me()
        elif choice is AfterUnlock.PAUSE:
            self.pause_after_unlock(until_unmuted=was_muted)

    def start(self, access: Access) -> None:
        def begin() -> None:
            self._shell.run(lambda: self._controller.start(access), lambda _: self._controller.tick())

        if self._shell.workspace.has_pin:
            offer_lock_test(self._shell, access, begin)
            return
        sheet = Sheet(self._shell.window, tr("Protection needs a PIN to unlock with"))
        new_pin = NewPin(access.set_pin)
        new_pin.finished.connect(sheet.accept)
        new_pin.finished.connect(lambda: self.start(access))
        sheet.present(new_pin)

    def stop(self, access: Access | None = None) -> None:
        """Asks for the PIN unless `access` is fresh."""

        def proved(access: Access) -> None:
            self._shell.run(lambda: self._controller.stop(access), lambda _: self._controller.tick())

        self._shell.with_fresh_access(tr("Stop protecting"), proved, access)

    def pause(self, minutes: int) -> None:
        def proved(access: Access) -> None:
            self._command(lambda: self._controller.pause(access, 60 * minutes))

        if self.status.is_listening:
            self._shell.with_fresh_access(tr("Pause protection"), proved)

    def pause_after_unlock(self, *, until_unmuted: bool = False) -> None:
        access = self._controller.access_of_unlock()
        if until_unmuted:
            self._command(lambda: self._controller.pause(access, CALL_PAUSE_S, PauseKind.MUTE))
        else:
            self._command(lambda: self._controller.pause(access, UNLOCK_PAUSE_S))

    def pause_for_call(self) -> None:
        kind = PauseKind.MUTE if self.status.is_muted else PauseKind.CALL

        def pause(access: Access | None) -> None:
            self._command(lambda: self._controller.pause(access, CALL_PAUSE_S, kind))

        if self._controller.may_pause_for_call:
            pause(None)
        else:
            purpose = tr("Pause until unmuted") if kind is PauseKind.MUTE else tr("Pause for a call")
            self._shell.with_fresh_access(purpose, pause, self._controller.access_of_unlock())

    def resume(self) -> None:
        self._command(self._controller.resume)

    def hold(self, access: Access | None) -> None:
        """While other people are meant to speak. `release` ends it."""
        self._command(lambda: self._controller.hold(access))

    def release(self) -> None:
        self._command(self._controller.release)

    def that_was_me(self) -> None:
        def learned(_: object) -> None:
            self._shell.notice.emit(tr("AVA has learned that speech. Profiles can forget it again."))

        if access := self._controller.access_of_unlock():
            self._shell.run(lambda: self._controller.that_was_me(access), learned)

    def _offer_check_in(self, due: CheckInDue) -> None:
        if due.access:
            self.check_in(due.access)
        else:
            self.check_in_due.emit()

    def check_in(self, access: Access | None = None) -> None:
        def proved(access: Access) -> None:
            if self.is_on and self._shell.owner and not self._shell.window.findChildren(CheckIn):
                self._command(lambda: self._controller.hold_for_check_in(access))
                CheckIn(self._shell, access, self._shell.owner, self.stop).finished.connect(self.release)

        self._shell.with_fresh_access(tr("Check in"), proved, access)

    def play(self, source: Source) -> None:
        """A recording in place of the microphone. It can raise the curtain, but never the system's lock."""
        if owner := self._shell.owner:
            self._command(lambda: self._controller.rehearse(source, owner, hides_screens=True))

    def stop_playing(self) -> None:
        self._command(self._controller.end_rehearsal)

    def shut_down(self) -> None:
        self._timer.stop()
        self._controller.close()
        if self.curtain:
            self.curtain.lift()
            self.curtain = None
