"""What a tier's name and its texts say about it. Praat and ELAN leave their meaning to each project."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum

from ava_engine.names import LONGEST_NAME


class Kind(IntEnum):
    """Of one person's tiers, the lowest shows best when they spoke."""

    PLAIN = 0
    UTTERANCES = 1
    WORDS = 2
    PHONES = 3
    NOT_SPEECH = 4


_KIND_WORDS = {
    Kind.UTTERANCES: "utterance utt sentence phrase transcript transcription text tx txt ortho orthography orth speech "
    "spch ipu turn segment chunk ref trn default annotation",
    Kind.WORDS: "word token ort wrd align alignment",
    Kind.PHONES: "phone phon phoneme phonetic phn ipa sampa mau kan mas syllable syll vowel consonant",
    Kind.NOT_SPEECH: "note comment translation ft gloss pos morph morpheme lemma gesture gaze marker noise event sound "
    "silence pause tone tobi pitch stress prosody error topic language code background music overlap",
}
_KINDS = {word: kind for kind, words in _KIND_WORDS.items() for word in words.split()}
_ALSO_NAMES = ("Tobi", "Kan", "Mas", "Mau", "Ort")
_SEPARATORS = " -_@:.,/([])\"'"
_SILENCES = frozenset({"sil", "sp", "silence", "silent", "pause", "<eps>", "<p:>", "<p>", "#", "_", "-"})
_PARTICLES = frozenset("van von de der den da di du del la le al el bin ibn ben ter ten y e".split())
_MOST_NAME_WORDS = 5
_MOST_UNSPACED_LETTERS = 8


def _kind(word: str) -> Kind | None:
    if word in _ALSO_NAMES:
        return None
    word = word.casefold()
    return _KINDS.get(word, _KINDS.get(word.removesuffix("s")))


def split_name(name: str) -> tuple[str, Kind]:
    """The person, if the name has one, and the kind: "Ann - words", "tx@Ann", "Ann (Utterance)", "phones", "Ann"."""
    name = name.strip()
    words = list(re.finditer(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+", name[: 2 * LONGEST_NAME]))
    kinds = [_kind(word[0]) for word in words]
    if words and None not in kinds:
        return "", max(kind for kind in kinds if kind is not None)
    kind_part, at_sign, person = name.partition("@")
    if at_sign and "." not in person:  # With a dot it is an address, as meeting tools name people.
        kind = split_name(kind_part)[1]
        return person.strip(), Kind.NOT_SPEECH if kind is Kind.PLAIN else kind
    if words and kinds[-1] is not None:
        before = name[: words[-1].start()]
        if before[-1:] in _SEPARATORS:
            return before.strip(_SEPARATORS), kinds[-1]
        if before[-1:].isascii():  # As in tonicVowel, or S1words.
            return (before if before[-1].isdigit() else ""), kinds[-1]
    if words and kinds[0] is not None and words[0].start() == 0:
        after = name[words[0].end() :]
        if after.lstrip().startswith(("-", "_", ":", "(", "[")):
            return after.strip(_SEPARATORS), kinds[0]
    return name, Kind.PLAIN


def is_silence(text: str) -> bool:
    """Aligners mark their pauses."""
    text = text.strip().casefold()
    return text in _SILENCES or text.strip("<>[]{}()") in _SILENCES


def is_sentence(text: str) -> bool:
    words = text.split(None, _MOST_NAME_WORDS)
    if len(text) > LONGEST_NAME or len(words) > _MOST_NAME_WORDS:
        return True
    last = words[-1] if words else ""
    if last.endswith(("?", "!", "。", "？", "！")) or (last.endswith(".") and len(last) > len("Jr.")):
        return True
    if len(words) < 2:
        unspaced = sum(unicodedata.east_asian_width(letter) == "W" for letter in text)
        return unspaced > _MOST_UNSPACED_LETTERS
    return len(words) > 2 and (_has_plain_word(words) or (len(words) > 3 and text.isupper()))


def _has_plain_word(words: Sequence[str]) -> bool:
    return any(word[0].islower() and word not in _PARTICLES for word in words)


def is_written_as_name(text: str) -> bool:
    """With capitals or a number, as in "Ann Lee" and "spk 2"; or in a script that has no capitals."""
    return any(letter.isdigit() for letter in text) or not _has_plain_word(text.split())
