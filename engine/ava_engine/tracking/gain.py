"""How far the microphone's gain has moved since the owner spoke, judged by the noise floor, which moves with it."""

from statistics import median

import numpy as np

from ava_engine.frontend.acoustics import FLOOR_BANDS
from ava_engine.tracking.running_mean import RunningMean
from ava_engine.values import Floats

_WINDOWS = 20
_USUAL_OVER_S = 20.0
_CREEP_DB = 0.02
"""How fast the lowest floor is forgotten, for each window."""
_LOWEST_SHARE = 0.25
"""The gaps in speech are filled by its echo, so the owner's floor is taken to lie somewhat below their mean."""
_SLACK_DB = 3.0
_ECHOING_SLACK_DB = 4.0
"""The floor seems to fall by some decibels whenever a loud talker gives way to a faint one."""
_ODD_BANDS = 2
"""How many of the floor's bands may disagree with the rest."""


class GainFollower:
    def __init__(self) -> None:
        self._floors_db = np.full((_WINDOWS, FLOOR_BANDS), np.inf)
        self._heard = 0
        """Windows in a row that had a floor."""
        self._owners_mean = RunningMean[Floats](np.zeros(1), over_s=_USUAL_OVER_S)
        self._owners_lowest_db: Floats = np.full(1, np.inf)

    def hear(self, floor_db: Floats | None) -> None:
        """Takes every window. A microphone that gates its silence has no floor."""
        if floor_db is None:
            self._floors_db.fill(np.inf)
            self._heard = 0
        else:
            self._floors_db[self._heard % _WINDOWS] = floor_db
            self._heard += 1

    def learn(self) -> None:
        """The window just heard is the owner's."""
        if self._heard:
            floor_db = self._floors_db.min(axis=0)
            self._owners_mean.add(floor_db)
            self._owners_lowest_db = np.minimum(self._owners_lowest_db + _CREEP_DB, floor_db)

    def change_db(self, *, has_more_echo: bool) -> float | None:
        """None if it cannot be told. A fan raises the floor too, so a rise counts only where the echo bears it out."""
        if not (self._heard and self._owners_mean.seconds):
            return None
        owners_db = (1 - _LOWEST_SHARE) * self._owners_mean.value + _LOWEST_SHARE * self._owners_lowest_db
        changes_db: list[float] = sorted((self._floors_db.min(axis=0) - owners_db).tolist())
        highest_db = changes_db[-1 - _ODD_BANDS]
        if not has_more_echo:
            return min(0.0, highest_db, median(changes_db) + _SLACK_DB)
        return median(changes_db) if changes_db[_ODD_BANDS] > 0 else min(0.0, highest_db + _ECHOING_SLACK_DB)
