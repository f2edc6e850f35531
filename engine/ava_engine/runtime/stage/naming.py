"""Says which of several voices is speaking, steadily enough to be shown."""

import numpy as np

from ava_engine.values import Floats

_EVIDENCE_A_WINDOW = 0.3
"""Windows overlap by nine tenths, so each brings only part of its LLR."""
_CLIP_LLR = 8.0
_CHANGE_IN_SPEECH = 0.01
_CHANGE_IN_SILENCE = 0.1
"""The chance, at each step, that the next speaker is drawn afresh."""


class SpeakerFilter:
    """The forward pass of an HMM with a state for each voice, and one for everyone else."""

    def __init__(self, voices: int) -> None:
        self._chances: Floats = np.full(voices + 1, 1 / (voices + 1))

    def _drift(self, change: float) -> None:
        self._chances = (1 - change) * self._chances + change / len(self._chances)

    def pause(self) -> None:
        self._drift(_CHANGE_IN_SILENCE)

    def hear(self, llr: Floats) -> int | None:
        """`llr` is [voices], each against everyone else. Gives the likeliest voice's place, or None for a stranger."""
        self._drift(_CHANGE_IN_SPEECH)
        self._chances[:-1] *= np.exp(_EVIDENCE_A_WINDOW * np.nan_to_num(llr).clip(-_CLIP_LLR, _CLIP_LLR))
        self._chances /= self._chances.sum()
        likeliest = int(self._chances.argmax())
        return likeliest if likeliest < len(llr) else None
