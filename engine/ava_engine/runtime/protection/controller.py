"""The one controller of protection. The app and the command line give it commands, and draw its status."""

import threading
import time
from contextlib import suppress
from dataclasses import replace

from ava_engine.devices.screen_lock import answers
from ava_engine.devices.sources import Source
from ava_engine.errors import AvaError, Refused
from ava_engine.runtime.people import enrolling, learning
from ava_engine.runtime.protection.beacon import Beacon
from ava_engine.runtime.protection.devices import Devices
from ava_engine.runtime.protection.events import CheckInDue, Events, Notice, StoreChanged
from ava_engine.runtime.protection.journal import Journal
from ava_engine.runtime.protection.machine import Machine
from ava_engine.runtime.protection.situation import Pause, Rehearsal
from ava_engine.runtime.protection.status import PauseKind, ProtectionStatus
from ava_engine.runtime.protection.stored import Stamps, Stored, read_store, store_stamps
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.store.history import Span
from ava_engine.store.profiles import Profile

CALL_PAUSE_S = 3600
"""The longest pause for a call or a mute."""
UNLOCK_PAUSE_S = 1800
_LOOK_EVERY_S = 1
_CHECK_IN_LOOK_EVERY_S = 60
_PIN_NEEDED = "That needs the PIN."


