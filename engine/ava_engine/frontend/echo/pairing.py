"""Lays a recording of the playback beside a recording of the microphone."""

from collections.abc import Iterable, Iterator

import numpy as np

from ava_engine.audio.resample import Resampler
from ava_engine.values import RATE_HZ, AudioBlock, Floats


def _at_one_rate(blocks: Iterable[AudioBlock]) -> Iterator[Floats]:
    resampler = Resampler()
    yield from map(resampler.push, blocks)
    yield resampler.flush()


def with_playback(heard: Iterable[AudioBlock], played: Iterable[AudioBlock]) -> Iterator[AudioBlock]:
    """Both start at the same instant. If the playback ends first, nothing played after it."""
    pieces = _at_one_rate(played)
    playback: Floats = np.empty(0, np.float32)
    for samples in _at_one_rate(heard):
        while len(playback) < len(samples):
            playback = np.concatenate([playback, next(pieces, np.zeros_like(samples))])
        yield AudioBlock(samples, RATE_HZ, playback[: len(samples)])
        playback = playback[len(samples) :]
