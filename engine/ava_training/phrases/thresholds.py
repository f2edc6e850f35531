"""Fits a method's thresholds, confidence and distinctiveness to the calibration words."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from ava_engine.passphrase.methods import Cohort, Method
from ava_engine.passphrase.template import Calibration, Logistic, Template
from ava_engine.values import Flags, Floats
from ava_training.phrases.trials import KINDS, Phrase, attempts_at

WRONG_PHRASES_PASSED = 0.015
"""At each length, by other people and by the reference's speaker alike."""
WRONG_WORDS_PASSED = {"whisper": 0.06, "phones": 0.1}
"""Of phrases with one word wrong. The paper's methods cannot tell those from right ones."""
_NO_FLOOR = -1e9
_RIDGE = 1e-6


@dataclass(frozen=True)
class Trial:
    words: int
    kind: str
    steps: int
    cohort_level: float
    closeness: float


def run_trials(method: Method, cohort: Cohort, phrases: list[Phrase]) -> list[Trial]:
    rivals = method.describe_cohort(cohort)
    described = [method.describe(phrase.said).vectors for phrase in phrases]
    trials = []
    for reference, phrase in enumerate(phrases):
        if not phrase.is_reference:
            continue
        template = Template(method, described[reference], rivals)
        known = (len(template.vectors), template.cohort_level)
        for kind, places in attempts_at(reference, phrases).items():
            trials += [Trial(len(phrase.words), kind, *known, template.compare(described[at])[0]) for at in places]
    return trials


def fit_logistic(measures: Floats, outcomes: Flags, *, even_odds: bool) -> Logistic:
    signs = np.where(outcomes, 1, -1)
    shares = np.where(outcomes, 1 / outcomes.sum(), 1 / (~outcomes).sum()) if even_odds else None

    def loss(weights: Floats) -> float:
        losses = np.logaddexp(0, -signs * (measures @ weights[:-1] + weights[-1]))
        return float(np.average(losses, weights=shares) + _RIDGE * weights @ weights)

    *weights, bias = optimize.minimize(loss, np.zeros(measures.shape[1] + 1)).x.tolist()
    return Logistic(tuple(weights), bias)


def calibrate(name: str, trials: list[Trial]) -> Calibration:
    words = np.array([trial.words for trial in trials])
    kinds = np.array([trial.kind for trial in trials])
    steps = np.array([trial.steps for trial in trials])
    levels = np.array([trial.cohort_level for trial in trials])
    closeness = np.array([trial.closeness for trial in trials])
    lengths = []
    margins = []
    for count in np.unique(words):
        wrong = [(closeness - levels)[(words == count) & (kinds == kind)] for kind in ("other", "other, same speaker")]
        lengths.append(float(np.median(steps[words == count])))
        margins.append(max(float(np.quantile(scores, 1 - WRONG_PHRASES_PASSED)) for scores in wrong))
    floor = _NO_FLOOR
    if name in WRONG_WORDS_PASSED:
        floor = float(np.quantile(closeness[(kinds == "one word wrong") & (words > 2)], 1 - WRONG_WORDS_PASSED[name]))
    thresholds = np.maximum(floor, levels + np.interp(steps, lengths, margins))
    scores = closeness - thresholds
    for count in np.unique(words):
        passed = {kind: scores[(words == count) & (kinds == kind)] >= 0 for kind in KINDS}
        shares = [f"{kind} {found.mean():.1%}" for kind, found in passed.items() if len(found)]
        print(f"{name}, {count} words, passed: {'; '.join(shares)}", flush=True)
    is_right = kinds == "right"
    traits = np.column_stack([thresholds, np.log(steps)])[is_right]
    return Calibration(
        lengths=tuple(lengths),
        margins=tuple(margins),
        floor=floor,
        confidence=fit_logistic(scores[:, None], is_right, even_odds=True),
        distinctiveness=fit_logistic(traits, scores[is_right] >= 0, even_odds=False),
    )
