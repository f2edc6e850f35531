"""Finds the training clips that have a text, and spells each text in phones with eSpeak NG."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ava_training.corpora import find_speech, read_table

PHONES = "pbtdkɡʔqmnŋɲfvθðszʃʒxɣhħʕlɹrjwiɪyeɛøæaɑʌəɚɔoʊuɯ"
FIRST_VOWEL = PHONES.index("i")
# Rare sounds count as their nearest common one. Stress, length and tone marks are dropped.
_NEAREST = str.maketrans("ʈɖcɟgɳɴʋβɕʂçʑʐχʁɦɫɭʎɾɻɽɥɨᵻʉʏɵœɐɒɜɤ", "tdkɡɡnŋvvʃʃʃʒʒxɣhlllrɹrwɪɪuyøøəɔɚʌ")
_LANGUAGES = (
    "ar as ca cs cv cy de el en eo es et eu fa fi fr ga-IE hi hu ia id it ka lt lv mn nl or pa-IN pl pt ro ru sl "
    "sv-SE ta tr tt"
).split()
"""Those of Common Voice 6.1 that eSpeak NG spells in plain IPA."""
_CLIPS_A_SPEAKER = {"librispeech": 24, "speechocean": 6, "commonvoice": 36}


@dataclass(frozen=True)
class Transcript:
    file: Path
    words: list[list[int]]
    """Each word's phones, as places in `PHONES`."""


def _texts(root: Path) -> Iterator[tuple[str, tuple[str, str]]]:
    """A clip's name without its suffix; then its language and its text."""
    for listing in [*root.rglob("[0-9]*.trans.txt"), *root.rglob("train/text"), *root.rglob("test/text")]:
        for line in listing.read_text(encoding="utf-8").splitlines():
            name, text = line.split(maxsplit=1)
            yield name, ("en-us", text.lower())
    for table in root.rglob("validated.tsv"):
        for row in read_table(table):
            if row.get("locale") in _LANGUAGES:
                language = "en-us" if row["locale"] == "en" else row["locale"].split("-")[0]
                yield Path(row["path"]).stem, (language, row["sentence"])


def find_transcripts(root: Path) -> list[Transcript]:
    """From LibriSpeech, speechocean762 and Common Voice. AN4 is kept back for calibration."""
    from piper.phonemize_espeak import EspeakPhonemizer

    espeak = EspeakPhonemizer()
    texts = dict(_texts(root))
    taken: Counter[str] = Counter()
    found = []
    for speaker, file in find_speech(root):
        if file.stem not in texts or taken[speaker] >= _CLIPS_A_SPEAKER.get(speaker.split("-")[0], 0):
            continue
        taken[speaker] += 1
        spelled = " ".join("".join(sentence) for sentence in espeak.phonemize(*texts[file.stem]))
        words = [
            [PHONES.index(sound) for sound in word if sound in PHONES] for word in spelled.translate(_NEAREST).split()
        ]
        if any(words):
            found.append(Transcript(file, [word for word in words if word]))
    return found
