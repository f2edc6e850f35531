"""What a tracker says of one window."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ava_engine.policy import Status
from ava_engine.values import RATE_HZ, SetAside


@dataclass(frozen=True, slots=True)
class Decision:
    end_sample: int
    profile: str
    status: Status
    threshold: float
    """What the window's LLR was held against."""
    llr: float | None = None
    """None without speech."""
    speaker: str = ""
    """The allowed voice that the window is most like."""
    traces: Mapping[str, float] = field(default_factory=dict)
    """Each scorer's own LLR."""
    is_guest: bool = False
    """The voice is company that the owner has let in."""
    set_aside: SetAside | None = None
    """Why there was a sound and yet no evidence."""

    @property
    def time_s(self) -> float:
        return self.end_sample / RATE_HZ
