"""One reference, ready to be matched: its rivals in the cohort, and the threshold that they give it."""

from dataclasses import dataclass

import numpy as np

from ava_engine.passphrase.compare import closeness
from ava_engine.passphrase.dtw import Alignment, align
from ava_engine.passphrase.methods import Method
from ava_engine.values import Floats

_NEAREST_RIVALS = 0.02
"""The share of the cohort's steps that count as a step's rivals."""
_DEVIATIONS = 2
_MOST_WRONG_PHRASES = 200
_MOST_CELLS = 3_000_000
_LONGEST_TRIED_STEPS = 200
"""A longer reference takes the threshold of its first four seconds. More words only make it harder to pass."""


@dataclass(frozen=True)
class Logistic:
    weights: tuple[float, ...]
    bias: float

    def __call__(self, *measures: float) -> float:
        return float(0.5 + 0.5 * np.tanh((np.dot(self.weights, measures) + self.bias) / 2))


@dataclass(frozen=True)
class Calibration:
    """For one method, from the calibration words."""

    lengths: tuple[float, ...]
    """Of references, in steps."""
    margins: tuple[float, ...]
    """At each length: how far the threshold lies above the reference's `cohort_level`."""
    floor: float
    """The lowest threshold. It refuses a phrase with one wrong word, which is far closer than the cohort is."""
    confidence: Logistic
    """The chance that the words are right, from the margin above the threshold."""
    distinctiveness: Logistic
    """The chance that another person's right attempt passes, from the threshold and the log of the length."""

    def threshold(self, steps: int, cohort_level: float) -> float:
        return max(self.floor, cohort_level + float(np.interp(steps, self.lengths, self.margins)))


@dataclass(frozen=True)
class Calibrations:
    by_method: dict[str, Calibration]
    challenge: Logistic
    """The chance that a challenge was answered rightly, from the score."""


class Template:
    def __init__(self, method: Method, vectors: Floats, cohort: Floats) -> None:
        """`cohort` is as the same method describes it."""
        self.method = method
        self.vectors = vectors
        costs = method.costs(vectors, cohort)
        nearest = max(1, round(_NEAREST_RIVALS * len(cohort)))
        rival_costs = np.partition(costs, nearest, axis=1)[:, :nearest].mean(axis=1, keepdims=True)
        self._forgiven = method.weighing.rivals * rival_costs
        wrong = self._wrong_scores((costs - self._forgiven)[:_LONGEST_TRIED_STEPS])
        self.cohort_level = float(wrong.mean() + _DEVIATIONS * wrong.std())
        """The closeness that few of the cohort's phrases reach."""

    def _wrong_scores(self, costs: Floats) -> Floats:
        """Of stretches of the cohort that are as long as the reference."""
        length = len(costs)
        count = min(_MOST_WRONG_PHRASES, _MOST_CELLS // length**2)
        starts = np.linspace(0, costs.shape[1] - length, count).astype(int)
        grids = np.stack([costs[:, start : start + length] for start in starts])
        return closeness(self.method.weighing, grids, align(grids))

    def compare(self, attempt: Floats) -> tuple[float, Alignment]:
        """Higher is closer."""
        costs = self.method.costs(self.vectors, attempt) - self._forgiven
        alignment = align(costs)
        return float(closeness(self.method.weighing, costs, alignment)), alignment
