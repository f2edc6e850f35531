"""Tells talk across the room from talk at the desk, by comparing a turn with the owner's own speech."""

from collections import deque
from dataclasses import replace
from statistics import median

import numpy as np

from ava_engine.frontend.acoustics import Acoustics
from ava_engine.tracking.gain import GainFollower
from ava_engine.tracking.running_mean import RunningMean
from ava_engine.values import STEP_S, SetAside
from ava_engine.window_scorer import Observation

_NEAR_DB = 8.0
_FAR_DB = 12.0
"""A turn this much fainter than the owner counts for nothing, and one within `_NEAR_DB` counts in full."""
_SURELY_NEAR_DB = 5.0
"""A window this close to the owner's level counts, whatever came before it."""
_WINDOW_SLACK_DB = 3.0
_TURN_WINDOWS = 50
_TURN_ENDS_AFTER_S = 2.0
_OPENING_WINDOWS = 6
"""A turn's first windows may begin with the owner's last word."""

_LEAST_REFERENCE_S = 2.0
_USUAL_OVER_S = 20.0
_LATELY_OVER_S = 1.5
_LATELY_SLACK_DB = 3.0

_MORE_ECHO_DB = 0.5
_MOST_ECHO_DB = 1.5


class DistanceGate:
    def __init__(self) -> None:
        self._level = RunningMean(0.0, over_s=_USUAL_OVER_S)
        self._recent_level = RunningMean(0.0, over_s=_LATELY_OVER_S)
        self._decay = RunningMean(0.0, over_s=_USUAL_OVER_S)
        self._gain = GainFollower()
        self._turn_fainter_db: deque[float] = deque(maxlen=_TURN_WINDOWS)
        self._turn_echo_db: deque[float] = deque(maxlen=_TURN_WINDOWS)
        self._pause_s = 0.0

    def judge(self, observation: Observation, *, is_allowed: bool) -> Observation:
        """Takes every window. An allowed voice counts from anywhere; a stranger's may come back with less weight."""
        sound = observation.acoustics
        if sound is None:
            return observation
        self._gain.hear(sound.floor_db)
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
        self._gain.learn()

    def _end_turn(self) -> None:
        self._turn_fainter_db.clear()
        self._turn_echo_db.clear()

    def _fainter_db(self, sound: Acoustics) -> float:
        """How much fainter than the owner this talker is, with more echo counted as fainter still."""
        self._turn_echo_db.append(self._decay.value - sound.decay_db)
        echo_db = median(self._turn_echo_db)
        # An owner who has just leant back, or turned the microphone down, lowers the bar at once.
        owner_db = min(self._level.value, self._recent_level.value + _LATELY_SLACK_DB)
        level_db = sound.late_level_db if len(self._turn_echo_db) <= _OPENING_WINDOWS else sound.level_db
        has_more_echo = echo_db > _MORE_ECHO_DB
        gain_db = self._gain.change_db(has_more_echo=has_more_echo)
        # With the gain unknown, the level says nothing unless the echo agrees.
        window_db = owner_db - level_db + (gain_db or 0.0) if has_more_echo or gain_db is not None else 0.0
        self._turn_fainter_db.append(window_db)
        if window_db < _SURELY_NEAR_DB:
            return window_db
        fainter_db = max(median(self._turn_fainter_db), window_db - _WINDOW_SLACK_DB)
        return fainter_db + min(max(echo_db, -_MOST_ECHO_DB), _MOST_ECHO_DB)
