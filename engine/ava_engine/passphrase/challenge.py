"""Fresh random digits, which a recording of an earlier answer cannot supply."""

import random
from dataclasses import dataclass

import numpy as np

from ava_engine.passphrase.digits import DIGITS, METHOD, DigitWords, Reading, holds_more_words
from ava_engine.passphrase.match import NO_SPEECH, HeardDigit, Match
from ava_engine.passphrase.template import Logistic
from ava_engine.passphrase.utterance import Utterance
from ava_engine.values import Floats

DIGITS_ASKED = 8
_HIGHEST_COST = 0.85
"""A sound that costs more is no digit at all, whichever it is nearest."""


def digit_scores(reading: Reading) -> Floats:
    """A digit is right from 0 up."""
    scores: Floats = np.minimum(reading.leads, np.log(_HIGHEST_COST / reading.costs))
    return scores


@dataclass(frozen=True)
class Challenge:
    digits: list[str]

    @classmethod
    def draw(cls, generator: random.Random | None = None) -> "Challenge":
        """No digit comes again within three, so that a reader keeps their place."""
        generator = generator or random.SystemRandom()
        digits: list[str] = []
        while len(digits) < DIGITS_ASKED:
            digits.append(generator.choice([digit for digit in DIGITS if digit not in digits[-2:]]))
        return cls(digits)

    def check(self, answer: Utterance, words: DigitWords, confidence: Logistic) -> Match:
        """The score is the least lead of any digit over its nearest rival."""
        if not answer.seconds:
            return Match(is_match=False, reason=NO_SPEECH)
        heard = METHOD.describe(answer)
        reading = words.read(self.digits, heard)
        scores = digit_scores(reading)
        score = float(scores.min())
        digits = tuple(
            HeardDigit(digit, heard.steps[span], is_right=bool(own >= 0))
            for digit, span, own in zip(self.digits, reading.spans, scores, strict=True)
        )
        wrong = [digit.asked for digit in digits if not digit.is_right]
        reason = ""
        chance = confidence(score)
        if len(wrong) == 1:
            reason = f"The {wrong[0]} was not heard."
        elif wrong:
            reason = "Those were not the digits shown."
        elif holds_more_words(heard, len(digits) + 1):  # One more may be a breath or a cleared throat.
            reason = "That was more than the digits shown."
            chance = 0.0
        return Match(not reason, reason, score, chance, needed_confidence=confidence(0), digits=digits)
