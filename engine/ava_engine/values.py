"""The units and plain values that every layer shares."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

RATE_HZ = 16000
FRAME_SAMPLES = 400
HOP_SAMPLES = 160
FRAMES_PER_S = RATE_HZ // HOP_SAMPLES
BANDS = 80
WINDOW_FRAMES = 101
STEP_FRAMES = 10
STEP_S = STEP_FRAMES / FRAMES_PER_S

Progress = Callable[[str, float], None]
"""Told a stage's name and the share of the whole job that is done. It cancels by raising `Cancelled`."""


def no_progress(stage: str, fraction: float) -> None:
    """The `Progress` of a caller who is not watching."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """For a step that takes the job from `start` to `end`."""
    return lambda stage, fraction: progress(stage, start + fraction * (end - start))


class State(StrEnum):
    """What a tracker makes of the speech so far. Sessions store a state by its place here, so new ones go last."""

    LISTENING = "listening"
    OWNER = "owner"
    SUSPECT = "suspect"
    LOCKED = "locked"
    DEAF = "deaf"
    COVERED = "covered"


class SetAside(StrEnum):
    """Why a sound counts neither for the owner nor against."""

    SPEAKERS = "speakers"
    FAR = "far away"
    NOT_SPEECH = "not speech"


@dataclass(frozen=True)
class AudioBlock:
    """Mono samples in ±1 at the source's own rate."""

    samples: Floats
    rate_hz: int
    playback: Floats | None = None
    """What the device played meanwhile, sample for sample, if that is known. It is never stored."""
    echo: Ints | None = None
    """In place of `playback` once that is cancelled, a byte a sample: 0, or 1 plus the decibels that were removed."""


@dataclass(frozen=True)
class Gap:
    """Time in which the source delivered nothing, counted at `RATE_HZ`."""

    length_samples: int
    reason: str
