"""Parameters from statistics: a K-means start, Baum-Welch, and MAP adaptation."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ava_engine.frontend.cepstra import Tokens
from ava_engine.hmm.model import Hmm
from ava_engine.hmm.statistics import Sums, accumulate
from ava_engine.values import Floats, Ints

VARIANCE_FLOOR = 0.02
"""As a share of the data's variance in EM, and of the prior's in MAP."""
_KMEANS_VECTORS = 60_000
_KMEANS_ROUNDS = 6
_TINY = 1e-6


def _normalised(counts: Floats) -> Floats:
    shares: Floats = (counts + _TINY) / (counts + _TINY).sum(axis=-1, keepdims=True)
    return shares


def _kmeans(vectors: Floats, count: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    from scipy.cluster.vq import kmeans2  # Slow to import, and scoring does not need it.

    starts = vectors[random.choice(len(vectors), count, replace=len(vectors) < count)]
    with warnings.catch_warnings(action="ignore"):  # Of empty clusters, which keep their starts.
        centres, nearest = kmeans2(vectors, starts, iter=_KMEANS_ROUNDS, minit="matrix")
    return centres, nearest


def kmeans_start(vectors: Floats, *, states: int, mixtures: int, seed: int = 0) -> Hmm:
    """Clusters the vectors into states, and each state's vectors into its mixture (5.1)."""
    random = np.random.default_rng(seed)
    sample = vectors[random.permutation(len(vectors))[:_KMEANS_VECTORS]]
    spread = sample.std(axis=0) + _TINY
    sample = sample / spread
    state_of = _kmeans(sample, states, random)[1]
    members = [sample[state_of == state] if (state_of == state).any() else sample for state in range(states)]
    means = np.stack([_kmeans(own, mixtures, random)[0] for own in members]).astype(np.float64) * spread
    return Hmm(
        start=np.full(states, 1 / states),
        transitions=0.8 * np.eye(states) + 0.2 / states,
        weights=np.full((states, mixtures), 1 / mixtures),
        means=means,
        variances=np.broadcast_to(0.7 * spread**2, means.shape).astype(np.float64),
    )


def baum_welch(hmm: Hmm, tokens: Tokens) -> Iterator[tuple[Hmm, float]]:
    """Endless EM steps. Each yields the new model and the log-likelihood per frame of the one before it."""
    floor = VARIANCE_FLOOR * tokens.vectors[::7].var(axis=0) + _TINY
    while True:
        found = accumulate(hmm, tokens)
        # A vanishing prior keeps a component that got no data where it was.
        outputs = _towards(hmm, found.sums, _TINY, floor)
        hmm = replace(outputs, start=_normalised(found.start), transitions=_normalised(found.transitions))
        yield hmm, found.log_likelihood


def _towards(prior: Hmm, sums: Sums, relevance: float, floor: Floats) -> Hmm:
    count, total = sums.count, sums.count + relevance
    means = (sums.first + relevance * prior.means) / total
    squares = (sums.second + relevance * (prior.variances + prior.means**2)) / total
    alpha = (count / total)[..., 0]
    weights = _normalised(alpha * _normalised(count[..., 0]) + (1 - alpha) * prior.weights)
    return replace(prior, weights=weights, means=means, variances=np.maximum(squares - means**2, floor))


def map_adapt(prior: Hmm, sums: Sums, *, relevance: float, means_only: bool = False) -> Hmm:
    """Eqs. 11 to 13, with one α for all three. Unlike eq. 11 as printed, each state's weights sum to one."""
    adapted = _towards(prior, sums, relevance, VARIANCE_FLOOR * prior.variances)
    return replace(prior, means=adapted.means) if means_only else adapted
