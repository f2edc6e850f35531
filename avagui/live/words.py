"""What the live view and the tray say of each status."""

from dataclasses import dataclass

from ava_engine.runtime.protection.status import PauseKind, ProtectionState, ProtectionStatus
from avagui.words import state_name, state_tone, tr


@dataclass(frozen=True)
class Caption:
    headline: str
    detail: str
    tone: str


def _paused(kind: PauseKind | None) -> str:
    if kind is PauseKind.HOLD:
        return tr("Protection resumes when you have finished here.")
    if kind is PauseKind.MUTE:
        return tr("Until you unmute, or this time is up. Meanwhile anyone can use this device.")
    if kind is PauseKind.CALL:
        return tr("For your call, until you resume or this time is up. Meanwhile no voice locks this device.")
    return tr("Protection resumes by itself.")


def _detail(status: ProtectionStatus, owner: str) -> str:
    reason = tr(status.reason) if status.reason else ""
    match status.state:
        case ProtectionState.OFF if not reason and owner:
            return tr("AVA can lock this device when anyone but {name} takes over.").format(name=owner)
        case ProtectionState.OFF if not reason:
            return tr("Choose whose voice to protect.")
        case ProtectionState.STARTING:
            return "" if status.is_playing else tr("Opening the microphone…")
        case ProtectionState.LISTENING:
            return tr("Nobody is speaking.")
        case ProtectionState.OWNER:
            return tr("{name} is speaking.").format(name=status.speaker or owner)
        case ProtectionState.SUSPECT:
            return tr("AVA will hide the screen if this voice goes on.")
        case ProtectionState.PAUSED:
            return _paused(status.pause)
        case ProtectionState.ASLEEP:
            return tr("The microphone is off while this device is locked or its display sleeps.")
        case ProtectionState.DEAF | ProtectionState.COVERED if status.left_s is not None:
            return tr("{reason} Locking in {seconds} s.").format(reason=reason, seconds=status.left_s)
    return reason


def _set_aside(why: str) -> str:
    return {
        "speakers": tr("Set aside: that is this device's own sound."),
        "far away": tr("Set aside: that talk is too far away to be at this desk."),
        "not speech": tr("Set aside: that sound is not speech."),
    }[why]


def caption(
    status: ProtectionStatus, owner: str, *, percent: int | None = None, is_guest: bool = False, set_aside: str = ""
) -> Caption:
    """`percent` is what the dial shows. It moves sooner than the state, and the words must not contradict it."""
    state = status.state
    is_match = percent is not None and percent >= 50
    if state in (ProtectionState.LISTENING, ProtectionState.OWNER):
        if is_guest and not is_match and status.guest_left_s is not None:
            detail = tr("They may speak for {seconds} s more before AVA must hear {name}.")
            return Caption(tr("A guest is speaking"), detail.format(seconds=status.guest_left_s, name=owner), "accent")
        if percent is None and set_aside:
            return Caption(state_name(ProtectionState.LISTENING), _set_aside(set_aside), "accent")
        if percent is not None and not is_match:
            return Caption(tr("Not sure yet"), tr("That may not be {name}.").format(name=owner), "warning")
        if is_match and state is ProtectionState.LISTENING:
            return Caption(state_name(state), tr("That sounds familiar."), "accent")
    if state is ProtectionState.SUSPECT and is_match:
        return Caption(tr("Making sure"), tr("That sounds familiar. A few more words will clear the doubt."), "accent")
    return Caption(state_name(state), _detail(status, owner), state_tone(state))
