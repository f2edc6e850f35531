"""A mean over windows that forgets."""

import numpy as np

from ava_engine.values import STEP_S, Floats


class RunningMean:
    """Of everything at first, and later of about the last `over_s`."""

    def __init__(self, over_s: float) -> None:
        self.seconds = 0.0
        self.value: Floats = np.zeros(1)
        self._over_s = over_s

    def add(self, value: Floats | float) -> None:
        self.seconds = min(self.seconds + STEP_S, self._over_s)
        self.value = self.value + (value - self.value) * STEP_S / self.seconds
