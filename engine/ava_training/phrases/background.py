"""What the background speakers give: the paper's UBMs, and the cohort of wrong phrases."""

from itertools import islice
from pathlib import Path

import numpy as np

from ava_engine.frontend.cepstra import Tokens
from ava_engine.hmm.estimate import baum_welch, kmeans_start
from ava_engine.hmm.model import Hmm
from ava_engine.passphrase.methods import Cohort, Ubms, Whispered, cepstra
from ava_engine.passphrase.utterance import Utterance, utterance
from ava_engine.scoring.room import in_random_rooms
from ava_engine.values import BANDS, RATE_HZ, Floats, Ints
from ava_training.corpora import read, read_table
from ava_training.phrases.projections import PHONE_AXES

_COMPONENTS = 1024
_EM_STEPS = 6
_CLIP_FRAMES = 250
_COHORT_SPEAKERS = 140
_COHORT_STEPS_EACH = 60


def background_speech(speech: Path, *, seconds: int, every: int = 1) -> list[tuple[str, Utterance]]:
    """Each recording's sex, M or F, and its start."""
    rows = read_table(speech / "background" / "files.tsv")[::every]
    return [(row["sex"], utterance(read(speech / "background" / row["file"])[: seconds * RATE_HZ])) for row in rows]


def _ubm(clips: list[Floats]) -> Hmm:
    vectors = np.concatenate([cepstra(clip) for clip in in_random_rooms(np.array(clips), seed=0)])[::2]
    tokens = Tokens(vectors, np.arange(len(vectors)).reshape(len(clips), -1))
    *_, (ubm, _) = islice(baum_welch(kmeans_start(vectors, states=1, mixtures=_COMPONENTS), tokens), _EM_STEPS)
    arrays = (ubm.start, ubm.transitions, ubm.weights, ubm.means, ubm.variances)
    return Hmm(*(array.astype(np.float32) for array in arrays))


def train_ubms(recordings: list[tuple[str, Utterance]]) -> Ubms:
    clips: dict[str, list[Floats]] = {"M": [], "F": []}
    for sex, said in recordings:
        frames = said.loud_frames if said.seconds else np.empty((0, BANDS))
        clips[sex] += list(frames[: len(frames) // _CLIP_FRAMES * _CLIP_FRAMES].reshape(-1, _CLIP_FRAMES, BANDS))
    return Ubms(everyone=_ubm(clips["M"] + clips["F"]), male=_ubm(clips["M"]), female=_ubm(clips["F"]))


def _bytes(vectors: Floats) -> Ints:
    """Only their directions matter."""
    scaled: Ints = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    return scaled


def gather_cohort(speech: Path, method: Whispered) -> Cohort:
    """A second or so of each of many speakers."""
    every = len(read_table(speech / "background" / "files.tsv")) // _COHORT_SPEAKERS
    recordings = [said for _, said in background_speech(speech, seconds=3, every=every) if said.seconds]
    described = np.concatenate([method.describe(said).vectors[:_COHORT_STEPS_EACH] for said in recordings])
    cepstral = np.concatenate([cepstra(said.loud_frames)[: 2 * _COHORT_STEPS_EACH] for said in recordings])
    phones, whisper = np.split(described, [PHONE_AXES], axis=1)
    return Cohort(cepstral.astype(np.float16), _bytes(phones), _bytes(whisper))
