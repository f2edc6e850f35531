"""Phrases joined from single words, and each reference's right and wrong attempts among them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ava_engine.passphrase.utterance import Utterance, utterance
from ava_engine.values import Floats
from ava_training.corpora import read

Speaker = dict[str, Floats]
"""A recording of each word."""
KINDS = ("right", "one word wrong", "other", "other, same speaker")
_RIGHT_SAYERS = 4
_NEAR_SAYERS = 3
_REFERENCES_A_PHRASE = 2
_MOST_ATTEMPTS_A_KIND = 16


@dataclass(frozen=True)
class Phrase:
    speaker: int
    words: tuple[str, ...]
    said: Utterance
    is_reference: bool


def read_speakers(folder: Path) -> list[Speaker]:
    return [{path.stem: read(path) for path in sorted(speaker.iterdir())} for speaker in sorted(folder.iterdir())]


def _texts(speakers: list[Speaker], length: int, count: int) -> Iterator[tuple[int, list[str], bool]]:
    """Who says what, and whether as a reference. A few people say each phrase, and a few get one word wrong."""
    random = np.random.default_rng(length)
    if length == 1:
        yield from ((who, [word], True) for who, speaker in enumerate(speakers) for word in speaker)
        return
    while count:
        known = list(speakers[random.integers(len(speakers))])
        words = random.choice(known, length, replace=length > len(known) - 2).tolist()
        able = [who for who in random.permutation(len(speakers)).tolist() if set(words) <= set(speakers[who])]
        if len(able) < _RIGHT_SAYERS:
            continue
        count -= 1
        yield from ((who, words, place < _REFERENCES_A_PHRASE) for place, who in enumerate(able[:_RIGHT_SAYERS]))
        for who in able[_REFERENCES_A_PHRASE:][-_NEAR_SAYERS:]:
            near = list(words)
            place = random.integers(length)
            near[place] = random.choice([word for word in speakers[who] if word != words[place]])
            yield who, near, False


def spoken_phrases(speakers: list[Speaker], *, length: int, count: int) -> list[Phrase]:
    """`count` phrases of `length` words; or, for one word, all that there are."""
    phrases = [
        Phrase(who, tuple(words), utterance(np.concatenate([speakers[who][word] for word in words])), is_reference)
        for who, words, is_reference in _texts(speakers, length, count)
    ]
    return [phrase for phrase in phrases if phrase.said.seconds]


def _kind(reference: Phrase, attempt: Phrase) -> str | None:
    wrong = sum(asked != said for asked, said in zip(reference.words, attempt.words, strict=True))
    is_same_speaker = attempt.speaker == reference.speaker
    if wrong == 0:
        return None if is_same_speaker else "right"  # There is one recording of each word.
    if wrong == 1 and len(reference.words) > 1:
        return None if is_same_speaker else "one word wrong"
    return "other, same speaker" if is_same_speaker else "other"


def attempts_at(reference: int, phrases: list[Phrase]) -> dict[str, list[int]]:
    """Places in `phrases`, by kind."""
    order = np.random.default_rng(reference).permutation(len(phrases)).tolist()
    kinds = {place: _kind(phrases[reference], phrases[place]) for place in order}
    return {kind: [place for place in order if kinds[place] == kind][:_MOST_ATTEMPTS_A_KIND] for kind in KINDS}
