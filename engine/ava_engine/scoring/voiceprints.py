"""Voiceprints from embeddings: one for a whole enrollment, and one for each manner of speaking in it."""

import numpy as np

from ava_engine.embedding.network import unit
from ava_engine.values import Floats, Ints

MOST_MANNERS = 6
_SEGMENT_WINDOWS = 3
_LEAST_WINDOWS_A_MANNER = 4
_WHOLE_WEIGHT = 0.5
"""A manner may rest on a second or two of speech, so it leans on the whole enrollment."""


def voiceprint(embeddings: Floats) -> Floats:
    """[windows, dimensions] -> [dimensions]: their mean, at the length that makes a dot product a cosine.

    The mean of a few windows is longer than that of many, by their own scatter. Its two halves share no
    scatter, so scaling by their product makes a short enrollment score as high as a long one.
    """
    mean = embeddings.mean(axis=0)
    half = max(1, len(embeddings) // 2)
    shared = embeddings[:half].mean(axis=0) @ embeddings[-half:].mean(axis=0)
    scaled: Floats = mean / np.sqrt(max(shared, mean @ mean / 2) + 1e-12)
    return scaled


def blend(voiceprints: Floats, other: Floats, *, weight: float) -> Floats:
    """Moves each of [voiceprints, dimensions] towards `other`. All count as of unit length, and so does the result."""
    apart = 1 - np.minimum(voiceprints @ other, 1)
    length = np.sqrt(1 - 2 * weight * (1 - weight) * apart)
    blended: Floats = ((1 - weight) * voiceprints + weight * other) / length[:, None]
    return blended


def clusters(embeddings: Floats, *, most: int) -> list[Ints]:
    """The rows of each cluster that Ward's method finds among segments of consecutive windows."""
    from scipy.cluster.hierarchy import fcluster, linkage  # Slow to import, and only enrollment needs it.

    if len(embeddings) < 2 * _SEGMENT_WINDOWS:
        return [np.arange(len(embeddings))]
    segments = np.array_split(embeddings, len(embeddings) // _SEGMENT_WINDOWS)
    means = unit(np.array([segment.mean(axis=0) for segment in segments]))
    labels = fcluster(linkage(means, "ward"), most, "maxclust")
    labels = labels.repeat([len(segment) for segment in segments])
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def voiceprints(embeddings: Floats) -> Floats:
    """[voiceprints, dimensions], the whole first. Takes carry no labels, so calm and lively are found by clustering."""
    whole = voiceprint(embeddings)
    groups = clusters(embeddings, most=MOST_MANNERS)
    manners = [voiceprint(embeddings[rows]) for rows in groups if len(rows) >= _LEAST_WINDOWS_A_MANNER]
    if not manners:
        return whole[None]
    return np.vstack([whole, blend(np.array(manners), whole, weight=_WHOLE_WEIGHT)])
