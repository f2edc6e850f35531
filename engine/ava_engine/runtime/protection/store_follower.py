"""Keeps the state machine up to date with the store, whichever process changes it."""

import threading
from contextlib import suppress

from ava_engine.errors import AvaError
from ava_engine.runtime.protection.check_in_schedule import CheckInSchedule
from ava_engine.runtime.protection.devices import Devices
from ava_engine.runtime.protection.events import Events, Notice, StoreChanged
from ava_engine.runtime.protection.machine import Machine
from ava_engine.runtime.protection.stored import Stamps, Stored, read_store, store_stamps
from ava_engine.runtime.workspace import Workspace

_LOOK_EVERY_S = 1


class StoreFollower:
    def __init__(self, workspace: Workspace, machine: Machine, events: Events, devices: Devices) -> None:
        self._workspace = workspace
        self._machine = machine
        self._events = events
        self._devices = devices
        self.check_in = CheckInSchedule(workspace, machine, events, devices.clock)
        self._reading = threading.Lock()
        """So that an earlier reading cannot finish later, and undo a change."""
        self._stamps: Stamps | None = None
        self._is_looking = False
        self._next_look = devices.clock.deadline(0)

    def refresh(self) -> Stored:
        """Blocks."""
        machine = self._machine
        with self._reading:
            stamps = store_stamps(self._workspace)
            stored = read_store(self._workspace)
            self._stamps = stamps
            journal = machine.journal if stored.is_open and not machine.facts.stored.is_open else None
            earlier_spans = journal.earlier_spans() if journal else []
            with machine.changing() as facts:
                facts.is_check_in_due &= stored.basis == facts.stored.basis
                facts.stored = stored
                self._events.post(StoreChanged(stored))
                if journal and not machine.is_closed:
                    facts.is_sealed = False
                    journal.spans[:0] = earlier_spans
                    machine.restore_lock()
            restored = self._workspace.open().restored if stored.is_open else []
            while restored:
                self._events.post(Notice(f"{restored.pop(0)} was changed without the PIN, so AVA has put it back."))
        return stored

    def tick(self) -> None:
        if self._workspace.is_open and self._next_look.has_passed and not self._is_looking:
            self._is_looking = True
            self._devices.on_disk_queue(self._look)

    def _look(self) -> None:
        try:
            with suppress(AvaError, OSError):  # What was last read stays in force, and the next look tries again.
                if store_stamps(self._workspace) != self._stamps:
                    self.refresh()
                self.check_in.look()
        finally:
            self._next_look = self._devices.clock.deadline(_LOOK_EVERY_S)
            self._is_looking = False
