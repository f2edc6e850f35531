"""Protection's state machine: it keeps the listener, the cover and the lock in step with the facts.

Every change of a fact is made under one mutex and followed by `settle`. Nothing here blocks, so the listener's thread
can lock the device while the front end hangs. `Controller` adds the commands.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ava_engine.pipeline import Decision
from ava_engine.runtime.live import Ended
from ava_engine.runtime.protection.devices import Devices
from ava_engine.runtime.protection.events import Events, StatusChanged
from ava_engine.runtime.protection.journal import Journal
from ava_engine.runtime.protection.listener import Judged, Listener, Report, Unmuted
from ava_engine.runtime.protection.proofs import PinMemory
from ava_engine.runtime.protection.resting import RestPoller
from ava_engine.runtime.protection.session import Armed, OwnerPipeline
from ava_engine.runtime.protection.situation import STALLED, Doubt, Fault, Hearing, Lock, Situation
from ava_engine.runtime.protection.status import PauseKind, ProtectionState, ProtectionStatus, SystemLockState
from ava_engine.runtime.protection.stored import Stored
from ava_engine.runtime.protection.system_lock import SystemLock
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.values import Floats, State

OWNER_IS_NEAR_S = 60
_RETRY_S = 30
_STALL_LOCKS_AFTER_S = 60
"""Long enough for a profile to be retrained after a change of models."""
_LONGEST_TICK_S = 1.0
"""A longer time between two ticks was spent asleep, or stopped along with the listener."""


class Machine:
    def __init__(self, workspace: Workspace, devices: Devices, events: Events) -> None:
        self.facts = Situation(Stored(workspace.settings), is_sealed=False)
        self.status = ProtectionStatus()
        self.listener: Listener | None = None
        self.pin_memory = PinMemory(devices.clock)
        self.journal: Journal | None = None
        self.is_displayed = True
        self.is_closed = False
        self._has_unlocked = False
        self._workspace = workspace
        self._devices = devices
        self._events = events
        self._mutex = threading.RLock()
        self._plan: object = None
        self._system_lock: SystemLock | None = None
        self._rest_poller = RestPoller(devices, self._rest)
        self._known_fault = ""
        self._is_noted_locked = False
        self._ticked_s = devices.clock.steady_s()

    @contextmanager
    def changing(self) -> Iterator[Situation]:
        with self._mutex:
            yield self.facts
            if not self.is_closed:
                self._settle()

    def _settle(self) -> None:
        facts = self.facts
        if not facts.is_on:
            facts.pause = None
            facts.fault = None
            facts.is_asleep = False
        elif facts.rehearsal:
            facts.rehearsal = None
        if facts.pause and facts.pause.ends.has_passed:
            facts.pause = None
        while facts.plan() != self._plan:  # Starting to listen can fail, and that changes the plan.
            self._follow_plan()
        was_just_unlocked = self.pin_memory.of_unlock is not None
        if not (facts.lock or facts.is_covered or was_just_unlocked):
            facts.doubt = None
        status = facts.describe()
        if was_just_unlocked:
            status = replace(status, was_just_unlocked=True)
        if self.journal:
            self.journal.follow(status)
            if status.hides_screens != self._is_noted_locked:
                self._is_noted_locked = status.hides_screens
                self.journal.note_locked(is_locked=status.hides_screens)
        if status != self.status:
            self.status = status
            self._events.post(StatusChanged(status))

    def _follow_plan(self) -> None:
        facts = self.facts
        if facts.is_covered and not facts.lock:  # A new pipeline would know nothing of the cover.
            self.lock(self.status.reason)
        self.stop_listening()
        self._plan = facts.plan()
        if self._plan is None:
            return
        if facts.rehearsal:
            source = facts.rehearsal.source
            owner = facts.rehearsal.owner
        elif facts.stored.owner and not facts.stored.obstacle:
            source = self._devices.open_microphone(facts.stored.settings)
            owner = facts.stored.owner
        else:
            self._fail(facts.stored.obstacle)
            return
        source.is_displayed = self.is_displayed
        pipeline = None if self._plan is PauseKind.MUTE else OwnerPipeline(self._workspace, owner, source)
        self.listener = Listener(source, pipeline, self._receive)
        self._devices.listen(self.listener)

    def stop_listening(self) -> None:
        if self.listener:
            self.listener.stopped.set()
        self.listener = None
        self._plan = None
        self.facts.hearing = Hearing()

    def _receive(self, listener: Listener, report: Report) -> None:
        with self.changing() as facts:
            if listener is not self.listener:
                return
            match report:
                case Judged() if not listener.must_reset:
                    self._judge(report)
                    facts.hearing.playback_problem = listener.source.playback_problem
                case Unmuted():
                    facts.pause = None
                case Ended():
                    self._end(report.error)

    def _judge(self, judged: Judged) -> None:
        facts = self.facts
        for place, event in enumerate(judged.events):
            if isinstance(event, Armed):
                facts.hearing.armed = event
                if facts.is_covered:
                    self.lock(self.status.reason)
            elif isinstance(event, Decision):
                self._decide(event, judged.doubted_speech)
            if facts.lock or facts.hearing.state is State.LOCKED:
                self._events.post_for_display(judged.events[: place + 1])
                return
        self._events.post_for_display(judged.events)

    def _decide(self, decision: Decision, doubted_speech: Floats | None) -> None:
        facts = self.facts
        hearing = facts.hearing
        state = decision.status.state
        owner = facts.rehearsal.owner if facts.rehearsal else facts.stored.owner
        is_new = state is not hearing.state
        was_covered = hearing.state is State.COVERED
        hearing.decision = decision
        hearing.stalled_s = 0.0
        facts.fault = None
        if state is State.OWNER and decision.speaker and not decision.is_guest:
            self._known_fault = ""  # It is mended, so its return would be news.
            hearing.speaker = decision.speaker
            if owner and decision.speaker == owner.name:
                hearing.owner_is_near = self._devices.clock.deadline(OWNER_IS_NEAR_S)
        elif state in (State.SUSPECT, State.COVERED) or decision.is_guest:
            hearing.owner_is_near = None
        if is_new and state in (State.COVERED, State.LOCKED):
            self.pin_memory.forget()
            # A lock for silence or a fault doubts no speech, whatever raised an earlier cover.
            is_about_speech = state is State.COVERED or was_covered or decision.llr is not None
            facts.doubt = None
            if is_about_speech and doubted_speech is not None and owner and hearing.armed and not facts.rehearsal:
                facts.doubt = Doubt(owner, doubted_speech, hearing.armed.microphone)
        if state is State.LOCKED and facts.rehearsal and not facts.rehearsal.hides_screens:
            self._end_rehearsal(ProtectionState.LOCKED, decision.status.reason)
        elif state is State.LOCKED:
            self.lock(decision.status.reason)

    def _end(self, error: str) -> None:
        facts = self.facts
        if facts.is_covered:
            self.lock(self.status.reason)
        elif facts.rehearsal:
            self._end_rehearsal(ProtectionState.FAULT if error else ProtectionState.OFF, error)
        else:
            self._fail(error or "The microphone's stream ended.")

    def _end_rehearsal(self, state: ProtectionState, reason: str) -> None:
        self.facts.rehearsal = None
        self.facts.farewell = ProtectionStatus(state, reason=reason or "The recording has ended.")

    def _fail(self, reason: str) -> None:
        """Protection that has failed must not leave the device open. It locks once, and not again after the PIN."""
        facts = self.facts
        is_known = facts.fault or self.pin_memory.fresh or reason == self._known_fault
        facts.pause = None
        self.stop_listening()
        if is_known:
            self._known_fault = reason
            facts.fault = Fault(reason, facts.stored.basis, self._devices.clock.deadline(_RETRY_S))
        else:
            self.lock(f"AVA could not go on listening. {reason}", fault=reason)

    def lock(self, reason: str, *, fault: str = "", is_new: bool = True) -> None:
        facts = self.facts
        lock = Lock(reason, fault=fault)
        settings = facts.stored.settings
        uses_system = settings.tries_system_lock and settings.protecting and not facts.rehearsal
        facts.lock = lock
        facts.pause = None
        facts.rehearsal = None
        self.pin_memory.forget()
        if uses_system:
            self.ask_system_lock(records=is_new)
        elif is_new and self.journal:
            self.journal.record_lock(reason, SystemLockState.UNUSED)

    def restore_lock(self) -> None:
        """At the start, and again once the store is open and its sealed settings can be read."""
        if self.facts.stored.settings.locked and self._workspace.exists and self.journal and not self.facts.lock:
            if self._has_unlocked:
                self.journal.note_locked(is_locked=False)
            else:
                self.lock("AVA was locked when it last ran.", is_new=False)

    def ask_system_lock(self, *, records: bool) -> None:
        lock = self.facts.lock
        if lock is None or lock.system in (SystemLockState.ASKING, SystemLockState.CONFIRMED):
            return
        # Where the system's lock was never confirmed, its absence is no news.
        failure = SystemLockState.UNUSED
        if self.facts.stored.settings.os_lock or not self.facts.stored.settings.tries_system_lock:
            failure = SystemLockState.UNCONFIRMED

        def changed(state: SystemLockState) -> None:
            with self.changing():
                is_answer = lock.system is SystemLockState.ASKING
                lock.system = failure if is_answer and state is SystemLockState.UNCONFIRMED else state
                if is_answer and records and self.journal and not self.is_closed:
                    self.journal.record_lock(lock.reason, lock.system)

        def logged_in() -> None:
            with self.changing() as facts:
                if facts.lock is lock:
                    self.admit(Access(self._workspace))

        lock.system = SystemLockState.ASKING
        self._system_lock = SystemLock(self._devices, changed, logged_in)

    def admit(self, access: Access) -> None:
        """The PIN or the system's login has been given. Nothing else ends a lock."""
        facts = self.facts
        unlocks = facts.lock is not None or facts.is_covered
        if facts.lock:
            self._known_fault = facts.lock.fault
            self._system_lock = None
            self._has_unlocked = True
            facts.lock = None
            facts.is_asleep = False
        elif facts.is_covered and self.listener:
            self.listener.must_reset = True
            facts.hearing.decision = None
        self.pin_memory.note(access, is_protecting=facts.is_on, has_unlocked=unlocks)

    def _rest(self, is_resting: bool) -> None:
        with self.changing() as facts:
            # Turning the display off must not wipe a doubt, nor stop the count towards a lock on silence.
            has_doubt = facts.hearing.state in (State.SUSPECT, State.COVERED)
            facts.is_asleep = is_resting and not (has_doubt or facts.stored.settings.silence_limit_s)

    def tick(self) -> None:
        with self.changing() as facts:
            now_s = self._devices.clock.steady_s()
            passed_s = min(now_s - self._ticked_s, _LONGEST_TICK_S)
            self._ticked_s = now_s
            if self._system_lock and not self.is_closed:
                self._system_lock.tick()
            if facts.is_on and not (facts.lock or self.is_closed):
                self._rest_poller.tick()
            if not self.listener or self._plan is PauseKind.MUTE or not (facts.is_on or facts.is_covered):
                return
            hearing = facts.hearing
            hearing.stalled_s += passed_s
            if facts.is_covered and hearing.stalled_s > (self.status.left_s or 0) + _LONGEST_TICK_S:
                self.lock(self.status.reason)
            elif hearing.stalled_s > _STALL_LOCKS_AFTER_S:
                self._fail(STALLED)
