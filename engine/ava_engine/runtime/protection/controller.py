"""The one controller of protection. The app and the command line give it commands, and draw its status."""

from dataclasses import replace

from ava_engine.devices.screen_lock import answers
from ava_engine.devices.sources import Source
from ava_engine.errors import Refused
from ava_engine.runtime.people import learning
from ava_engine.runtime.protection.beacon import Beacon
from ava_engine.runtime.protection.devices import Devices
from ava_engine.runtime.protection.events import Events
from ava_engine.runtime.protection.journal import Journal
from ava_engine.runtime.protection.machine import Machine
from ava_engine.runtime.protection.situation import Pause, Rehearsal
from ava_engine.runtime.protection.status import PauseKind, ProtectionStatus
from ava_engine.runtime.protection.store_follower import StoreFollower
from ava_engine.runtime.protection.stored import Stored
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.store.history import Span
from ava_engine.store.profiles import Profile

CALL_PAUSE_S = 3600
"""The longest pause for a call or a mute."""
UNLOCK_PAUSE_S = 1800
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
        self._store = StoreFollower(workspace, self._machine, self.events, self._devices)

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
            self._machine.restore_lock()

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
        return self._store.refresh()

    def tick(self) -> None:
        machine = self._machine
        if machine.is_closed:
            return
        machine.tick()
        if self._beacon:
            self._beacon.follow(self.status)
            self._store.tick()
        self.events.deliver(is_listening=machine.listener is not None)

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

    def hold_for_check_in(self, access: Access) -> None:
        """An owner who sounds different today must not be covered in mid-sentence, nor asked again after skipping."""
        self._store.check_in.note_offer(self.status.microphone, with_pin=True)
        self.hold(access)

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
