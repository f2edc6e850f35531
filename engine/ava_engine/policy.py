"""The lock policy: a pure state machine that accumulates clipped evidence (CUSUM), one step every 100 ms."""

import math
from dataclasses import dataclass, replace

from ava_engine.values import STEP_S, State

DEAF_COUNTDOWN_S = 10.0
COVER_COUNTDOWN_S = 10.0
_CLIP_AGAINST = 5.0
_CLIP_FOR = 4.0
_HALF_LIFE_S = 15.0
"""Evidence fades this fast in silence: slowly enough to catch a stranger who speaks in short bursts."""
_RECOGNISED_FOR_S = 1.5
_USUAL_OVER_S = 4.0
_RISE_SHARE = 0.7
_GREATEST_RISE = 3.5
_GUEST_LLR = 2.0
_FULL_WEIGHT_AFTER_S = 0.8
"""A bark or a cough that passes for speech does so only briefly, so the start of an utterance counts for less."""


@dataclass(frozen=True)
class Limits:
    lowest_threshold: float
    lock_at: float
    """Evidence, in nats times seconds."""
    expected_llr: float = 0.0
    """What the owner is taken to score until they are heard, so that a stranger who speaks first is caught too."""


@dataclass(frozen=True)
class Policy:
    enrolled: Limits
    checked_in: Limits
    blank_input_locks: bool = False
    judges_every_voice: bool = False
    silence_limit_s: float | None = None
    """Treat silence for this long as an impostor (section 1 of the paper)."""


PRESETS = {
    "strict": Policy(Limits(-1.8, 3.0, 2.0), Limits(-2.5, 5.0, 5.0), blank_input_locks=True, judges_every_voice=True),
    "balanced": Policy(Limits(-2.3, 4.0, 2.0), Limits(-3.4, 6.5, 5.0)),
    "relaxed": Policy(Limits(-3.0, 5.5, 2.0), Limits(-4.3, 9.0, 5.0)),
}


@dataclass(frozen=True)
class Status:
    state: State = State.LISTENING
    suspicion: float = 0.0
    """The evidence so far, as a share of what locks."""
    silent_s: float = 0.0
    deaf_s: float = 0.0
    """How long the countdown has run."""
    reason: str = ""
    """Why the state is locked or deaf."""
    cover_left_s: float = 0.0
    guest_left_s: float | None = None
    speech_s: float = 0.0
    """Grows with speech and shrinks with silence, up to `_FULL_WEIGHT_AFTER_S`."""
    surplus_llr: float = 0.0
    """How far above `expected_llr` the owner has lately scored, while there was no evidence against them."""


def threshold_now(limits: Limits, status: Status, *, is_guest: bool = False) -> float:
    """A window with a lower LLR is evidence of a stranger; one with a higher LLR takes evidence away.

    It follows the owner's own scores, within bounds, because a room or microphone that flatters the owner
    flatters everyone. A trusted guest is not held to the owner's scores.
    """
    usual_llr = _GUEST_LLR if is_guest else limits.expected_llr + status.surplus_llr
    return limits.lowest_threshold + min(max(_RISE_SHARE * usual_llr, 0.0), _GREATEST_RISE)


def _state(status: Status, suspicion: float, *, recognised: bool, silent_s: float) -> State:
    # The warning clears well below where it starts, so that it does not flicker.
    if suspicion >= (0.25 if status.state is State.SUSPECT else 0.5):
        return State.SUSPECT
    if recognised or (status.state is State.OWNER and silent_s < _RECOGNISED_FOR_S and suspicion < 0.1):
        return State.OWNER
    return State.LISTENING


def after_window(
    policy: Policy, limits: Limits, status: Status, llr: float | None, *, is_guest: bool = False
) -> Status:
    """`llr` is None for a window without speech."""
    if status.state is State.LOCKED:
        return status
    speech_s = min(max(status.speech_s + (-STEP_S if llr is None else STEP_S), 0.0), _FULL_WEIGHT_AFTER_S)
    threshold, surplus_llr = threshold_now(limits, status, is_guest=is_guest), status.surplus_llr
    if llr is None:
        suspicion, silent_s = status.suspicion * 0.5 ** (STEP_S / _HALF_LIFE_S), status.silent_s + STEP_S
    elif math.isfinite(llr):
        against = min(max(threshold - llr, -_CLIP_FOR), _CLIP_AGAINST) * speech_s / _FULL_WEIGHT_AFTER_S
        suspicion, silent_s = max(0.0, status.suspicion + against * STEP_S / limits.lock_at), 0.0
        if not (suspicion or is_guest):
            surplus_llr += (llr - limits.expected_llr - surplus_llr) * STEP_S / _USUAL_OVER_S
    else:
        return after_fault(status, STEP_S, "The scorer gave a result that is not a number.")
    if suspicion >= 1:
        return Status(State.LOCKED, 1.0, reason="Someone else was speaking.")
    if policy.silence_limit_s is not None and silent_s >= policy.silence_limit_s:
        return Status(State.LOCKED, suspicion, reason=f"Nobody spoke for {policy.silence_limit_s:.0f} seconds.")
    state = _state(status, suspicion, recognised=llr is not None and llr > max(threshold, 0), silent_s=silent_s)
    # The countdown winds back only as fast as it ran, or a microphone that keeps cutting out would never lock.
    return Status(
        state, suspicion, silent_s, max(0.0, status.deaf_s - STEP_S), speech_s=speech_s, surplus_llr=surplus_llr
    )


def after_fault(status: Status, seconds: float, reason: str) -> Status:
    """Time in which AVA could not hear. It runs the countdown."""
    if status.state is State.LOCKED:
        return status
    deaf_s = status.deaf_s + seconds
    return replace(
        status, state=State.LOCKED if deaf_s >= DEAF_COUNTDOWN_S else State.DEAF, deaf_s=deaf_s, reason=reason
    )


def after_blank(policy: Policy, limits: Limits, status: Status) -> Status:
    """A window of exact zeros: a muted microphone, or a headset that gates its silence."""
    reason = "The microphone gives no signal at all. It may be muted, or AVA may not be allowed to use it."
    if policy.blank_input_locks:
        return after_fault(status, STEP_S, reason)
    quiet = after_window(policy, limits, status, None)
    return quiet if quiet.state is State.LOCKED else replace(quiet, state=State.DEAF, deaf_s=0.0, reason=reason)
