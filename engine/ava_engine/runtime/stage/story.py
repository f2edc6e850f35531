"""Who spoke when, and when the takeover, the cover and the lock came."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ava_engine.pipeline import Decision
from ava_engine.runtime.stage.cast import Person
from ava_engine.runtime.stage.show import Moment
from ava_engine.values import STEP_S, State

BREATH_S = 1.5
"""A shorter pause does not end a turn."""
_HALF_A_WINDOW_S = 0.5
_SLIGHT_SUSPICION = 0.1
_LULL_S = 4.0


@dataclass
class Turn:
    person: Person | None
    start_s: float
    end_s: float


def turns_in(moments: Iterable[Moment]) -> list[Turn]:
    turns: list[Turn] = []
    for moment in moments:
        if not moment.is_speech:
            continue
        time_s = moment.decision.time_s
        if turns and turns[-1].person is moment.person and time_s - turns[-1].end_s <= BREATH_S:
            turns[-1].end_s = time_s
        else:
            turns.append(Turn(moment.person, time_s - STEP_S, time_s))
    return turns


@dataclass(frozen=True)
class Mark:
    kind: Literal["takeover", "cover", "lifted", "lock"]
    time_s: float


class Story:
    def __init__(self, known_takeover_s: float | None = None) -> None:
        """Unless the time of the takeover is known, it is taken to be where the evidence began to rise."""
        self.is_exact = known_takeover_s is not None
        self.marks: list[Mark] = []
        self._takeover_s = known_takeover_s or 0.0
        self._state = State.LISTENING

    def time_of(self, kind: str) -> float | None:
        """Since the last cover was lifted."""
        for mark in reversed(self.marks):
            if mark.kind == kind:
                return mark.time_s
            if mark.kind == "lifted":
                break
        return None

    def follow(self, decision: Decision) -> None:
        before = self._state
        self._state = decision.status.state
        if self._state not in (State.COVERED, State.LOCKED):
            if before is State.COVERED:
                self.marks.append(Mark("lifted", decision.time_s))
            self._look_for_takeover(decision)
        elif self._state is not before:
            is_by_voice = decision.llr is not None
            if is_by_voice and before is not State.COVERED:
                self.marks.append(Mark("takeover", self._takeover_s))
            self.marks.append(Mark("cover" if self._state is State.COVERED else "lock", decision.time_s))

    def _look_for_takeover(self, decision: Decision) -> None:
        suspicion = decision.status.suspicion
        is_lull = decision.llr is None and (suspicion < _SLIGHT_SUSPICION or decision.status.silent_s > _LULL_S)
        is_clear = not suspicion or is_lull
        if is_clear and not self.is_exact:
            self._takeover_s = decision.time_s - _HALF_A_WINDOW_S
