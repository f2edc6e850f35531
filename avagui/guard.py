"""Runs protection for one window: starts, pauses and re-arms it, and raises and lifts the curtain."""

import math
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog

from ava_engine.devices.screen_lock import system_lockers
from ava_engine.devices.sources import Microphone, Source
from ava_engine.pipeline import Decision
from ava_engine.policy import DEAF_COUNTDOWN_S
from ava_engine.runtime.live import Ended, LiveSession
from ava_engine.runtime.protection.session import Armed, Locking, OsLockOutcome, OwnerPipeline, Protection, Unlocked
from ava_engine.runtime.workspace import Access
from ava_engine.values import State
from avagui.bridge import Job, SessionPoller
from avagui.shell import Shell
from avagui.views.check_in import CheckIn
from avagui.views.curtain import Curtain
from avagui.widgets.dialogs import Sheet
from avagui.widgets.pin import NewPin
from avagui.words import tr


class Guard(QObject):
    changed = Signal()
    events = Signal(list)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self.state, self.detail = "off", ""
        self.is_counting_down = False
        self.armed: Armed | None = None
        self.curtain: Curtain | None = None
        self.watch = SessionPoller(self, self._deliver)
        self._holds = 0
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self.rearm)
        self._armed_for: object = None
        shell.changed.connect(self._follow_store)

    @property
    def is_on(self) -> bool:
        return self._shell.settings.protecting

    @property
    def is_listening(self) -> bool:
        return bool(self.watch.session and isinstance(self.watch.session.source, Microphone))

    def _show(self, state: str, detail: str = "") -> None:
        if (state, detail) != (self.state, self.detail):
            self.state, self.detail = state, detail
            self.changed.emit()

    def restore(self) -> None:
        """At start. Ending the app does not lift a lock."""
        if self._shell.settings.locked and self._shell.workspace.has_pin:
            self._lock(Locking(tr("AVA was locked when it last ran."), asking_os=False))
        else:
            self.rearm()

    def _basis(self) -> object:
        settings = self._shell.settings
        return (
            settings.policy(),
            settings.microphone,
            settings.os_lock,
            settings.protecting,
            self._shell.owner,
            self._shell.profiles,
        )

    def _follow_store(self) -> None:
        if self.is_listening and self._basis() != self._armed_for:
            self.rearm()

    def rearm(self) -> None:
        """Listens afresh if protection is on, and nothing holds it back."""
        if self.curtain or self._holds:
            return
        self._pause.stop()
        self.watch.stop()
        self._armed_for, owner, settings = self._basis(), self._shell.owner, self._shell.settings
        if self.is_on and owner and self._shell.workspace.has_pin:
            source, lockers = (
                Microphone(settings.microphone, keep_to_first=True),
                system_lockers() if settings.os_lock else [],
            )
            self.watch.start(Protection(self._shell.workspace, owner, source, lockers))
            self._show("starting")
            self.changed.emit()  # After an unlock the state was "starting" already, but nothing was listening.
        else:
            self.armed = None
            self._show("off")

    def play(self, source: Source) -> None:
        """A recording in place of the microphone. It can raise the curtain, but never the system's lock."""
        if (owner := self._shell.owner) and not self.is_on:
            workspace = self._shell.workspace
            session = (
                Protection(workspace, owner, source, [])
                if workspace.has_pin
                else LiveSession(source, OwnerPipeline(workspace, owner, source))
            )
            self.watch.start(session)
            self._show("starting")

    def start(self, access: Access) -> None:
        if self._holds:
            self._shell.notice.emit(tr("A session is being recorded. Stop it first."))
        elif not self._shell.workspace.has_pin:
            sheet, new_pin = (
                Sheet(self._shell.window, tr("Protection needs a PIN to unlock with")),
                NewPin(access.set_pin),
            )
            new_pin.finished.connect(sheet.accept)
            new_pin.finished.connect(lambda: self.start(access))
            sheet.present(new_pin)
        elif owner := self._shell.owner:
            self._save(access, lambda: self.check_in(access), protecting=True, owner=owner.id)

    def stop(self, access: Access) -> None:
        self._save(access, lambda: None, protecting=False)

    def _save(self, access: Access, then: Callable[[], object], **changes: object) -> None:
        def saved() -> None:
            self.rearm()
            then()

        def failed(error: Exception) -> None:
            """An unlock must go through even if it cannot be written down."""
            self._shell.fail(error)
            self._shell.refresh(saved)

        Job(self, lambda _: access.change_settings(**changes), lambda _: self._shell.refresh(saved), failed)

    def check_in(self, access: Access) -> None:
        if self.is_on and not self.curtain and (owner := self._shell.owner):
            CheckIn(self._shell, access, owner, lambda: self.stop(access)).accepted.connect(self.rearm)

    def pause(self, minutes: int) -> None:
        def proved(_: Access) -> None:
            self.watch.stop()
            self._pause.start(minutes * 60_000)
            self._show("paused", tr("Protection resumes by itself within {minutes} minutes.").format(minutes=minutes))

        if self.is_listening and not self.curtain:
            self._shell.with_access(tr("Pause protection"), proved)

    def hold(self, access: Access) -> None:
        """While other people are meant to speak: in the wizard, in a session and on stage. `release` ends it."""
        self._holds += 1
        self.watch.stop()
        self._show("paused" if self.is_on else "off")

    def release(self) -> None:
        self._holds -= 1
        self.rearm()

    def _deliver(self, events: list[object]) -> None:
        self.events.emit(events)
        for event in events:
            if isinstance(event, Armed):
                self.armed = event
                self.changed.emit()
            elif isinstance(event, Decision):
                self._follow(event)
            elif isinstance(event, Locking):
                self._lock(event)
            elif isinstance(event, OsLockOutcome) and self.curtain and not event.confirmed:
                self.curtain.hold_input(
                    tr("The system's own lock was not confirmed, so this curtain covers the screen instead.")
                )
            elif isinstance(event, Unlocked):
                self._unlock(event.access)
            elif isinstance(event, Ended) and self.curtain:
                self.curtain.hold_input()
            elif isinstance(event, Ended):
                self._show("off", tr(event.error) if event.error else tr("The recording has ended."))

    def _follow(self, decision: Decision) -> None:
        status, detail = decision.status, tr(decision.status.reason) if decision.status.reason else ""
        self.is_counting_down = status.state is State.DEAF and status.deaf_s > 0
        if self.is_counting_down:
            detail += " " + tr("Locking in {seconds} s.").format(seconds=math.ceil(DEAF_COUNTDOWN_S - status.deaf_s))
        elif status.state is State.SUSPECT:
            detail = tr("AVA will lock if this voice goes on.")
            if self.state != State.SUSPECT:
                QApplication.beep()
        elif status.state is State.OWNER:
            detail = tr("{name} is speaking.").format(name=decision.speaker) if decision.speaker else self.detail
        self._show(status.state, detail)

    def _lock(self, locking: Locking) -> None:
        for dialog in self._shell.window.findChildren(QDialog):  # One may hold an earlier proof of the PIN.
            dialog.reject()
        self.curtain = Curtain(self._shell.workspace, tr(locking.reason), self._shell.pin_hint)
        self.curtain.proof.proved.connect(self._unlock)
        if not locking.asking_os:  # The system's locker could not take a keyboard that is already held.
            self.curtain.hold_input()
        self._show("locked", tr(locking.reason))

    def _unlock(self, access: Access) -> None:
        if curtain := self.curtain:
            session, self.curtain = self.watch.session, None
            self.watch.stop()
            curtain.lift()
            self._show("starting" if self.is_on else "off")
            # The session records the lock, so it must have ended before the lock is cleared.
            self._shell.run(
                session.join if session else lambda: None,
                lambda _: self._save(access, lambda: self.check_in(access), locked=False),
            )

    def shut_down(self) -> None:
        self.watch.stop()
        if self.curtain:
            self.curtain.lift()
