"""The neural scorer: a window's cosine to the voiceprint, less what the cohort would score anyway."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ava_engine.embedding.network import SpeakerNetwork, unit
from ava_engine.frontend.windows import Windows
from ava_engine.scoring.measures import Measures
from ava_engine.values import Floats

CHECK_IN_WEIGHT = 0.66
_NEAREST_SHARE = 0.04
_WINDOW_CROWDING = 0.8
_VOICE_CROWDING = 0.4
_ROOM_WEIGHT = 0.5


@dataclass(frozen=True)
class Space:
    """Where one network's embeddings are compared."""

    centre: Floats
    whitening: Floats
    cohort: Floats
    """[windows, dimensions], already projected."""

    @classmethod
    def fit(cls, cohort: Floats, *, shrinkage: float) -> "Space":
        """Whitens the variation within a speaker, from [speakers, windows in various rooms, dimensions]."""
        flat = cohort.reshape(-1, cohort.shape[2])
        within = (cohort - cohort.mean(axis=1, keepdims=True)).reshape(flat.shape)
        variances, axes = np.linalg.eigh(within.T @ within)
        centre, whitening = flat.mean(axis=0), axes / np.sqrt(variances / (variances.mean() + 1e-12) + shrinkage)
        return cls(centre, whitening, unit((flat - centre) @ whitening))

    def project(self, embeddings: Floats) -> Floats:
        return unit((embeddings - self.centre) @ self.whitening)

    def crowding(self, vectors: Floats) -> Floats:
        """The mean cosine to the nearest of the cohort. Ordinary voices, and noise, are close to everyone."""
        nearest = int(_NEAREST_SHARE * len(self.cohort))
        mean: Floats = np.partition(vectors @ self.cohort.T, -nearest, axis=1)[:, -nearest:].mean(axis=1)
        return mean

    def scoring(self, prints: Floats) -> Callable[[Floats], Floats]:
        """For [voices, 2, dimensions] from `prints_of`: projected [windows, dimensions] -> [voices, windows]."""
        voices, rooms = prints[:, 0], prints[:, 1]
        directions, usual = voices - _ROOM_WEIGHT * rooms, _VOICE_CROWDING * self.crowding(unit(voices))[:, None]
        return lambda projected: directions @ projected.T - usual - _WINDOW_CROWDING * self.crowding(projected)


def _dot(one: Floats, other: Floats) -> Floats:
    product: Floats = (one * other).sum(axis=-1, keepdims=True)
    return product


def prints_of(own: Floats, others_in_room: Floats) -> Floats:
    """[..., 2, dimensions] from projected windows: the voiceprint, and what anyone sounds like in that room.

    Without the second, everyone who sits at the owner's microphone scores a little like the owner.

    The mean of a few windows is longer than that of many, by their own scatter. Its two halves share no
    scatter, so scaling by their product makes a short enrollment score as high as a long one.
    """
    mean, half = own.mean(axis=-2), max(1, own.shape[-2] // 2)
    shared = _dot(own[..., :half, :].mean(axis=-2), own[..., -half:, :].mean(axis=-2))
    length = np.sqrt(np.maximum(shared, _dot(mean, mean) / 2) + 1e-12)
    return np.stack([mean / length, others_in_room.mean(axis=-2)], axis=-2)


def blend(enrolled: Floats, today: Floats) -> Floats:
    """The voiceprints count as of unit length, as `prints_of` means them to, and so does the result."""
    prints = (1 - CHECK_IN_WEIGHT) * enrolled + CHECK_IN_WEIGHT * today
    apart = 1 - np.minimum(_dot(enrolled[..., 0, :], today[..., 0, :]), 1)
    prints[..., 0, :] /= np.sqrt(1 - 2 * CHECK_IN_WEIGHT * (1 - CHECK_IN_WEIGHT) * apart)
    return prints


class NeuralScorer:
    def __init__(self, network: SpeakerNetwork, space: Space, prints: Sequence[Floats]) -> None:
        self.stride = network.stride
        self._network = network
        self._space = space
        self._prints = np.array(prints)
        self._scores = space.scoring(self._prints)

    def measure(self, windows: Windows) -> Measures:
        embeddings = self._space.project(self._network.embed(windows))
        return Measures(self._scores(embeddings)[:, :, None], embeddings, self._prints[:, 0] @ embeddings.T)
