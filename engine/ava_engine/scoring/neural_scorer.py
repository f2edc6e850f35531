"""The neural scorer: a window's cosine to the nearest voiceprint, less what the cohort would score anyway.

A voice's `prints` are its voiceprints and, last, what anyone sounds like in its room. Without that row, everyone
who sits at the owner's microphone would score a little like the owner.
"""

from collections.abc import Sequence

import numpy as np

from ava_engine.embedding.ensemble import Ensemble
from ava_engine.embedding.network import unit
from ava_engine.frontend.windows import Windows
from ava_engine.scoring.measures import Measures
from ava_engine.scoring.space import Space
from ava_engine.scoring.voiceprints import blend, voiceprint, voiceprints
from ava_engine.values import Floats

_NOISY_TO_QUIET = (-0.45, -0.1)
_CHECK_IN_WEIGHTS = (0.55, 0.66)
_CHECK_IN_ROOM_GAINS = (2.0, 1.0)
_WINDOW_COHORT_WEIGHT = 0.8
_VOICE_COHORT_WEIGHT = 0.1
_ROOM_WEIGHT = 0.4


def enrolled_prints(own: Floats, others_in_room: Floats) -> Floats:
    """From projected embeddings of the person, and of the cohort as it would sound in their room."""
    return np.vstack([voiceprints(own), others_in_room.mean(axis=0)])


def checked_in_prints(prints: Floats, own: Floats, others_in_room: Floats, signal_quality: float = 1.0) -> Floats:
    """A noisy check-in holds the noise as well as the voice, and the noise may change. So it counts for less, and
    more of what anyone sounds like in that noise is taken away.
    """
    weight = float(np.interp(signal_quality, _NOISY_TO_QUIET, _CHECK_IN_WEIGHTS))
    room_gain = float(np.interp(signal_quality, _NOISY_TO_QUIET, _CHECK_IN_ROOM_GAINS))
    room = (1 - weight) * prints[-1] + weight * room_gain * others_in_room.mean(axis=0)
    return np.vstack([blend(prints[:-1], voiceprint(own), weight=weight), room])


def with_voiceprints(prints: Floats, more: Sequence[Floats]) -> Floats:
    return np.vstack([prints[:-1], *more, prints[-1]])


class CosineScorer:
    def __init__(self, space: Space, prints: Sequence[Floats]) -> None:
        """`prints` has an entry for each voice."""
        self._space = space
        self._voiceprints = np.concatenate([own[:-1] for own in prints])
        self._first_rows = np.cumsum([0, *(len(own) - 1 for own in prints[:-1])])
        self._rooms = np.array([own[-1] for own in prints])
        self._offsets = _VOICE_COHORT_WEIGHT * space.cohort_mean(unit(self._voiceprints))[:, None]

    def measure(self, embeddings: Floats) -> Measures:
        """Of projected [windows, dimensions]."""
        similarities = np.maximum.reduceat(self._voiceprints @ embeddings.T - self._offsets, self._first_rows)
        from_room = _ROOM_WEIGHT * self._rooms @ embeddings.T
        from_cohort = _WINDOW_COHORT_WEIGHT * self._space.cohort_mean(embeddings)
        return Measures((similarities - from_room - from_cohort)[:, :, None], embeddings, similarities)


class NeuralScorer:
    def __init__(self, network: Ensemble, space: Space, prints: Sequence[Floats]) -> None:
        self.stride = network.stride
        self._network = network
        self._space = space
        self._cosines = CosineScorer(space, prints)

    def measure(self, windows: Windows) -> Measures:
        return self._cosines.measure(self._space.project(self._network.embed(windows)))