class Controller:
    """Safe to call from any thread. Only the methods that say so block.

    Call `tick` several times a second: it keeps time, and calls the subscribers of `events`.
    """

    def __init__(self, workspace: Workspace, devices: Devices | None = None) -> None:
        self.workspace = workspace
        self.events = Events()
        self._devices = devices or Devices()
        self._clock = self._devices.clock
        self._machine = Machine(workspace, self._devices, self.events)
        self._beacon: Beacon | None = None
        self._reading = threading.RLock()
        self._stamps: Stamps | None = None
        self._is_looking = False
        self._next_look = self._clock.deadline(0)
        self._next_check_in_look = self._clock.deadline(0)
        self._check_in_asked_of: object = None
        self._check_in_offers: set[tuple[str, str, bool]] = set()

    @property
    def status(self) -> ProtectionStatus:
        return self._machine.status

    @property
    def stored(self) -> Stored:
        return self._machine.facts.stored

    @property
    def day(self) -> list[Span]:
        return list(self._machine.journal.spans) if self._machine.journal else []

    # Beginning and ending.

    def begin(self) -> None:
        """Takes charge of the device. Ending the app does not lift a lock, which returns before the store is open."""
        self._beacon = Beacon(self.workspace, self._devices)
        with self._machine.changing() as facts:
            self._machine.journal = Journal(self.workspace, self._devices)
            facts.is_sealed = self.workspace.exists
            self._restore_lock()

    def _restore_lock(self) -> None:
        machine = self._machine
        if self.stored.settings.locked and self.workspace.exists and machine.journal and not machine.facts.lock:
            if machine.has_unlocked:
                machine.journal.note_locked(is_locked=False)
            else:
                machine.lock("AVA was locked when it last ran.", is_new=False)

    def open(self, password: str | None = None) -> None:
        """Opens the store, or makes it. Blocks."""
        self.workspace.open(password)
        self.refresh()

    def start_over(self) -> None:
        """For a store that cannot be opened: erases it, all but the downloaded models. Blocks."""
        if self.status.hides_screens or self.workspace.is_open:
            raise Refused(_PIN_NEEDED)
        self.workspace.erase_unopened()
        with self._machine.changing() as facts:
            facts.is_sealed = False
        self.refresh()

    @property
    def may_quit(self) -> bool:
        """Without the PIN."""
        return not (self.status.is_on or self.status.hides_screens)

    def close(self) -> None:
        """Blocks until all is written. A lock or a cover comes back as a lock at the next start."""
        with self._machine.changing():
            if self._machine.journal and not self._machine.is_closed:
                self._machine.journal.save()
            self._machine.is_closed = True
            self._machine.stop_listening()
        self.events.unsubscribe_all()
        self._devices.close()
        if self._beacon:
            self._beacon.close()

    # Following the store and the clock.

    def refresh(self) -> Stored:
        """Reads the store now, as `tick` does within a second of any change. Blocks."""
        machine = self._machine
        with self._reading:
            self._stamps = store_stamps(self.workspace)
            stored = read_store(self.workspace)
            is_first = stored.is_open and not self.stored.is_open
            earlier_spans = machine.journal.earlier_spans() if machine.journal and is_first else []
            with machine.changing() as facts:
                facts.stored = stored
                self.events.post(StoreChanged(stored))
                if is_first and machine.journal and not machine.is_closed:
                    facts.is_sealed = False
                    machine.journal.spans[:0] = earlier_spans
                    self._restore_lock()
            restored = self.workspace.open().restored if stored.is_open else []
            while restored:
                self.events.post(Notice(f"{restored.pop(0)} was changed without the PIN, so AVA has put it back."))
        return stored

    def tick(self) -> None:
        machine = self._machine
        if machine.is_closed:
            return
        machine.tick()
        if self._beacon:
            self._beacon.follow(self.status)
            if self.workspace.is_open and self._next_look.has_passed and not self._is_looking:
                self._is_looking = True
                self._devices.on_disk_queue(self._look)
        self.events.deliver(is_listening=machine.listener is not None)

    def _look(self) -> None:
        try:
            with suppress(AvaError, OSError):  # What was last read stays in force, and the next look tries again.
                if store_stamps(self.workspace) != self._stamps:
                    self.refresh()
                self._look_at_check_in()
        finally:
            self._next_look = self._clock.deadline(_LOOK_EVERY_S)
            self._is_looking = False

    def _look_at_check_in(self) -> None:
        stored, status = self.stored, self.status
        if not (stored.owner and status.is_protecting) or status.hides_screens:
            return
        question = stored.basis, status.microphone
        now = self._clock.wall_s()
        if question != self._check_in_asked_of or self._next_check_in_look.has_passed:
            is_due = enrolling.is_check_in_due(self.workspace, stored.owner, status.microphone, now)
            self._check_in_asked_of = question
            self._next_check_in_look = self._clock.deadline(_CHECK_IN_LOOK_EVERY_S)
            with self._machine.changing() as facts:
                facts.is_check_in_due = is_due
        access = self._machine.pin_memory.fresh
        today = time.strftime("%F", time.localtime(now))
        offer = today, status.microphone, access is not None
        if self.status.is_check_in_due and offer not in self._check_in_offers:
            self._check_in_offers |= {offer, (today, status.microphone, False)}
            self.events.post(CheckInDue(access))

    def set_displayed(self, is_displayed: bool) -> None:
        """Out of sight, sound may come in long blocks."""
        with self._machine.changing():
            self._machine.is_displayed = is_displayed
            if self._machine.listener:
                self._machine.listener.source.is_displayed = is_displayed

    # The PIN.

    def prove(self, pin: str) -> Access:
        """Checks the PIN, which also lifts a cover or a lock. Blocks."""
        self.workspace.pin.verify(pin)
        access = Access(self.workspace)
        with self._machine.changing():
            self._machine.admit(access)
        return access

    def access_without_asking(self) -> Access | None:
        """While there is no PIN; or, with protection off, for two minutes after it was given."""
        if self.status.hides_screens:
            return None
        if not self.workspace.has_pin:
            return Access(self.workspace)
        return None if self.status.is_on else self._machine.pin_memory.remembered

    def access_of_unlock(self) -> Access | None:
        """For the offers that follow an unlock, for a minute."""
        return self._machine.pin_memory.of_unlock

    def is_fresh(self, access: Access | None) -> bool:
        """Whether it stands for a PIN given in the last minute, with no cover or lock since."""
        has_no_pin = not (self.stored.has_pin or self.status.hides_screens)
        return has_no_pin or self._machine.pin_memory.vouches_for(access)

    def _require_fresh(self, access: Access | None) -> None:
        if not self.is_fresh(access):
            raise Refused(_PIN_NEEDED)

    def unlock_by_login(self) -> None:
        """Locks the system, so that its login can stand in for a PIN or password that cannot be given."""
        with self._machine.changing():
            self._machine.ask_system_lock(records=False)

    @property
    def has_system_lock(self) -> bool:
        """Blocks."""
        return any(answers(locker) for locker in self._devices.lockers())

    def test_system_lock(self, access: Access) -> bool:
        """Locks the system once. AVA uses its lock from then on if this is confirmed. Blocks."""
        is_confirmed = self._devices.lock_system() is not None
        access.change_settings(os_lock=is_confirmed, lock_chosen=True)
        self.refresh()
        return is_confirmed

    # Protecting.

    def start(self, access: Access) -> None:
        """Blocks."""
        stored = self.refresh()
        if not stored.has_pin:
            raise Refused("Protection needs a PIN to unlock with; set one first.")
        if not stored.owner:
            raise Refused("Choose whose voice to protect first.")
        access.change_settings(protecting=True, owner=stored.owner.id)
        with self._machine.changing() as facts:
            facts.is_stopped = False
            facts.farewell = ProtectionStatus()
        self.refresh()

    def stop(self, access: Access) -> None:
        """It stops even if that cannot be saved, and then raises. Blocks."""
        with self._machine.changing() as facts:
            self._require_fresh(access)
            facts.is_stopped = True
            facts.farewell = ProtectionStatus()
        access.change_settings(protecting=False)
        self.refresh()
        with self._machine.changing() as facts:
            facts.is_stopped = False

    @property
    def may_pause_for_call(self) -> bool:
        """Without the PIN: the owner's own voice was the last one heard, a moment ago. Never under Strict."""
        is_near = self._machine.facts.hearing.owner_is_near
        is_offered = self.status.is_muted or bool(self.status.playback_problem)
        return is_offered and self.stored.settings.preset != "strict" and bool(is_near and not is_near.has_passed)

    def pause(self, access: Access | None, seconds: float, kind: PauseKind = PauseKind.TIMED) -> None:
        with self._machine.changing() as facts:
            if kind is PauseKind.TIMED or seconds > CALL_PAUSE_S or not self.may_pause_for_call:
                self._require_fresh(access)
            facts.pause = Pause(kind, self._clock.deadline(seconds))

    def resume(self) -> None:
        with self._machine.changing() as facts:
            facts.pause = None
            if facts.fault:
                facts.fault = replace(facts.fault, retry=self._clock.deadline(0))

    def hold(self, access: Access | None) -> None:
        """While other people are meant to speak: in the wizard, in a session and on stage. `release` ends it."""
        with self._machine.changing() as facts:
            if facts.is_on and access is None:
                raise Refused(_PIN_NEEDED)
            facts.holds += 1
            facts.rehearsal = None

    def release(self) -> None:
        with self._machine.changing() as facts:
            facts.holds = max(0, facts.holds - 1)

    def that_was_me(self, access: Access) -> None:
        """Teaches the owner's profile the speech that caused the last cover or lock. Blocks."""
        with self._machine.changing() as facts:
            self._require_fresh(access)
            doubt, facts.doubt = facts.doubt, None
        if doubt is None:
            raise Refused("AVA no longer holds that speech.")
        learning.that_was_me(access, doubt.owner, doubt.speech, doubt.microphone)
        self.refresh()

    # Judging without protecting.

    def rehearse(self, source: Source, owner: Profile, *, hides_screens: bool = False) -> None:
        """Judges a source while protection is off. Its cover and lock hide the screens only if there is a PIN."""
        with self._machine.changing() as facts:
            if not (facts.is_on or facts.lock or facts.is_covered):
                facts.rehearsal = Rehearsal(source, owner, hides_screens and self.workspace.has_pin)
                facts.farewell = ProtectionStatus()

    def end_rehearsal(self) -> None:
        with self._machine.changing() as facts:
            if not facts.is_covered:
                facts.rehearsal = None
                facts.farewell = ProtectionStatus()
