"""What protection is doing, as one value for the app, the tray and the command line to draw."""

from dataclasses import dataclass
from enum import StrEnum


class ProtectionState(StrEnum):
    """Includes each of the tracker's states, under the same name."""

    OFF = "off"
    SEALED = "sealed"
    """The store waits for its password or the keyring."""
    STARTING = "starting"
    LISTENING = "listening"
    OWNER = "owner"
    SUSPECT = "suspect"
    DEAF = "deaf"
    COVERED = "covered"
    LOCKED = "locked"
    PAUSED = "paused"
    ASLEEP = "asleep"
    """The system is locked or its display is off, so the microphone has been released."""
    FAULT = "fault"
    """Protection is on but cannot run, and the holder of the PIN knows."""


class PauseKind(StrEnum):
    TIMED = "timed"
    CALL = "call"
    MUTE = "mute"
    """Ends when the microphone is unmuted."""
    HOLD = "hold"
    """Lasts while a screen is open on which other people are meant to speak."""


class SystemLockState(StrEnum):
    UNUSED = "unused"
    ASKING = "asking"
    CONFIRMED = "confirmed"
    UNCONFIRMED = "unconfirmed"


_JUDGING = (ProtectionState.LISTENING, ProtectionState.OWNER, ProtectionState.SUSPECT, ProtectionState.COVERED)


@dataclass(frozen=True)
class ProtectionStatus:
    state: ProtectionState = ProtectionState.OFF
    is_on: bool = False
    """Whether the owner has turned protection on, whatever it is doing now."""
    reason: str = ""
    left_s: int | None = None
    """Until a cover or deafness locks, or a pause ends."""
    pause: PauseKind | None = None
    speaker: str = ""
    """The allowed voice that was last recognised."""
    guest_left_s: int | None = None
    microphone: str = ""
    is_muted: bool = False
    playback_problem: str = ""
    """Why the device's own sound cannot be cancelled."""
    is_checked_in: bool = False
    is_check_in_due: bool = False
    is_playing: bool = False
    """A recording stands in for the microphone."""
    hides_screens: bool = False
    system_lock: SystemLockState = SystemLockState.UNUSED
    can_learn: bool = False
    """Whether there is doubted speech for "That was me"."""
    was_just_unlocked: bool = False

    @property
    def is_protecting(self) -> bool:
        return self.is_on and self.state in _JUDGING

    @property
    def is_listening(self) -> bool:
        """Whether protection has the microphone open, or is trying to."""
        return self.is_on and self.state in (*_JUDGING, ProtectionState.STARTING, ProtectionState.DEAF)
