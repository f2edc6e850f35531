"""When to offer the check-in: once as it falls due, and once more when the PIN has just been given."""

import time

from ava_engine.runtime.people import enrolling
from ava_engine.runtime.protection.clock import Clock
from ava_engine.runtime.protection.events import CheckInDue, Events
from ava_engine.runtime.protection.machine import Machine
from ava_engine.runtime.workspace import Workspace

_ASK_EVERY_S = 60


class CheckInSchedule:
    def __init__(self, workspace: Workspace, machine: Machine, events: Events, clock: Clock) -> None:
        self._workspace = workspace
        self._machine = machine
        self._events = events
        self._clock = clock
        self._next_asking = clock.deadline(0)
        self._asked_about: object = None
        self._offers: set[tuple[str, str, bool]] = set()
        """Each by its day, its microphone, and whether it came with the PIN."""

    def look(self) -> None:
        """Reads the store, so it blocks."""
        stored = self._machine.facts.stored
        status = self._machine.status
        # A headset that gates its silence shows as deaf, with no countdown, and works.
        can_hear = status.is_listening and bool(status.microphone) and status.left_s is None
        if not (stored.owner and can_hear):
            return
        now = self._clock.wall_s()
        question = stored.basis, status.microphone
        if question != self._asked_about or self._next_asking.has_passed:
            is_due = enrolling.is_check_in_due(self._workspace, stored.owner, status.microphone, now)
            self._asked_about = question
            self._next_asking = self._clock.deadline(_ASK_EVERY_S)
            with self._machine.changing() as facts:
                facts.is_check_in_due = is_due and facts.stored.basis == stored.basis
        if self._machine.status.is_check_in_due:
            access = self._machine.pin_memory.fresh
            if (self._today(), status.microphone, access is not None) not in self._offers:
                self.note_offer(status.microphone, with_pin=access is not None)
                self._events.post(CheckInDue(access))

    def note_offer(self, microphone: str, *, with_pin: bool) -> None:
        self._offers |= {(self._today(), microphone, with_pin), (self._today(), microphone, False)}

    def _today(self) -> str:
        return time.strftime("%Y-%m-%d", time.localtime(self._clock.wall_s()))
