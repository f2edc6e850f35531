"""The lock policy: a pure state machine that accumulates clipped evidence (CUSUM), one step every 100 ms."""

from dataclasses import dataclass, replace

from ava_engine.values import STEP_S, State

DEAF_COUNTDOWN_S = 10.0
COVER_COUNTDOWN_S = 10.0
SOMEONE_ELSE = "Someone else was speaking."
_CLIP_NATS = 7.0
_HALF_LIFE_S = 15.0
"""Evidence fades this fast in silence: slowly enough to catch a stranger who speaks in short bursts."""
_RECOGNISED_FOR_S = 1.5
_FULL_WEIGHT_AFTER_S = 0.8
"""A bark or a cough that passes for speech does so only briefly, so the start of an utterance counts for less."""
_RECOGNISED_AT = 2.2
"""The evidence for the owner, in nats times seconds, that lifts a cover."""


@dataclass(frozen=True)
class Policy:
    threshold_offset: float
    """Moves the threshold, which otherwise follows the owner's own scores."""
    hide_at: float
    """The evidence of a stranger, in nats times seconds, that covers or locks."""
    covers: bool = True
    """Otherwise it locks at once, and so has no guests."""
    blank_input_locks: bool = False
    judges_every_voice: bool = False
    """However far from the microphone."""
    silence_limit_s: float | None = None
    """Treat silence for this long as an impostor (section 1 of the paper)."""


PRESETS = {
    "strict": Policy(threshold_offset=0.0, hide_at=6.5, covers=False, blank_input_locks=True, judges_every_voice=True),
    "balanced": Policy(threshold_offset=0.0, hide_at=6.5),
    "relaxed": Policy(threshold_offset=-0.7, hide_at=9.0),
}


@dataclass(frozen=True)
class Status:
    state: State = State.LISTENING
    suspicion: float = 0.0
    """The evidence of a stranger so far, as a share of what hides the screen."""
    silent_s: float = 0.0
    deaf_s: float = 0.0
    """How long the countdown has run."""
    reason: str = ""
    """Why the state is covered, locked or deaf."""
    cover_left_s: float = 0.0
    guest_left_s: float | None = None
    """How much longer guests may speak without the owner; None without guests."""
    speech_s: float = 0.0
    """Grows with speech and shrinks with silence, up to `_FULL_WEIGHT_AFTER_S`."""
    recognition: float = 0.0
    """The evidence of the owner so far, as a share of what lifts a cover. At 1 the owner has had a word."""


@dataclass(frozen=True)
class Margins:
    """One window's evidence, in nats."""

    allowed: float
    """That the voice is the owner's, a trusted one or a guest's."""
    owner: float
    """That it is the owner's or a trusted one, and not any other that has been heard."""
    is_recognised: bool
    """Whether this window alone is good enough to say so."""


def _clipped(nats: float) -> float:
    return min(max(nats, -_CLIP_NATS), _CLIP_NATS)


def _open_state(status: Status, *, is_recognised: bool) -> State:
    # The warning clears well below where it starts, so that it does not flicker.
    if status.suspicion >= (0.25 if status.state is State.SUSPECT else 0.5):
        return State.SUSPECT
    still_recognised = status.state is State.OWNER and status.silent_s < _RECOGNISED_FOR_S and status.suspicion < 0.1
    return State.OWNER if is_recognised or still_recognised else State.LISTENING


def _open(status: Status, *, is_recognised: bool) -> Status:
    # The countdown winds back only as fast as it ran, or a microphone that keeps cutting out would never lock.
    deaf_s = max(0.0, status.deaf_s - STEP_S)
    state = _open_state(status, is_recognised=is_recognised)
    is_unchanged = state is status.state and not status.deaf_s and not status.reason
    return status if is_unchanged else replace(status, state=state, deaf_s=deaf_s, reason="")


def _locked(reason: str, suspicion: float = 1.0) -> Status:
    return Status(State.LOCKED, suspicion, reason=reason)


def _counted_down(status: Status) -> Status:
    left_s = round(status.cover_left_s - STEP_S, 3)
    return replace(status, cover_left_s=left_s) if left_s > 0 else _locked(SOMEONE_ELSE)


def after_speech(policy: Policy, status: Status, margins: Margins, weight: float = 1.0) -> Status:
    if status.state is State.LOCKED:
        return status
    speech_s = min(status.speech_s + STEP_S, _FULL_WEIGHT_AFTER_S)
    seconds = STEP_S * weight * speech_s / _FULL_WEIGHT_AFTER_S
    earlier = status.recognition if status.recognition < 1 else 0.0
    recognition = max(0.0, earlier + _clipped(margins.owner) * seconds / _RECOGNISED_AT)
    if status.state is State.COVERED:
        status = replace(status, silent_s=0.0, speech_s=speech_s, recognition=recognition)
        if recognition < 1:
            return _counted_down(status)
        return replace(status, state=State.OWNER, suspicion=0.0, reason="", cover_left_s=0.0)
    suspicion = max(0.0, status.suspicion - _clipped(margins.allowed) * seconds / policy.hide_at)
    status = replace(status, silent_s=0.0, speech_s=speech_s, recognition=recognition, suspicion=suspicion)
    if suspicion < 1:
        return _open(status, is_recognised=margins.is_recognised)
    if not policy.covers:
        return _locked(SOMEONE_ELSE)
    covered = replace(status, state=State.COVERED, suspicion=1.0, reason=SOMEONE_ELSE)
    return replace(covered, cover_left_s=COVER_COUNTDOWN_S, recognition=0.0)


def after_silence(policy: Policy, status: Status) -> Status:
    """A window without speech, or with none that counts."""
    if status.state is State.LOCKED:
        return status
    status = replace(status, silent_s=status.silent_s + STEP_S, speech_s=max(0.0, status.speech_s - STEP_S))
    if status.state is State.COVERED:
        return _counted_down(status)
    suspicion = status.suspicion * 0.5 ** (STEP_S / _HALF_LIFE_S)
    if policy.silence_limit_s is not None and status.silent_s >= policy.silence_limit_s:
        return _locked(f"Nobody spoke for {policy.silence_limit_s:.0f} seconds.", suspicion)
    return _open(replace(status, suspicion=suspicion), is_recognised=False)


def after_fault(status: Status, seconds: float, reason: str) -> Status:
    """Time in which AVA could not hear. It runs the countdown, and turns a cover into a lock."""
    if status.state is State.LOCKED:
        return status
    if status.state is State.COVERED:
        return _locked(status.reason)
    deaf_s = status.deaf_s + seconds
    state = State.LOCKED if deaf_s >= DEAF_COUNTDOWN_S else State.DEAF
    return replace(status, state=state, deaf_s=deaf_s, reason=reason)


def after_blank(policy: Policy, status: Status) -> Status:
    """A window of exact zeros: a muted microphone, or a headset that gates its silence."""
    reason = "The microphone gives no signal at all. It may be muted, or AVA may not be allowed to use it."
    if policy.blank_input_locks:
        return after_fault(status, STEP_S, reason)
    quiet = after_silence(policy, status)
    if quiet.state in (State.LOCKED, State.COVERED):
        return quiet
    return replace(quiet, state=State.DEAF, deaf_s=0.0, reason=reason)
