"""Learns a person's digits, in any language, from rows that they read; and checks each row as it is recorded."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ava_engine.errors import Refused
from ava_engine.passphrase.compare import merged
from ava_engine.passphrase.digits import (
    DIGITS,
    METHOD,
    DigitWords,
    cut_at_pauses,
    holds_fewer_words,
    holds_more_words,
)
from ava_engine.passphrase.methods import Description
from ava_engine.values import Floats

_ENGLISH_COST = 0.45
"""English digits typically cost 0.23, and other words 0.7."""
_ENOUGH_EXAMPLES = 3


@dataclass(frozen=True)
class Row:
    digits: list[str]
    """As they were shown."""
    heard: Description


def _is_english(row: Row, english: DigitWords) -> bool:
    """The digits shown, in English."""
    reading = english.read(row.digits, row.heard)
    return bool(reading.costs.mean() < _ENGLISH_COST) and reading.is_right


def _words(examples: dict[str, list[Floats]]) -> DigitWords:
    return DigitWords({digit: [merged(METHOD, found[0], found)] for digit, found in examples.items()})


def _learned(rows: Iterable[Row], english: DigitWords) -> tuple[DigitWords, bool]:
    """And whether they are English. Once all ten are known, a row that disagrees with them is passed over."""
    examples: dict[str, list[Floats]] = defaultdict(list)
    are_english = []
    for row in rows:
        is_english = _is_english(row, english)
        if len(examples) == len(DIGITS):
            reading = _words(examples).read(row.digits, row.heard)
            if not reading.is_right:
                continue
            spans = reading.spans
        elif is_english:
            spans = english.read(row.digits, row.heard).spans
        else:
            spans = cut_at_pauses(row.heard, len(row.digits))
        are_english.append(is_english)
        for digit, span in zip(row.digits, spans, strict=True):
            if span.stop > span.start:
                examples[digit].append(row.heard.vectors[span])
        if all(len(examples.get(digit, ())) >= _ENOUGH_EXAMPLES for digit in DIGITS):
            break
    return _words(examples), 2 * sum(are_english) > len(are_english)


def own_words(newest_first: Iterable[Row], english: DigitWords) -> DigitWords:
    """The English ones stand in until all ten are recorded, and stay beside those of someone who speaks English."""
    own, is_english = _learned(newest_first, english)
    if len(own.ways) < len(DIGITS):
        return english
    if is_english:
        return DigitWords({digit: own.ways[digit] + english.ways[digit] for digit in DIGITS})
    return own


def check_row(row: Row, earlier: Iterable[Row], english: DigitWords) -> None:
    """Raises `Refused`. The first time that a digit is said in another language, there is nothing to check it by."""
    count = len(row.digits)
    if holds_more_words(row.heard, count):
        raise Refused("That was more than the digits shown. Please read them again.")
    if _is_english(row, english):
        return
    own, speaks_english = _learned(earlier, english)
    spans = cut_at_pauses(row.heard, count)
    as_english = english.read_spans(row.digits, row.heard, spans)
    sounds_english = not own.ways and np.minimum(as_english.costs, as_english.rival_costs).mean() < _ENGLISH_COST
    if speaks_english or sounds_english:
        if not english.read(row.digits, row.heard).is_right:
            raise Refused("Those were not the digits shown. Please read them again.")
        return
    if holds_fewer_words(row.heard, count):
        raise Refused("Not all the digits were heard. Say them one by one, with a short pause between.")
    for digit, span in zip(row.digits, spans, strict=True):
        if digit in own.ways and not own.read_spans([digit], row.heard, [span]).is_right:
            raise Refused(f"That {digit} was not like your earlier one. Read them again, or start the digits afresh.")
