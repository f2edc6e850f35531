"""Reads a row of digits against references for all ten: none may be clearly nearer a rival than its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ava_engine.passphrase.dtw import align, least_mean_cost
from ava_engine.passphrase.methods import Description, Phonetic
from ava_engine.passphrase.utterance import Utterance, utterance
from ava_engine.values import Floats, Ints

DIGITS = "0123456789"
METHOD = Phonetic()
"""Digits need no download, and so have one calibration."""
_SHORTEST_WORD_STEPS = 5
_LEAST_PAUSE_STEPS = 2
_CLEAR_PAUSE_STEPS = 10
"""Longer than the silence inside any word."""
_PAUSE_REACH_STEPS = 5
_SOFT_RANGE_DB = 45
_LEAST_LEAD = -0.25
"""A rival may be a little nearer. On AN4's numbers, this passes 4% of those with one wrong digit."""
_HIGHEST_COST = 0.85
"""A sound that costs more is no digit at all, whichever it is nearest."""


def _pauses(heard: Description) -> Ints:
    """How many steps of silence come before each vector."""
    return np.diff(heard.steps, prepend=heard.steps[0] - 1) - 1


def _spans(edges: Sequence[int]) -> list[slice]:
    return [slice(start, end) for start, end in pairwise(edges)]


def _pause_edges(heard: Description, least_steps: int, most_words: int) -> list[int]:
    """Both ends, and between them the longest pauses that leave no scrap of a word."""
    pauses = _pauses(heard)
    edges = [0, len(pauses)]
    for place in np.argsort(-pauses, kind="stable").tolist():
        if len(edges) > most_words or pauses[place] < least_steps:
            break
        if min(abs(place - edge) for edge in edges) >= _SHORTEST_WORD_STEPS:
            edges.append(place)
    return sorted(edges)


def _clear_words(heard: Description) -> list[slice]:
    return _spans(_pause_edges(heard, _CLEAR_PAUSE_STEPS, most_words=len(heard.steps)))


def spoken_digits(samples: Floats, count: int) -> Utterance:
    """Where words are missing, and listening further down finds just those, they were said softly."""
    said = utterance(samples)
    if said.seconds and len(_clear_words(METHOD.describe(said))) < count:
        with_soft = utterance(samples, range_db=_SOFT_RANGE_DB)
        if len(with_soft.samples) > len(said.samples) and len(_clear_words(METHOD.describe(with_soft))) == count:
            return with_soft
    return said


def holds_more_words(heard: Description, count: int) -> bool:
    return len(_clear_words(heard)) > count


def holds_fewer_words(heard: Description, count: int) -> bool:
    """Words that are run together count as one."""
    return len(_pause_edges(heard, _LEAST_PAUSE_STEPS, count)) - 1 < count


def cut_at_pauses(heard: Description, count: int) -> list[slice]:
    """In any language. Where pauses are too few, the longest stretch is halved."""
    edges = _pause_edges(heard, _LEAST_PAUSE_STEPS, count)
    while len(edges) <= count:
        longest = int(np.diff(edges).argmax())
        edges.insert(longest + 1, (edges[longest] + edges[longest + 1]) // 2)
    return _spans(edges)


@dataclass(frozen=True)
class Reading:
    """Each array has a value for each digit asked."""

    spans: list[slice]
    costs: Floats
    rival_costs: Floats
    """Of the nearest other digit."""

    @property
    def leads(self) -> Floats:
        """Above 0, the digit asked is the nearest."""
        leads: Floats = np.log(self.rival_costs / self.costs)
        return leads

    @property
    def scores(self) -> Floats:
        """A digit is right from 0 up."""
        scores: Floats = np.minimum(self.leads - _LEAST_LEAD, np.log(_HIGHEST_COST / self.costs))
        return scores

    @property
    def is_right(self) -> bool:
        return bool(self.scores.min() >= 0)


@dataclass(frozen=True)
class DigitWords:
    ways: dict[str, list[Floats]]
    """The ways to say each digit, the usual one first."""

    def _cost(self, digits: Sequence[str], word: Floats) -> float:
        """Of the nearest way to say any of these. 1 is as far as unrelated sounds are."""
        ways = [way for digit in digits for way in self.ways.get(digit, ())]
        costs = [least_mean_cost(METHOD.costs(way, word)) for way in ways if len(word)]
        return max(min(costs, default=1.0), 1e-3)

    def cut(self, digits: Sequence[str], heard: Description) -> list[slice]:
        """By alignment with these digits' references, so it needs no pauses; but a pause nearby is the better edge."""
        references = [self.ways[digit][0] for digit in digits]
        path = align(METHOD.costs(np.concatenate(references), heard.vectors))
        first_rows = np.cumsum([len(reference) for reference in references[:-1]], dtype=int)
        pauses = _pauses(heard)
        edges = [0]
        for edge in path.columns[np.searchsorted(path.rows, first_rows)].tolist():
            near = np.arange(max(edges[-1] + 1, edge - _PAUSE_REACH_STEPS), edge + _PAUSE_REACH_STEPS + 1)
            near = near[near < len(pauses)]
            if len(near) and pauses[near].max() >= _LEAST_PAUSE_STEPS:
                edge = int(near[pauses[near].argmax()])
            edges.append(max(edge, edges[-1]))
        return _spans([*edges, len(pauses)])

    def read_spans(self, digits: Sequence[str], heard: Description, spans: list[slice]) -> Reading:
        words = [(digit, heard.vectors[span]) for digit, span in zip(digits, spans, strict=True)]
        costs = [self._cost([digit], word) for digit, word in words]
        rival_costs = [self._cost(DIGITS.replace(digit, ""), word) for digit, word in words]
        return Reading(spans, np.array(costs), np.array(rival_costs))

    def read(self, digits: Sequence[str], heard: Description) -> Reading:
        reading = self.read_spans(digits, heard, self.cut(digits, heard))
        # A wrong digit draws the alignment to its neighbours. Clear pauses, if all are there, show where it is.
        words = _clear_words(heard)
        if reading.leads.min() <= 0 and len(words) == len(digits):
            return self.read_spans(digits, heard, words)
        return reading
