"""How much of each window the canceller took away."""

import numpy as np

from ava_engine.values import AudioBlock, Floats, Ints

_POWER_GAINS = 10 ** ((np.maximum(np.arange(256), 1) - 1) / 10)
"""For each mark, how much louder the microphone was than what is left."""


class EchoMeter:
    def __init__(self, window_samples: int, start_sample: int) -> None:
        self._window_samples = window_samples
        self._first_sample = start_sample
        self._samples: Floats = np.empty(0, np.float32)
        self._marks: Ints = np.empty(0, np.uint8)

    def push(self, block: AudioBlock, ends: Ints) -> Floats:
        """Decibels, for the windows that end within this cancelled block. NaN where no playback was to be heard."""
        samples = np.concatenate([self._samples, block.samples])
        marks = np.concatenate(
            [self._marks, np.zeros(len(block.samples), np.uint8) if block.echo is None else block.echo]
        )
        removed_db = np.full(len(ends), np.nan)
        if len(ends) and marks.any():
            kept = np.square(samples, dtype=np.float64) + 1e-14
            heard = kept * _POWER_GAINS[marks]
            for row, end in enumerate(ends - self._first_sample):
                window = slice(end - self._window_samples, end)
                if marks[window].any():
                    removed_db[row] = 10 * np.log10(heard[window].sum() / kept[window].sum())
        self._samples = samples[-self._window_samples :]
        self._marks = marks[-self._window_samples :]
        self._first_sample += len(samples) - len(self._samples)
        return removed_db
