"""The digits in English, as the mean of many of AN4's speakers."""

import random
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from ava_engine.passphrase.compare import merged
from ava_engine.passphrase.digits import DIGITS, METHOD, DigitWords
from ava_engine.passphrase.methods import Description
from ava_engine.passphrase.template import Logistic
from ava_engine.passphrase.utterance import utterance
from ava_engine.runtime.demo import sample_voice
from ava_engine.values import Floats
from ava_training.corpora import read
from ava_training.phrases.thresholds import fit_logistic

_NAMES = dict(zip("ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE OH".split(), DIGITS + "O", strict=True))
_ROUNDS = 2
_LEAST_DIGITS = 5


def an4_texts(corpora: Path) -> list[tuple[str, str, Path]]:
    """(speaker, text, file). A speaker's name starts with m or f."""
    files = {path.stem: path for path in corpora.rglob("an4*_clstk/*/*.wav")}
    found = []
    for listing in sorted(corpora.rglob("an4_*.transcription")):
        for text, name in re.findall(r"^(?:<s>)?(.*?)(?:</s>)? *\((\S+)\)$", listing.read_text(), re.MULTILINE):
            found.append((name.split("-")[1], text.strip(), files[name]))
    return found


def an4_digits(corpora: Path) -> list[tuple[str, str, Description]]:
    """(speaker, digits, what was heard). "Oh" is written O."""
    rows = [(who, text.split(), file) for who, text, file in an4_texts(corpora)]
    numbers = [(who, words, utterance(read(file))) for who, words, file in rows if set(words) <= set(_NAMES)]
    return [
        (who, "".join(_NAMES[word] for word in words), METHOD.describe(said))
        for who, words, said in numbers
        if said.seconds
    ]


def english_digits(numbers: list[tuple[str, str, Description]]) -> DigitWords:
    """A synthetic voice's digits find the words in the real numbers, whose means then find them better."""
    ways = {digit: METHOD.describe(utterance(sample_voice("john", f"digit-{digit}"))).vectors for digit in DIGITS}
    ways["O"] = ways["0"][len(ways["0"]) // 2 :]
    for _ in range(_ROUNDS):
        known = DigitWords({digit: [way] for digit, way in ways.items()})
        examples: dict[str, list[Floats]] = defaultdict(list)
        for _, digits, heard in numbers:
            for digit, span in zip(digits, known.cut(digits, heard), strict=True):
                if span.stop > span.start:
                    examples[digit].append(heard.vectors[span])
        for digit, found in examples.items():
            typical = sorted(found, key=len)[len(found) * 2 // 3]
            ways[digit] = merged(METHOD, merged(METHOD, typical, found), found)
    return DigitWords({digit: [ways[digit]] for digit in DIGITS} | {"0": [ways["0"], ways["O"]]})


def challenge_confidence(numbers: list[tuple[str, str, Description]], words: DigitWords) -> Logistic:
    """From each number asked as it was said, and with one digit changed."""
    generator = random.Random(0)
    scores = []
    for _, digits, heard in (number for number in numbers if len(number[1]) >= _LEAST_DIGITS):
        said = digits.replace("O", "0")
        place = generator.randrange(len(said))
        other = generator.choice([digit for digit in DIGITS if digit not in said[max(0, place - 1) : place + 2]])
        changed = said[:place] + other + said[place + 1 :]
        scores += [words.read(asked, heard).scores.min() for asked in (said, changed)]
    return fit_logistic(np.array(scores)[:, None], np.arange(len(scores)) % 2 == 0, even_odds=True)
