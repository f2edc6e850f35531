"""Tells talk across the room from talk at the desk, by comparing a turn with the owner's own speech."""

from collections import deque
from dataclasses import replace
from statistics import median

import numpy as np

from ava_engine.frontend.acoustics import Acoustics
from ava_engine.values import STEP_S, Floats, SetAside
from ava_engine.window_scorer import Observation

_NEAR_DB = 10.5
_FAR_DB = 12.5
"""A turn this much fainter than the owner counts for nothing, and one within `_NEAR_DB` counts in full."""
_SURELY_NEAR_DB = 5.0
"""A window this close to the owner's level counts, whatever came before it."""
_WINDOW_SLACK_DB = 3.0
_TURN_WINDOWS = 50
_TURN_ENDS_AFTER_S = 2.0

_LEAST_REFERENCE_S = 2.0
_USUAL_OVER_S = 20.0
_LATELY_OVER_S = 1.5
_LATELY_SLACK_DB = 3.0

_MORE_ECHO_DB = 0.5
_MOST_ECHO_DB = 1.5
_FLOOR_WINDOWS = 20
_FLOOR_SLACK_DB = 3.0
_ODD_BANDS = 2
"""How many of the floor's bands may disagree with the rest about a change of gain."""


class _Mean:
    """Of everything at first, and later of about the last `over_s`."""

    def __init__(self, over_s: float) -> None:
        self.seconds = 0.0
        self.value: Floats = np.zeros(1)
        self._over_s = over_s

    def add(self, value: Floats | float) -> None:
        self.seconds = min(self.seconds + STEP_S, self._over_s)
        self.value = self.value + (value - self.value) * STEP_S / self.seconds


class DistanceGate:
    def __init__(self) -> None:
        self._level = _Mean(_USUAL_OVER_S)
        self._recent_level = _Mean(_LATELY_OVER_S)
        self._decay = _Mean(_USUAL_OVER_S)
        self._floor = _Mean(_USUAL_OVER_S)
        self._floors: deque[Floats | None] = deque(maxlen=_FLOOR_WINDOWS)
        self._turn_fainter_db: deque[float] = deque(maxlen=_TURN_WINDOWS)
        self._turn_echo_db: deque[float] = deque(maxlen=_TURN_WINDOWS)
        self._pause_s = 0.0

    def judge(self, observation: Observation, *, is_allowed: bool) -> Observation:
        """Takes every window. An allowed voice counts from anywhere; a stranger's may come back with less weight."""
        sound = observation.acoustics
        if sound is None:
            return observation
        self._floors.append(sound.floor_db)
        self._pause_s = 0.0 if observation.weight else self._pause_s + STEP_S
        if self._pause_s > _TURN_ENDS_AFTER_S:
            self._end_turn()
        if not observation.weight or is_allowed or self._level.seconds < _LEAST_REFERENCE_S:
            return observation
        nearness = float(np.interp(self._fainter_db(sound), (_NEAR_DB, _FAR_DB), (1, 0)))
        return replace(observation, weight=observation.weight * nearness, set_aside=None if nearness else SetAside.FAR)

    def learn(self, observation: Observation) -> None:
        """The window just judged is the owner's."""
        sound = observation.acoustics
        if sound is None:
            return
        self._end_turn()
        self._level.add(sound.level_db)
        self._recent_level.add(sound.level_db)
        self._decay.add(sound.decay_db)
        if (floor_db := self._floor_db()) is not None:
            self._floor.add(floor_db)

    def _end_turn(self) -> None:
        self._turn_fainter_db.clear()
        self._turn_echo_db.clear()

    def _fainter_db(self, sound: Acoustics) -> float:
        """How much fainter than the owner this talker is, with more echo counted as fainter still."""
        self._turn_echo_db.append(self._decay.value.item() - sound.decay_db)
        echo_db = median(self._turn_echo_db)
        # An owner who has just leant back, or turned the microphone down, lowers the bar at once.
        owner_db = min(self._level.value.item(), self._recent_level.value.item() + _LATELY_SLACK_DB)
        window_db = self._at_owners_gain(owner_db - sound.level_db, has_more_echo=echo_db > _MORE_ECHO_DB)
        self._turn_fainter_db.append(window_db)
        if window_db < _SURELY_NEAR_DB:
            return window_db
        fainter_db = max(median(self._turn_fainter_db), window_db - _WINDOW_SLACK_DB)
        return fainter_db + min(max(echo_db, -_MOST_ECHO_DB), _MOST_ECHO_DB)

    def _floor_db(self) -> Floats | None:
        floors = [floor for floor in self._floors if floor is not None]
        return np.min(floors, axis=0) if floors and len(floors) == len(self._floors) else None

    def _at_owners_gain(self, fainter_db: float, *, has_more_echo: bool) -> float:
        """A change of gain moves the noise floor with the voice. So does a fan, so the echo must bear it out."""
        floor_db = self._floor_db()
        if floor_db is None or not self._floor.seconds:
            return fainter_db if has_more_echo else 0.0
        changes_db = np.sort(floor_db - self._floor.value).tolist()
        lowest_db: float = changes_db[_ODD_BANDS]
        highest_db: float = changes_db[-1 - _ODD_BANDS]
        typical_db: float = median(changes_db)
        if not has_more_echo:
            return fainter_db + min(0.0, highest_db, typical_db + _FLOOR_SLACK_DB)
        return fainter_db + (typical_db if lowest_db > 0 else min(0.0, highest_db))
