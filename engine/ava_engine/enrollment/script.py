"""What a person is asked to say."""

import random
from dataclasses import dataclass

from ava_engine.assets import prompts

PHRASE_REPEATS = 8
DIGIT_PAIRS = 30
_SHORT_LINES = 5
_SHORT_FREE_TAKES = 4
_SHORT_PHRASE_REPEATS = 3
_DIGIT_ROUNDS = 2
_DIGITS_A_TAKE = 5
_S_A_WORD = 0.2
"""Faster than anyone reads aloud. A pause before this much speech is a breath, not the end."""
_LEAST_S = {"free": 6.0, "lively": 3.0, "phrase": 0.6}


@dataclass(frozen=True)
class Prompt:
    kind: str
    """reading, free, phrase, digits or lively."""
    text: str
    """Empty where the words are the speaker's own."""

    @property
    def least_s(self) -> float:
        if self.kind == "reading":
            return _S_A_WORD * len(self.text.split())
        return _LEAST_S.get(self.kind, 0.0)

    @property
    def least_words(self) -> int:
        """How many words are said one by one."""
        return len(self.text.split()) if self.kind == "digits" else 0


def digit_pairs(seed: int) -> list[Prompt]:
    """Every digit comes equally often, first and second, and never twice in a pair."""
    generator = random.Random(seed)
    steps = generator.sample(range(1, 10), DIGIT_PAIRS // 10)
    pairs = [Prompt("digits", f"{digit} {(digit + step) % 10}") for step in steps for digit in range(10)]
    return generator.sample(pairs, len(pairs))


def digit_rows(seed: int) -> list[Prompt]:
    """Four rows of five. The first two hold every digit once, and so do the last two."""
    generator = random.Random(seed)
    digits = [digit for _ in range(_DIGIT_ROUNDS) for digit in generator.sample("0123456789", 10)]
    starts = range(0, len(digits), _DIGITS_A_TAKE)
    return [Prompt("digits", " ".join(digits[start : start + _DIGITS_A_TAKE])) for start in starts]


def harvard_sentences(seed: int, count: int) -> list[Prompt]:
    return [Prompt("reading", line) for line in random.Random(seed).sample(prompts("harvard"), count)]


def lively_lines(*, free_speech: bool = False) -> list[Prompt]:
    """An excited voice is far from the same person's calm one, and needs a voiceprint of its own."""
    return [Prompt("lively", "" if free_speech else line) for line in prompts("lively")]


def enrollment_script(seed: int, *, free_speech: bool = False) -> list[Prompt]:
    """The paper's protocol (section 3). With `free_speech`, talking about anything stands in for the reading."""
    reading = [Prompt("free", "") if free_speech else Prompt("reading", line) for line in prompts("rainbow")]
    return [*reading, *[Prompt("phrase", "")] * PHRASE_REPEATS, *digit_pairs(seed)]


def short_script(seed: int, *, free_speech: bool = False) -> list[Prompt]:
    """The same three parts as the paper's protocol, in a quarter of the takes."""
    reading = enrollment_script(seed, free_speech=free_speech)[: _SHORT_FREE_TAKES if free_speech else _SHORT_LINES]
    return [*reading, *[Prompt("phrase", "")] * _SHORT_PHRASE_REPEATS, *digit_rows(seed)]
