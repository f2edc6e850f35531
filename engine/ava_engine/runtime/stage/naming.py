"""Says which of several voices is speaking, steadily enough to be shown."""

from collections.abc import Sequence

import numpy as np

from ava_engine.policy import Policy
from ava_engine.scoring.verifier import Scores
from ava_engine.tracking.todays_voice import TodaysVoice
from ava_engine.values import Floats

_EVIDENCE_A_WINDOW = 0.3
"""Windows overlap by nine tenths, so each brings only part of its LLR."""
_CLIP_LLR = 8.0
_OWNERS_LEAD_LLR = 1.5
_CHANGE_IN_SPEECH = 0.01
_CHANGE_IN_SILENCE = 0.1
"""The chance, at each step, that the next speaker is drawn afresh."""
_LOW_THRESHOLD = 3.0
_MOST_LENIENCE = 3.0
"""A profile from another day and room can score below zero. Strangers then score far lower still."""


class Namer:
    """The forward pass of an HMM with a state for each voice, and one for everyone else.

    Each voice is held to its own usual scores, as the owner's is by the tracker. The owner comes first.
    """

    def __init__(self, policy: Policy, voices: Sequence[TodaysVoice]) -> None:
        self._policy = policy
        self._voices = voices
        self._chances: Floats = np.full(len(voices) + 1, 1 / (len(voices) + 1))

    def _margin(self, voice: TodaysVoice, scores: Scores) -> float:
        threshold = voice.threshold(self._policy, scores)
        lenience = min(max(_LOW_THRESHOLD - threshold, 0.0), _MOST_LENIENCE)
        return voice.profile_llr(scores) - threshold + lenience

    def hear(self, scores: Scores | None) -> int | None:
        """The place of the likeliest voice. None for anyone else, and without speech."""
        change = _CHANGE_IN_SPEECH if scores else _CHANGE_IN_SILENCE
        self._chances = (1 - change) * self._chances + change / len(self._chances)
        if scores is None or not np.isfinite(scores.llr).all():
            return None
        bonuses = [voice.bonus(scores) for voice in self._voices]
        margins = [self._margin(voice, scores) for voice in self._voices]
        evidence = np.add(margins, bonuses).clip(-_CLIP_LLR, _CLIP_LLR)
        if evidence[0] > 0:  # A presenter may be on stage twice: by their profile, and as a volunteer.
            evidence[1:] = np.minimum(evidence[1:], evidence[0] - _OWNERS_LEAD_LLR)
        self._chances[:-1] *= np.exp(_EVIDENCE_A_WINDOW * evidence)
        self._chances /= self._chances.sum()
        likeliest = int(self._chances.argmax())
        for place, voice in enumerate(self._voices):
            if place == likeliest:
                voice.hear(scores, bonuses[place])
            else:
                voice.doubt()
        return likeliest if likeliest < len(self._voices) else None
