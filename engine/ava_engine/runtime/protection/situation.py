"""The facts that protection acts on, and what follows from them: whom to listen for, and what to show."""

import math
from dataclasses import dataclass, field, replace

from ava_engine.devices.sources import Microphone, Source
from ava_engine.pipeline import Decision
from ava_engine.policy import DEAF_COUNTDOWN_S
from ava_engine.runtime.protection.clock import Deadline
from ava_engine.runtime.protection.session import Armed
from ava_engine.runtime.protection.status import PauseKind, ProtectionState, ProtectionStatus, SystemLockState
from ava_engine.runtime.protection.stored import Stored
from ava_engine.store.profiles import Profile
from ava_engine.values import Floats, State

STALL_SHOWS_AFTER_S = 3
STALLED = "AVA has stopped judging what it hears."
_PAUSE_REASONS = {
    PauseKind.TIMED: "For a set time.",
    PauseKind.CALL: "For a call.",
    PauseKind.MUTE: "For as long as the microphone is muted.",
    PauseKind.HOLD: "For a recording, a check-in or the stage.",
}


@dataclass(eq=False)
class Lock:
    reason: str
    system: SystemLockState = SystemLockState.UNUSED
    fault: str = ""
    """The failure that caused it, if one did."""


@dataclass(frozen=True)
class Pause:
    kind: PauseKind
    ends: Deadline


@dataclass(frozen=True)
class Fault:
    reason: str
    basis: object
    retry: Deadline


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """A source that is judged while protection is off. It never reaches the system's lock."""

    source: Source
    owner: Profile
    hides_screens: bool


@dataclass(frozen=True)
class Doubt:
    """The speech that raised a cover or a lock, as embeddings."""

    owner: Profile
    speech: Floats
    microphone: str


@dataclass
class Hearing:
    """What the present listener has reported."""

    armed: Armed | None = None
    decision: Decision | None = None
    speaker: str = ""
    owner_is_near: Deadline | None = None
    """Runs from the owner's last recognised word, until anything is doubted."""
    stalled_s: float = 0.0
    playback_problem: str = ""

    @property
    def state(self) -> State | None:
        return self.decision.status.state if self.decision else None


@dataclass
class Situation:
    stored: Stored
    is_sealed: bool
    """There is a store, and it is not open yet."""
    is_stopped: bool = False
    """The PIN has stopped protection, but that could not be saved."""
    lock: Lock | None = None
    holds: int = 0
    pause: Pause | None = None
    is_asleep: bool = False
    fault: Fault | None = None
    rehearsal: Rehearsal | None = None
    farewell: ProtectionStatus = field(default_factory=ProtectionStatus)
    """How the last rehearsal ended."""
    hearing: Hearing = field(default_factory=Hearing)
    doubt: Doubt | None = None
    is_check_in_due: bool = False

    @property
    def is_on(self) -> bool:
        return self.stored.settings.protecting and self.stored.is_open and not self.is_stopped

    @property
    def is_covered(self) -> bool:
        is_real = self.rehearsal is None or self.rehearsal.hides_screens
        return is_real and self.hearing.state is State.COVERED

    def plan(self) -> object:
        """What should be listened to: None for nothing, and otherwise a value that changes when that does."""
        if self.lock or self.holds:
            return None
        if not self.is_on:
            return self.rehearsal
        if self.pause:
            return PauseKind.MUTE if self.pause.kind is PauseKind.MUTE else None
        if self.is_asleep or (self.fault and not self.fault.retry.has_passed and self.fault.basis == self.stored.basis):
            return None
        return self.stored.basis, self.stored.obstacle

    def describe(self) -> ProtectionStatus:
        status = ProtectionStatus(is_on=self.is_on, can_learn=self.doubt is not None)
        if self.lock:
            return replace(
                status,
                state=ProtectionState.LOCKED,
                reason=self.lock.reason,
                hides_screens=True,
                system_lock=self.lock.system,
                is_muted=self.lock.reason == Microphone.MUTED,
            )
        if self.is_sealed:
            return replace(status, state=ProtectionState.SEALED)
        if not self.is_on:
            return self._describe_hearing(replace(status, is_playing=True)) if self.rehearsal else self.farewell
        status = replace(status, is_check_in_due=self.is_check_in_due)
        if self.holds or self.pause:
            pause = None if self.holds else self.pause
            kind = pause.kind if pause else PauseKind.HOLD
            left_s = math.ceil(pause.ends.left_s) if pause else None
            return replace(status, state=ProtectionState.PAUSED, pause=kind, reason=_PAUSE_REASONS[kind], left_s=left_s)
        if self.is_asleep:
            return replace(status, state=ProtectionState.ASLEEP)
        if self.fault:
            return replace(status, state=ProtectionState.FAULT, reason=self.fault.reason)
        return self._describe_hearing(status)

    def _describe_hearing(self, status: ProtectionStatus) -> ProtectionStatus:
        hearing = self.hearing
        if hearing.armed:
            status = replace(status, microphone=hearing.armed.microphone, is_checked_in=hearing.armed.checked_in)
        if hearing.decision is None:
            return replace(status, state=ProtectionState.STARTING)
        found = hearing.decision.status
        if hearing.stalled_s > STALL_SHOWS_AFTER_S and found.state is not State.COVERED:
            return replace(status, state=ProtectionState.DEAF, reason=STALLED)
        left_s = None
        if found.state is State.COVERED:
            left_s = math.ceil(found.cover_left_s - 1e-6)
        elif found.state is State.DEAF and found.deaf_s > 0:
            left_s = math.ceil(DEAF_COUNTDOWN_S - found.deaf_s)
        return replace(
            status,
            state=ProtectionState(found.state),
            reason=found.reason,
            left_s=left_s,
            speaker=hearing.speaker if found.state is State.OWNER else "",
            guest_left_s=None if found.guest_left_s is None else math.ceil(found.guest_left_s),
            is_muted=found.state is State.DEAF and found.reason == Microphone.MUTED,
            playback_problem=hearing.playback_problem,
            hides_screens=self.is_covered,
        )
