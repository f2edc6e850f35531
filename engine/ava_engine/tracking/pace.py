"""While the owner is sure, only spot checks are judged, and each stands for the windows up to the next."""

from dataclasses import replace

from ava_engine.window_scorer import Observation

_CATCH_UP_SHARE = 0.25
"""A spot check that finds a stranger also counts for this share of the windows passed over, where they began."""


class Pace:
    def __init__(self) -> None:
        self._sure: Observation | None = None
        self._passed_over = 0

    @property
    def is_sure(self) -> bool:
        return self._sure is not None

    @property
    def catch_up(self) -> float:
        """How many windows' worth of doubt the window now being judged may add."""
        return 1 + _CATCH_UP_SHARE * self._passed_over

    def stand_in(self, observation: Observation) -> Observation | None:
        """What counts in this window's place, or None if it must be judged."""
        if self._sure is None or observation.is_spot_check:
            return None
        self._passed_over += 1
        return replace(self._sure, end_sample=observation.end_sample)

    def follow(self, sure: Observation | None) -> None:
        """After each window that was judged: that window if it left no doubt, and otherwise None."""
        self._sure = sure
        self._passed_over = 0
