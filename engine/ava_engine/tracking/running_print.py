"""A voiceprint that grows as someone speaks."""

import numpy as np

from ava_engine.scoring.verifier import Embedding
from ava_engine.values import STEP_S, Floats

_MEMORY_S = 120.0


class RunningPrint:
    """The mean of the windows added so far, forgetting over `_MEMORY_S` of speech."""

    def __init__(self) -> None:
        self.speech_s = 0.0
        self._total: Floats = np.zeros(1, np.float32)
        self._length = 1.0

    def add(self, embedding: Embedding) -> None:
        kept = 1 - STEP_S / _MEMORY_S
        self.speech_s = kept * self.speech_s + STEP_S
        self._total = kept * self._total + embedding.vector
        self._length = float(np.linalg.norm(self._total))

    def advantage(self, embedding: Embedding, row: int) -> float:
        """How many nats more the window would score against this print than against the voice in `row`."""
        similarity = float(self._total @ embedding.vector) / self._length
        return float(embedding.llr_per_cosine[row] * (similarity - embedding.similarity[row]))
