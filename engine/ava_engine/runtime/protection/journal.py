"""Writes down what protection does: the lock that must outlast a restart, the history, and the strip of the day."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ava_engine.errors import AvaError
from ava_engine.runtime.protection.devices import Devices
from ava_engine.runtime.protection.status import ProtectionState, ProtectionStatus, SystemLockState
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.history import LockEvent, Span, load_spans, record_lock, save_spans

_log = logging.getLogger(__name__)
_KEPT_S = 48 * 3600
_KEPT_SPANS = 2000
_SAVE_EVERY_S = 300
_SLEPT_AFTER_S = 30
_KINDS = {
    ProtectionState.LISTENING: "protecting",
    ProtectionState.OWNER: "protecting",
    ProtectionState.SUSPECT: "protecting",
    ProtectionState.COVERED: "covered",
    ProtectionState.LOCKED: "locked",
    ProtectionState.PAUSED: "paused",
    ProtectionState.DEAF: "deaf",
    ProtectionState.FAULT: "deaf",
}
_ACTIONS = {
    SystemLockState.UNUSED: "Curtain",
    SystemLockState.CONFIRMED: "System lock",
    SystemLockState.UNCONFIRMED: "Curtain; the system lock was not confirmed",
}


class Journal:
    """No call blocks, and none fails: a full disk must not stand in the way of a lock or an unlock."""

    def __init__(self, workspace: Workspace, devices: Devices) -> None:
        self.spans: list[Span] = []
        """Oldest first."""
        self._workspace = workspace
        self._devices = devices
        self._is_span_open = False
        self._next_save = devices.clock.deadline(0)

    def _write(self, task: Callable[[], object]) -> None:
        def attempt() -> None:
            with suppress(AvaError, OSError):
                task()

        self._devices.on_disk_queue(attempt)

    def earlier_spans(self) -> list[Span]:
        try:
            return list(load_spans(self._workspace.open()))
        except AvaError:
            return []

    def note_locked(self, *, is_locked: bool) -> None:
        self._write(lambda: self._workspace.note_lock(is_locked=is_locked))

    def record_lock(self, reason: str, system: SystemLockState) -> None:
        _log.info("Locked: %s", _ACTIONS[system])
        event = LockEvent(self._devices.clock.wall_s(), reason, _ACTIONS[system])
        if self._workspace.is_open:
            self._write(lambda: record_lock(self._workspace.open(), event))

    def follow(self, status: ProtectionStatus) -> None:
        now = self._devices.clock.wall_s()
        kind = _KINDS.get(status.state) if status.is_on else None
        if self._is_span_open:
            last = self.spans[-1]
            is_unbroken = 0 <= now - last.end < _SLEPT_AFTER_S
            if is_unbroken:
                self.spans[-1] = replace(last, end=now)
            if not is_unbroken or last.kind != kind:
                self._is_span_open = False
            if self._next_save.has_passed or not (self._is_span_open or kind):
                self.save()
        if kind and not self._is_span_open:
            self.spans.append(Span(kind, start=now, end=now, reason=status.reason))
            self._is_span_open = True
            if kind in ("covered", "locked"):
                self.save()

    def save(self) -> None:
        self._next_save = self._devices.clock.deadline(_SAVE_EVERY_S)
        if self.spans:
            newest_s = self.spans[-1].end
            self.spans = [span for span in self.spans[-_KEPT_SPANS:] if abs(newest_s - span.end) < _KEPT_S]
            spans = tuple(self.spans)
            self._write(lambda: save_spans(self._workspace.open(), spans))
