"""How close two descriptions are, where they differ most, and what several of one phrase have in common."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ava_engine.passphrase.dtw import Alignment, align
from ava_engine.passphrase.methods import Method, Weighing
from ava_engine.passphrase.whisper import STEP_S
from ava_engine.values import Floats


def _stretch_cells(weighing: Weighing) -> int:
    return round(2 * weighing.stretch_s / STEP_S)


def closeness(weighing: Weighing, costs: Floats, alignment: Alignment) -> Floats:
    """[..., rows, columns] -> [...]. Higher is closer."""
    worst = alignment.stretch_costs(_stretch_cells(weighing)).max(axis=-1)
    bag_of_frames = (costs.min(axis=-1).sum(axis=-1) + costs.min(axis=-2).sum(axis=-1)) / sum(costs.shape[-2:])
    path = weighing.worst * worst + (1 - weighing.worst) * alignment.costs.mean(axis=-1)
    score: Floats = weighing.bag * bag_of_frames - path
    return score


def shortfall(weighing: Weighing, alignment: Alignment, worst_shortfall: float) -> float:
    """How far the stretches fall below the threshold on average, given how far the worst does.

    The worst stretch alone would put a phrase with one wrong word as far off as one with none right.
    """
    stretches = alignment.stretch_costs(_stretch_cells(weighing))
    return float(np.maximum(worst_shortfall - weighing.worst * (stretches.max() - stretches), 0).mean())


def worst_cells(weighing: Weighing, alignment: Alignment) -> slice:
    """The run of a path that costs most above its usual cost, which takes in a wrong word of any length."""
    worst = alignment.stretch_costs(_stretch_cells(weighing)).max()
    level = (worst + np.percentile(alignment.costs, 35)) / 2
    excess = np.cumsum(np.insert(alignment.costs - level, 0, 0))
    end = max(1, int((excess - np.minimum.accumulate(excess)).argmax()))
    return slice(int(excess[:end].argmin()), end)


def golden(method: Method, described: Sequence[Floats]) -> int:
    """The reference that the others match best (section 3.1). The median keeps one bad take from deciding."""
    if len(described) < 3:
        return 0
    scores = np.full((len(described), len(described)), np.nan)
    for one, other in combinations(range(len(described)), 2):
        costs = method.costs(described[one], described[other])
        scores[one, other] = scores[other, one] = closeness(method.weighing, costs, align(costs))
    return int(np.nanmedian(scores, axis=1).argmax())


def merged(method: Method, base: Floats, described: Sequence[Floats]) -> Floats:
    """The mean of several descriptions, each warped onto `base`. A step then costs the mean of its costs."""
    total = np.zeros_like(base)
    for vectors in described:
        path = align(method.costs(base, vectors))
        shares = 1 / np.bincount(path.rows)[path.rows]
        np.add.at(total, path.rows, vectors[path.columns] * shares[:, None])
    return total / len(described)
