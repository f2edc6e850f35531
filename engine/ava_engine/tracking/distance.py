"""Tells talk across the room from talk at the desk, by comparing a turn with the owner's own speech."""

from collections import deque
from dataclasses import replace
from statistics import fmean, median

import numpy as np

from ava_engine.frontend.acoustics import Acoustics
from ava_engine.values import STEP_S, Floats, SetAside
from ava_engine.window_scorer import Observation

_LEAST_REFERENCE_S = 2.0
_REFERENCE_OVER_S = 20.0
_TURN_WINDOWS = 30
_FLOOR_WINDOWS = 25
_NEAR_DB = 11.0
_FAR_DB = 13.0
"""A turn this much fainter than the owner counts for nothing, and one within `_NEAR_DB` counts in full."""
_SURELY_NEAR_DB = 7.0
"""A window this close to the owner's level counts, whatever came before it."""
_WINDOW_SLACK_DB = 3.0
_MORE_ECHO_DB = 0.7
_MOST_ECHO_DB = 1.5
_ODD_BANDS = 2
"""How many of the floor's bands may disagree with the rest about a change of gain."""


class _Mean:
    """Of everything at first, and later of the last `_REFERENCE_OVER_S`."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.value: Floats = np.zeros(1)

    def add(self, value: Floats) -> None:
        self.seconds = min(self.seconds + STEP_S, _REFERENCE_OVER_S)
        self.value = self.value + (value - self.value) * STEP_S / self.seconds


class DistanceGate:
    def __init__(self) -> None:
        self._voice = _Mean()
        """The owner's level and decay."""
        self._floor = _Mean()
        self._floors: deque[Floats | None] = deque(maxlen=_FLOOR_WINDOWS)
        self._turn: deque[tuple[float, float]] = deque(maxlen=_TURN_WINDOWS)
        """Each window's level and decay, against the owner's."""

    def judge(self, observation: Observation, *, is_allowed: bool) -> Observation:
        """Takes every window. An allowed voice counts from anywhere; a stranger's may come back with less weight."""
        sound = observation.acoustics
        if sound is None:
            return observation
        self._floors.append(sound.floor_db)
        if observation.scores is None or not observation.weight or is_allowed:
            return observation
        if self._voice.seconds < _LEAST_REFERENCE_S:
            return observation
        nearness = min(max((_FAR_DB - self._fainter_db(sound)) / (_FAR_DB - _NEAR_DB), 0.0), 1.0)
        set_aside = None if nearness else SetAside.FAR
        return replace(observation, weight=observation.weight * nearness, set_aside=set_aside)

    def learn(self, observation: Observation) -> None:
        """The window just judged is the owner's."""
        sound = observation.acoustics
        if sound is None or observation.over_playback:
            return
        self._voice.add(np.array([sound.level_db, sound.decay_db]))
        if (floor_db := self._floor_db()) is not None:
            self._floor.add(floor_db)

    def _floor_db(self) -> Floats | None:
        floors = [floor for floor in self._floors if floor is not None]
        return np.min(floors, axis=0) if len(floors) == len(self._floors) else None

    def _gain_db(self) -> float | None:
        """How far the gain has moved since the owner spoke. Gain moves every band of the noise; a fan does not."""
        floor_db = self._floor_db()
        if floor_db is None or not self._floor.seconds:
            return None
        changes_db = np.sort(floor_db - self._floor.value)
        return float(np.clip(0, changes_db[_ODD_BANDS], changes_db[-1 - _ODD_BANDS]))

    def _fainter_db(self, sound: Acoustics) -> float:
        level_db, decay_db = self._voice.value.tolist()
        echo_db = fmean([decay_db - sound.decay_db, *(echo for _, echo in self._turn)])
        has_more_echo = echo_db > _MORE_ECHO_DB
        gain_db = self._gain_db()
        window_db = level_db - sound.level_db
        # Where the level alone could mislead, the echo must bear it out.
        if gain_db is None:
            window_db *= has_more_echo
        elif gain_db < 0 or has_more_echo:
            window_db += gain_db
        self._turn.append((window_db, decay_db - sound.decay_db))
        if window_db < _SURELY_NEAR_DB:
            return window_db
        turn_db = median(fainter for fainter, _ in self._turn)
        return max(turn_db, window_db - _WINDOW_SLACK_DB) + min(max(echo_db, -_MOST_ECHO_DB), _MOST_ECHO_DB)
