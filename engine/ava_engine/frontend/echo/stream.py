"""The canceller as a stream: any rate and any blocks in; 16 kHz without the playback out."""

import numpy as np

from ava_engine.audio.resample import Resampler
from ava_engine.frontend.echo.canceller import BlockCanceller
from ava_engine.frontend.echo.path import BLOCK_SAMPLES
from ava_engine.values import RATE_HZ, AudioBlock, Floats

_NOTHING: Floats = np.empty(0, np.float32)


class EchoCanceller:
    """Until a block comes with its playback, it only resamples."""

    def __init__(self) -> None:
        self._heard_resampler = Resampler()
        self._played_resampler = Resampler()
        self._canceller: BlockCanceller | None = None
        self._heard = _NOTHING
        self._played = _NOTHING

    def push(self, block: AudioBlock) -> AudioBlock:
        if block.echo is not None:
            return block
        heard = self._heard_resampler.push(block)
        if block.playback is None and self._canceller is None:
            return AudioBlock(heard, RATE_HZ)
        playback = np.zeros_like(block.samples) if block.playback is None else block.playback
        return self._cancel(heard, self._played_resampler.push(AudioBlock(playback, block.rate_hz)))

    def flush(self) -> AudioBlock:
        """What is still held: less than 20 ms, and the resampler's tail."""
        heard = self._heard_resampler.flush()
        if self._canceller is None:
            return AudioBlock(heard, RATE_HZ)
        length = len(self._heard) + len(heard)
        padding = np.zeros(-length % BLOCK_SAMPLES, np.float32)
        played = np.concatenate([self._played_resampler.flush(), np.zeros(length + len(padding), np.float32)])
        last = self._cancel(np.concatenate([heard, padding]), played)
        self._played = _NOTHING
        return AudioBlock(last.samples[:length], RATE_HZ, echo=None if last.echo is None else last.echo[:length])

    def _cancel(self, new_heard: Floats, new_played: Floats) -> AudioBlock:
        self._canceller = self._canceller or BlockCanceller()
        heard = np.concatenate([self._heard, new_heard])
        played = np.concatenate([self._played, new_played])
        length = min(len(heard), len(played)) // BLOCK_SAMPLES * BLOCK_SAMPLES
        self._heard = heard[length:]
        self._played = played[length:]
        if self._canceller.is_idle and not played.any():
            self._canceller.wait(length // BLOCK_SAMPLES)
            return AudioBlock(heard[:length], RATE_HZ)
        kept = np.empty(length, np.float32)
        echo = np.empty(length, np.uint8)
        for start in range(0, length, BLOCK_SAMPLES):
            block = slice(start, start + BLOCK_SAMPLES)
            kept[block], echo[block] = self._canceller.cancel(heard[block], played[block])
        return AudioBlock(kept, RATE_HZ, echo=echo if echo.any() else None)
