"""A recording of a phrase, with the silence around it gone and its pauses shortened."""

from dataclasses import dataclass, field

import numpy as np

from ava_engine.errors import BadInput
from ava_engine.frontend.analysis import analyse
from ava_engine.frontend.logmel import log_mel, loudness
from ava_engine.passphrase.phones import hear_phones
from ava_engine.passphrase.whisper import FRAMES_A_STEP, STEP_S, STEP_SAMPLES, whisper_log_mel
from ava_engine.values import HOP_SAMPLES, RATE_HZ, Flags, Floats, Ints

LONGEST_PHRASE_S = 30
LEVEL = 0.08
_DITHER = LEVEL / 1000
"""Makes digital silence a pause like any other."""
_RANGE_DB = 26
_ABOVE_NOISE_DB = 13
_DIGITAL_SILENCE_DB = 80
_LEAST_LOUD_STEPS = 8
_LEAST_VOICED_WINDOWS = 3
_LONGEST_WORD_STEPS = 50
_LEAST_PHONE_STEPS = 4
_SURELY_A_PHONE = 0.01


@dataclass(frozen=True)
class _Margin:
    frames_before: int
    frames_after: int

    def around(self, is_sound: Flags) -> Flags:
        reach = np.ones(self.frames_before + 1 + self.frames_after)
        return np.convolve(is_sound, reach)[self.frames_before : -self.frames_after] > 0


_LOUD_MARGIN = _Margin(frames_before=8, frames_after=13)
_KEPT_MARGIN = _Margin(frames_before=18, frames_after=28)
"""Reaches the weak consonants at a word's edges, such as the s of "stop" and the t of "left"."""


@dataclass(frozen=True)
class Utterance:
    samples: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    """The stretches in and near sound, joined, at one level. Empty if there is no speech."""
    loud_steps: Ints = field(default_factory=lambda: np.empty(0, int))
    """The steps that are speech by their level alone."""

    @property
    def seconds(self) -> float:
        """Of speech, without the pauses."""
        return len(self.loud_steps) * STEP_S

    @property
    def frames(self) -> Floats:
        return log_mel(self.samples)

    @property
    def loud_samples(self) -> Floats:
        return self.samples.reshape(-1, STEP_SAMPLES)[self.loud_steps].ravel()

    @property
    def loud_frames(self) -> Floats:
        """Two for each loud step."""
        return log_mel(np.pad(self.loud_samples, HOP_SAMPLES, "reflect"))


def _sounding_steps(frames: Floats, range_db: float) -> tuple[Flags, Flags]:
    """Those that are kept, and those of them that are loud."""
    level_db = 10 * np.log10(np.convolve(loudness(np.exp(frames)), np.ones(3) / 3, "same"))
    loud_db = np.percentile(level_db[level_db > level_db.max() - 20], 80)
    # Digital silence around a recording says nothing of its noise.
    is_recorded = level_db > loud_db - _DIGITAL_SILENCE_DB
    noise_db = np.percentile(level_db[is_recorded], 10)
    above = level_db > min(max(loud_db - range_db, noise_db + _ABOVE_NOISE_DB), loud_db - 10)
    lasting = np.convolve(above, np.ones(7), "same") >= 6  # Not a click.
    steps = slice(0, len(frames) - 1, FRAMES_A_STEP)
    return _KEPT_MARGIN.around(lasting)[steps], (_LOUD_MARGIN.around(lasting) & is_recorded)[steps]


def _is_one_word(said: Utterance) -> bool:
    """The speech detector judges whole seconds, and can miss one short word."""
    if len(said.loud_steps) > _LONGEST_WORD_STEPS:
        return False
    silence = hear_phones(whisper_log_mel(said.samples)).silence
    return bool(np.count_nonzero(silence < _SURELY_A_PHONE) >= _LEAST_PHONE_STEPS)


def utterance(samples: Floats, *, range_db: float = _RANGE_DB) -> Utterance:
    """Sound more than `range_db` below the loud speech is taken for the room's."""
    if len(samples) > LONGEST_PHRASE_S * RATE_HZ:
        raise BadInput(f"A phrase can be at most {LONGEST_PHRASE_S} seconds long.")
    padded = np.pad(samples, RATE_HZ // 2)
    found = analyse(padded)
    is_kept, is_loud = _sounding_steps(found.frames, range_db)
    steps = padded[HOP_SAMPLES // 2 :][: len(is_kept) * STEP_SAMPLES].reshape(-1, STEP_SAMPLES)
    if is_loud.sum() < _LEAST_LOUD_STEPS or not steps[is_loud].std():
        return Utterance()
    kept = steps[is_kept].ravel() * (LEVEL / steps[is_loud].std())
    kept += _DITHER * np.random.default_rng(0).standard_normal(len(kept), np.float32)
    said = Utterance(kept, np.flatnonzero(is_loud[is_kept]))
    is_speech = np.count_nonzero(found.share) >= _LEAST_VOICED_WINDOWS or _is_one_word(said)
    return said if is_speech else Utterance()
