"""The front end as a stream: audio in; frames and a window every 100 ms out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ava_engine.frontend.cepstra import LEAD_FRAMES
from ava_engine.frontend.echo import EchoCanceller
from ava_engine.frontend.echo.meter import EchoMeter
from ava_engine.frontend.logmel import LOG_FLOOR, LogMelStream, Taper
from ava_engine.frontend.vad import SCORED_SHARE, detect_speech
from ava_engine.frontend.windows import Windows
from ava_engine.values import (
    BANDS,
    FRAME_SAMPLES,
    HOP_SAMPLES,
    RATE_HZ,
    STEP_FRAMES,
    WINDOW_FRAMES,
    AudioBlock,
    Flags,
    Floats,
    Ints,
)

RESIDUE_DB = 14.0
"""Where the canceller removed more than this, what is left is its own residue."""


@dataclass(frozen=True)
class Analysis:
    """What one block added."""

    samples: Floats
    """At 16 kHz, without what the device played."""
    frames: Floats
    windows: Windows
    ends: Ints
    """The sample at which each window ends."""
    removed_db: Floats
    """How much of each window was the device's own playback. NaN if none was to be heard."""

    @cached_property
    def _detected(self) -> tuple[Floats, Floats]:
        """Not before it is asked for: a window that is passed over needs no detector."""
        return detect_speech(self.windows, among=~self.residue)

    @property
    def share(self) -> Floats:
        """How much of each window is speech, other than the playback's."""
        return self._detected[0]

    @property
    def voice_logits(self) -> Floats:
        return self._detected[1]

    @cached_property
    def speech(self) -> Flags:
        return self.share >= SCORED_SHARE

    @property
    def residue(self) -> Flags:
        """Windows with nothing in them but the playback."""
        return self.removed_db >= RESIDUE_DB

    @property
    def blank(self) -> Flags:
        """Windows of digital silence, which no working microphone gives."""
        blank: Flags = self.windows.energy().max(axis=1) < LOG_FLOOR + 0.01
        return blank & ~self.residue


class Analyser:
    def __init__(self, *, taper: Taper = "povey", window_frames: int = WINDOW_FRAMES, start_sample: int = 0) -> None:
        self.position = start_sample
        """Samples at 16 kHz so far."""
        self._canceller = EchoCanceller()
        self._echo_meter = EchoMeter((window_frames - 1) * HOP_SAMPLES + FRAME_SAMPLES, start_sample)
        self._log_mel = LogMelStream(taper)
        self._length = window_frames
        self._kept: Floats = np.empty((0, BANDS), np.float32)
        self._kept_from_sample = start_sample
        self._next_start = 0

    def push(self, block: AudioBlock) -> Analysis:
        return self._analyse(self._canceller.push(block))

    def finish(self) -> Analysis:
        return self._analyse(self._canceller.flush())

    def _analyse(self, block: AudioBlock) -> Analysis:
        self.position += len(block.samples)
        new = self._log_mel.push(block.samples)
        frames = np.concatenate([self._kept, new])
        windows = Windows(
            frames, np.arange(self._next_start, len(frames) - self._length + 1, STEP_FRAMES), self._length
        )
        ends = self._kept_from_sample + (windows.starts + self._length - 1) * HOP_SAMPLES + FRAME_SAMPLES
        self._next_start += len(windows) * STEP_FRAMES
        dropped = max(0, self._next_start - LEAD_FRAMES)
        self._kept = frames[dropped:]
        self._next_start -= dropped
        self._kept_from_sample += dropped * HOP_SAMPLES
        return Analysis(block.samples, new, windows, ends, self._echo_meter.push(block, ends))


def analyse(samples: Floats, *, taper: Taper = "povey", window_frames: int = WINDOW_FRAMES) -> Analysis:
    """A whole recording at 16 kHz."""
    return Analyser(taper=taper, window_frames=window_frames).push(AudioBlock(samples, RATE_HZ))


def speech_windows(samples: Floats, *, taper: Taper = "povey", window_frames: int = WINDOW_FRAMES) -> Windows:
    """The windows of a recording that the pipeline would score."""
    found = analyse(samples, taper=taper, window_frames=window_frames)
    return found.windows.pick(found.speech)
