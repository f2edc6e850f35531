"""Forced alignment from a flat start: three states a phone, each a Gaussian with one shared covariance."""

from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np
from scipy import fft

from ava_engine.arrays import pack, unpack
from ava_engine.frontend.logmel import log_mel
from ava_engine.values import HOP_SAMPLES, Flags, Floats, Ints
from ava_training.corpora import read
from ava_training.phrases.transcripts import PHONES, Transcript, find_transcripts

STATES_A_PHONE = 3
SILENCE = STATES_A_PHONE * len(PHONES)
"""The last state."""
WORD_EDGE = len(PHONES)
"""Stands for the neighbour of a word's first or last phone."""
STATE, BEFORE, AFTER, WORD = range(4)
_CEPSTRA = 14
_CONTEXT_FRAMES = np.array([-6, -3, -1, 0, 1, 3, 6])
_PASSES_ON_SHORT_CLIPS = 20
_PASSES_ON_ALL = 2


@dataclass(frozen=True)
class AlignedClip:
    samples: Ints
    """16-bit."""
    labels: Ints
    """[10 ms frames, 4]: the STATE, the phones BEFORE and AFTER it in its word, and that WORD's number or -1."""


@dataclass(frozen=True)
class _AlignedCorpus:
    clips: list[AlignedClip]


def _chain(transcript: Transcript) -> Ints:
    """[states, 4]: the labels that a clip passes through, with a silence around each word."""
    pause = (SILENCE, WORD_EDGE, WORD_EDGE, -1)
    rows = [pause]
    for number, word in enumerate(transcript.words):
        for before, phone, after in zip([WORD_EDGE, *word[:-1]], word, [*word[1:], WORD_EDGE], strict=True):
            rows += [(STATES_A_PHONE * phone + part, before, after, number) for part in range(STATES_A_PHONE)]
        rows.append(pause)
    return np.array(rows, np.int16)


def _cepstra(samples: Floats) -> Floats:
    frames = log_mel(samples)
    floored = np.logaddexp(frames, np.percentile(frames, 95, axis=0) - 9)
    vectors = fft.dct(floored, axis=1)[:, :_CEPSTRA]
    standard: Floats = (vectors - vectors.mean(axis=0)) / (vectors.std(axis=0) + 1e-6)
    return standard.astype(np.float32)


def _in_context(cepstra: Floats) -> Floats:
    rows = np.arange(len(cepstra))[:, None] + _CONTEXT_FRAMES
    stacked: Floats = cepstra.take(rows, axis=0, mode="clip").reshape(len(cepstra), -1)
    return stacked


@numba.njit  # type: ignore[untyped-decorator]
def _viterbi(scores: Floats, states: Ints) -> Ints:
    """The place in `states` of each frame. A silence may be skipped."""
    best = np.full(len(states), -np.inf)
    best[:2] = 0
    moves = np.zeros((len(scores), len(states)), np.int8)
    for frame in range(len(scores)):
        for place in range(len(states) - 1, -1, -1):
            move = 0
            if place > 0 and best[place - 1] > best[place]:
                move = 1
            if place > 1 and states[place - 1] == SILENCE and best[place - 2] > best[place - move]:
                move = 2
            best[place] = best[place - move] + scores[frame, states[place]]
            moves[frame, place] = move
    path = np.empty(len(scores), np.int64)
    place = len(states) - 2 + int(best[-1] > best[-2])
    for frame in range(len(scores) - 1, -1, -1):
        path[frame] = place
        place -= moves[frame, place]
    return path


def _flat_start(cepstra: Floats, chain: Ints) -> Ints:
    """The loud frames are shared out evenly among the phones, and the rest are silence."""
    level = cepstra[:, 0]
    is_loud: Flags = level > np.average(np.percentile(level, [5, 95]), weights=[0.75, 0.25])
    spoken = chain[chain[:, STATE] != SILENCE, STATE]
    states = np.full(len(cepstra), SILENCE)
    states[is_loud] = spoken[np.linspace(0, len(spoken), is_loud.sum(), endpoint=False).astype(int)]
    return states


def _fit(cepstra: list[Floats], states: list[Ints]) -> tuple[Floats, Floats]:
    """The weights and biases that give each state's log likelihood, up to a term that all share."""
    vectors = np.concatenate([_in_context(one)[::3] for one in cepstra])
    classes = np.concatenate([one[::3] for one in states])
    means = np.stack([vectors[classes == state].sum(axis=0) for state in range(SILENCE + 1)])
    means /= np.bincount(classes, minlength=SILENCE + 1)[:, None] + 1
    vectors -= means[classes]
    weights = np.linalg.solve(vectors.T @ vectors / len(vectors), means.T)
    return weights, -0.5 * np.einsum("sd,ds->s", means, weights)


def _align(transcripts: list[Transcript]) -> list[AlignedClip]:
    audio = []
    cepstra = []
    chains = []
    for transcript in transcripts:
        samples = read(transcript.file)
        chain = _chain(transcript)
        if len(samples) // HOP_SAMPLES > 1.2 * len(chain) + 3 and samples.any():
            audio.append((samples * (30000 / np.abs(samples).max())).astype(np.int16))
            cepstra.append(_cepstra(samples))
            chains.append(chain)
    states = [_flat_start(*pair) for pair in zip(cepstra, chains, strict=True)]
    everything = np.argsort([len(chain) for chain in chains])
    # A flat start is near the truth only in a short clip.
    rounds = [everything[: len(everything) // 3]] * _PASSES_ON_SHORT_CLIPS + [everything] * _PASSES_ON_ALL
    labels = {}
    known = rounds[0]
    for chosen in rounds:
        weights, biases = _fit([cepstra[at] for at in known], [states[at] for at in known])
        for at in chosen:
            labels[at] = chains[at][_viterbi(_in_context(cepstra[at]) @ weights + biases, chains[at][:, STATE].copy())]
            states[at] = labels[at][:, STATE]
        known = chosen
    return [AlignedClip(samples, labels[at]) for at, samples in enumerate(audio)]


def aligned_clips(corpora: Path, work: Path) -> list[AlignedClip]:
    """Aligned once, and then read from the work folder."""
    file = work / "phones.npz"
    if not file.exists():
        file.write_bytes(pack(_AlignedCorpus(_align(find_transcripts(corpora)))))
    return unpack(_AlignedCorpus, file.read_bytes()).clips
