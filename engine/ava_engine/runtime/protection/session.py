"""A live session that locks."""

import logging
import math
import time
from contextlib import closing, suppress
from dataclasses import dataclass

from ava_engine.devices.screen_lock import Locker, lock_screen
from ava_engine.devices.sources import Source
from ava_engine.errors import AvaError, Refused
from ava_engine.pipeline import Decision, Event, Pipeline
from ava_engine.runtime.live import LiveSession, explain
from ava_engine.runtime.people.voices import guard_pipeline
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.store.history import record_lock
from ava_engine.store.profiles import CHECK_IN_LASTS_S, Profile
from ava_engine.store.settings import update_settings
from ava_engine.values import AudioBlock, Gap, State

_log = logging.getLogger(__name__)
_UNLOCK_POLL_S = 0.5


@dataclass(frozen=True)
class Armed:
    checked_in: bool
    microphone: str


@dataclass(frozen=True)
class Locking:
    reason: str
    asking_os: bool


@dataclass(frozen=True)
class OsLockOutcome:
    confirmed: bool


@dataclass(frozen=True)
class Unlocked:
    """The owner has logged in to the OS again, which proves as much as the PIN."""

    access: Access


class OwnerPipeline:
    """The owner's pipeline. It is built again when a check-in lapses: by time, or with the microphone."""

    def __init__(self, workspace: Workspace, owner: Profile, source: Source) -> None:
        self._workspace, self._owner, self._source = workspace, owner, source
        self._pipeline: Pipeline | None = None
        self._microphone, self._lapses_at = "", math.inf

    def push(self, item: AudioBlock | Gap) -> list[Event | Armed]:
        if self._pipeline and self._microphone == self._source.name and time.time() < self._lapses_at:
            return [*self._pipeline.push(item)]
        self._microphone = self._source.name
        self._pipeline = guard_pipeline(self._workspace, self._owner, self._microphone)
        today = self._workspace.profiles.check_in(self._workspace.profiles.reread(self._owner), self._microphone)
        self._lapses_at = today.at + CHECK_IN_LASTS_S if today else math.inf
        armed = Armed(self._pipeline.is_checked_in, self._microphone)
        return [armed, *self._pipeline.push(item)]


class Protection(LiveSession):
    def __init__(self, workspace: Workspace, owner: Profile, source: Source, lockers: list[Locker]) -> None:
        """With no `lockers`, the app's curtain is the only lock."""
        if not workspace.has_pin:
            raise Refused("Protection needs a PIN to unlock with; set one first.")
        super().__init__(source, OwnerPipeline(workspace, owner, source))
        self._workspace, self._lockers = workspace, lockers

    def _until_locked(self) -> str | None:
        try:
            with closing(self._listen()) as events:
                for event in events:
                    if isinstance(event, Decision) and event.status.state is State.LOCKED:
                        return event.status.reason
        except Exception as error:  # Protection that has failed must not leave the device open.
            return f"AVA could not go on listening. {explain(error)}"
        return None

    def _work(self) -> None:
        if (reason := self._until_locked()) is None:
            return
        self._events.append(Locking(reason, bool(self._lockers)))
        with suppress(AvaError):  # A full disk must not stand in the way of the lock.
            update_settings(self._workspace.home, locked=True)
        locker = lock_screen(self._lockers)
        if self._lockers:
            self._events.append(OsLockOutcome(locker is not None))
        action = (
            "System lock" if locker else "Curtain; the system lock was not confirmed" if self._lockers else "Curtain"
        )
        _log.info("Locked: %s", action)
        with suppress(AvaError):
            record_lock(self._workspace.open(), reason, action)
        while locker and not self._stop.wait(_UNLOCK_POLL_S):
            if not locker.is_locked():
                self._events.append(Unlocked(Access(self._workspace)))
                return
