"""Matches an attempt against the references of a phrase. It checks the words, never the speaker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ava_engine.errors import Refused
from ava_engine.passphrase.compare import golden, merged, shortfall, worst_cells
from ava_engine.passphrase.methods import Cohort, Description, Method, Posteriorgram, Ubms
from ava_engine.passphrase.template import Calibration, Template
from ava_engine.passphrase.utterance import Utterance
from ava_engine.values import Floats, Ints

NO_SPEECH = "No speech was heard."
LEAST_DISTINCTIVENESS = 0.8
_SHORTEST_RATIO = 0.35
_LONGEST_RATIO = 2.8
_SHORT_RATIO = 0.65
_LONG_RATIO = 1.7


@dataclass(frozen=True)
class Comparison:
    """What a picture of the verdict needs."""

    reference: Utterance
    path: Ints
    """[cells, 2]: a step of the reference, and the step of the attempt that it is aligned with."""
    worst: slice
    """The cells that match least."""


@dataclass(frozen=True)
class HeardDigit:
    asked: str
    steps: Ints
    """Of the attempt. Empty if the digit was left out."""
    is_right: bool


@dataclass(frozen=True)
class Match:
    is_match: bool
    reason: str
    score: float | None = None
    """Higher is closer, and 0 is the threshold."""
    confidence: float | None = None
    """The chance, at even prior odds, that the words are right."""
    needed_confidence: float = 1
    """What it is at the threshold."""
    comparison: Comparison | None = None
    digits: tuple[HeardDigit, ...] = ()
    """Of a challenge, which has no comparison."""


@dataclass(frozen=True)
class _Scored:
    margin: float
    """Above the threshold."""
    score: float
    """Of the same sign."""
    length_ratio: float
    comparison: Comparison


class _Reference:
    """One recording, or the mean of several on the timing of one."""

    def __init__(self, said: Utterance, steps: Ints, template: Template, calibration: Calibration) -> None:
        self._said = said
        self._steps = steps
        self._template = template
        self._threshold = calibration.threshold(len(steps), template.cohort_level)
        self.method = template.method
        self.distinctiveness = calibration.distinctiveness(self._threshold, np.log(len(steps)))

    def compare(self, attempt: Description) -> _Scored:
        closeness, alignment = self._template.compare(attempt.vectors)
        path = np.column_stack([self._steps[alignment.rows], attempt.steps[alignment.columns]])
        weighing = self.method.weighing
        margin = closeness - self._threshold
        score = -shortfall(weighing, alignment, -margin) if margin < 0 and self.method.judges_words else margin
        comparison = Comparison(self._said, path, worst_cells(weighing, alignment))
        return _Scored(margin, score, len(attempt.steps) / len(self._steps), comparison)


def _chosen(method: Method, recordings: Sequence[Utterance], cohort: Floats, known: Calibration) -> list[_Reference]:
    """Recordings that agree are merged, if the method can. Otherwise: each of two, or the golden one of more."""
    described = [method.describe(said) for said in recordings]

    def reference(place: int, vectors: Floats) -> _Reference:
        return _Reference(recordings[place], described[place].steps, Template(method, vectors, cohort), known)

    best = golden(method, [one.vectors for one in described])
    alone = reference(best, described[best].vectors)
    others = described[:best] + described[best + 1 :]
    agreeing = [one.vectors for one in others if method.judges_words and alone.compare(one).margin >= 0]
    if agreeing:
        return [reference(best, merged(method, described[best].vectors, [described[best].vectors, *agreeing]))]
    if len(recordings) == 2:
        return [alone, reference(1, described[1].vectors)]
    return [alone]


def _reason(margin: float, length_ratio: float) -> str:
    if margin >= 0 and _SHORTEST_RATIO < length_ratio < _LONGEST_RATIO:
        return ""
    if length_ratio < _SHORT_RATIO:
        return "That was shorter than the phrase: part of it is missing."
    if length_ratio > _LONG_RATIO:
        return "That was longer than the phrase: there is other speech around it."
    return "The words are different."


class Matcher:
    def __init__(
        self,
        method: Method,
        references: Sequence[Utterance],
        cohort: Cohort,
        calibration: Calibration,
        *,
        ubms: Ubms | None = None,
        is_male: Sequence[bool] = (),
    ) -> None:
        """Given `ubms` and a reference of each sex, each is aligned under its own UBM (eq. 8).

        The UBMs tell the references' sex, unless `is_male` does.
        """
        if not references or not all(said.seconds for said in references):
            raise Refused("A reference holds no speech.")
        self._calibration = calibration
        groups = [(method, references)]
        if ubms and len(references) > 1:
            is_male = is_male or [ubms.sounds_male(said) for said in references]
            men = [said for said, male in zip(references, is_male, strict=True) if male]
            women = [said for said, male in zip(references, is_male, strict=True) if not male]
            if men and women:
                groups = [(Posteriorgram(ubms.male), men), (Posteriorgram(ubms.female), women)]
        self._groups = [_chosen(own, said, own.describe_cohort(cohort), calibration) for own, said in groups]

    @property
    def distinctiveness(self) -> float:
        """How often another person's right attempt would pass. Being like other phrases raises a threshold."""
        return max(reference.distinctiveness for group in self._groups for reference in group)

    def match(self, attempt: Utterance) -> Match:
        if not attempt.seconds:
            return Match(is_match=False, reason=NO_SPEECH)
        closest = []
        for group in self._groups:
            described = group[0].method.describe(attempt)
            closest.append(max((one.compare(described) for one in group), key=lambda scored: scored.margin))
        best = max(closest, key=lambda scored: scored.margin)
        margin = float(np.logaddexp.reduce([scored.margin for scored in closest]) - np.log(len(closest)))
        reason = _reason(margin, best.length_ratio)
        is_wrong_length = margin >= 0 and reason
        return Match(
            is_match=not reason,
            reason=reason,
            score=best.score if len(closest) == 1 else margin,
            confidence=0.0 if is_wrong_length else self._calibration.confidence(margin),
            needed_confidence=self._calibration.confidence(0),
            comparison=best.comparison,
        )
