"""Changes to short-time spectra: a livelier voice, and what a laptop does to its microphone's signal."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import uniform_filter1d

from ava_engine.frontend.logmel import FFT_SAMPLES, FULL_SCALE, LOG_FLOOR, PREEMPHASIS, filterbank
from ava_engine.values import FRAME_SAMPLES, HOP_SAMPLES, RATE_HZ, Floats

_BINS = FFT_SAMPLES // 2 + 1
_HZ = np.linspace(0, RATE_HZ / 2, _BINS, dtype=np.float32)
_TAPER = (FULL_SCALE * np.hanning(FRAME_SAMPLES) ** 0.85).astype(np.float32)
_ENVELOPE_CEPSTRA = 30
"""Under 2 ms of quefrency: the formants, and none of the harmonics of a pitch below 500 Hz."""


def power_spectra(samples: Floats) -> Floats:
    """[..., samples] -> [..., frames, bins], framed as the engine's log-mel is, in single precision for speed."""
    emphasised = samples.astype(np.float32)
    emphasised[..., 1:] -= PREEMPHASIS * emphasised[..., :-1]
    frames = sliding_window_view(emphasised, FRAME_SAMPLES, axis=-1)[..., ::HOP_SAMPLES, :]
    spectra = fft.rfft(frames * _TAPER, FFT_SAMPLES)
    power: Floats = spectra.real**2 + spectra.imag**2
    return power


def to_log_mel(power: Floats) -> Floats:
    frames: Floats = np.log(np.maximum(power @ filterbank().astype(np.float32), np.exp(np.float32(LOG_FLOOR))))
    return frames


@cache
def _envelope_basis() -> Floats:
    basis: Floats = fft.dct(np.eye(_BINS, dtype=np.float32), norm="ortho")[:, :_ENVELOPE_CEPSTRA]
    return basis


def in_another_mood(random: np.random.Generator, power: Floats) -> Floats:
    """One window with its pitch raised and swinging, its formants kept, and the flatter spectrum of effort."""
    log_power = np.log(power + 1e-3)
    envelope = log_power @ _envelope_basis() @ _envelope_basis().T
    effort = random.uniform(-0.3, 1)
    phase = np.linspace(0, random.uniform(2, 10), len(power)) + random.uniform(0, 2 * np.pi)
    semitones = 8 * effort + random.uniform(0, 3) * np.sin(phase)
    source = np.arange(_BINS) * 2 ** (-semitones[:, None] / 12)
    source = np.minimum(source, 2 * (_BINS - 1) - source).clip(0, _BINS - 1.001)  # Mirrored at the top.
    below = source.astype(int)
    harmonics = log_power - envelope
    lower, upper = (np.take_along_axis(harmonics, below + step, axis=1) for step in (0, 1))
    moved = lower + (source - below) * (upper - lower)
    lift_db = effort * random.uniform(0, 14) * np.interp(_HZ, [200, 1000, 3000, 8000], [0, 0.7, 1, 0.6])
    changed: Floats = np.exp(envelope + moved + lift_db * np.log(10) / 10).astype(np.float32)
    changed *= power.sum() / changed.sum()
    return changed


def with_noise_suppression(random: np.random.Generator, power: Floats, noise: Floats) -> Floats:
    """A Wiener gain with a floor, against the mean of the [frames, bins] `noise`."""
    smoothed = uniform_filter1d(power, 3, axis=-2)
    gain = np.maximum(1 - random.uniform(1, 3) * noise.mean(axis=0) / (smoothed + 1e-3), random.uniform(0.1, 0.4))
    suppressed: Floats = power * np.square(gain)
    return suppressed


def with_automatic_gain(random: np.random.Generator, power: Floats) -> Floats:
    level = uniform_filter1d(power.sum(axis=-1, keepdims=True), int(random.integers(15, 60)), axis=-2)
    level = np.maximum(level / level.max(axis=-2, keepdims=True), 0.01)
    evened: Floats = power * level ** -random.uniform(0.2, 0.7)
    return evened


def through_codec(random: np.random.Generator, power: Floats) -> Floats:
    """As a transform codec at a low rate: above some frequency, only each band's energy is kept."""
    kept_bins = int(random.integers(_BINS // 5, _BINS * 3 // 4))
    coded = power.copy()
    smeared = uniform_filter1d(power[..., kept_bins:], 16, axis=-1)
    coded[..., kept_bins:] = np.abs(smeared) * random.standard_exponential(smeared.shape, np.float32)
    return coded
