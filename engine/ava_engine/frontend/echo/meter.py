"""How much of each window the canceller took away."""

import numpy as np

from ava_engine.values import AudioBlock, Floats, Ints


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
        for row, end in enumerate(ends - self._first_sample if marks.any() else []):
            window = slice(end - self._window_samples, end)
            if marks[window].any():
                kept = np.square(samples[window], dtype=np.float64) + 1e-14
                heard = kept * 10 ** ((np.maximum(marks[window], 1) - 1) / 10)
                removed_db[row] = 10 * np.log10(heard.sum() / kept.sum())
        self._samples = samples[-self._window_samples :]
        self._marks = marks[-self._window_samples :]
        self._first_sample += len(samples) - len(self._samples)
        return removed_db
