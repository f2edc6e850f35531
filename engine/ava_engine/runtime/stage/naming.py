"""Says which of several voices is speaking, steadily enough to be shown."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ava_engine.policy import Policy
from ava_engine.scoring.verifier import Scores
from ava_engine.tracking.todays_voice import Member, TodaysVoice
from ava_engine.values import Floats

_EVIDENCE_A_WINDOW = 0.3
"""Windows overlap by nine tenths, so each brings only part of its LLR."""
_CLIP_LLR = 8.0
_OWNERS_LEAD_LLR = 1.5
_CHANGE_IN_SPEECH = 0.01
_CHANGE_IN_SILENCE = 0.1
"""The chance, at each step, that the next speaker is drawn afresh."""
_LEAST_EXPECTED_LLR = 3.0
"""A stored profile may have been made at this very microphone, where strangers would pass for it more easily."""


class Namer:
    """The forward pass of an HMM with a state for each voice, and one for everyone else.

    Each voice is held to its own usual scores, as the owner's is by the tracker. The owner comes first.
    """

    def __init__(self, policy: Policy, members: Sequence[Member]) -> None:
        self._policy = policy
        self._voices = [
            TodaysVoice(replace(member, expected_llr=max(member.expected_llr, _LEAST_EXPECTED_LLR)))
            for member in members
        ]
        self._chances: Floats = np.full(len(members) + 1, 1 / (len(members) + 1))

    def hear(self, scores: Scores | None) -> int | None:
        """The place of the likeliest member. None for anyone else, and without speech."""
        change = _CHANGE_IN_SPEECH if scores else _CHANGE_IN_SILENCE
        self._chances = (1 - change) * self._chances + change / len(self._chances)
        if scores is None or not np.isfinite(scores.llr).all():
            return None
        bonuses = [voice.bonus(scores) for voice in self._voices]
        margins = [voice.profile_llr(scores) - voice.threshold(self._policy, scores) for voice in self._voices]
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
