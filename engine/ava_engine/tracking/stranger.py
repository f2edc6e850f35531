"""The voice that is in doubt."""

from collections import deque

import numpy as np

from ava_engine.scoring.verifier import Embedding
from ava_engine.tracking.running_print import RunningPrint
from ava_engine.values import RATE_HZ, Floats

_LATE_SAMPLES = 3 * RATE_HZ // 2
"""Windows that overlap are alike whoever speaks, so the print holds none that could overlap the one it judges."""
_MOST_WINDOWS = 300


class Stranger:
    def __init__(self) -> None:
        self.print = RunningPrint()
        self._waiting: deque[tuple[int, Embedding]] = deque()
        self._vectors: deque[Floats] = deque(maxlen=_MOST_WINDOWS)

    def hear(self, end_sample: int, embedding: Embedding) -> None:
        self._waiting.append((end_sample, embedding))
        self._vectors.append(embedding.vector)

    def catch_up(self, end_sample: int) -> None:
        while self._waiting and self._waiting[0][0] <= end_sample - _LATE_SAMPLES:
            self.print.add(self._waiting.popleft()[1])

    def speech(self) -> Floats | None:
        """[windows, dimensions]"""
        return np.array(self._vectors) if self._vectors else None
