"""A simulated room and loudspeaker for the synthetic voices."""

import numpy as np
import soxr
from scipy.signal import butter, fftconvolve, lfilter

from ava_engine.values import RATE_HZ
from samples import clip


def silence(length_s):
    return np.zeros(round(length_s * RATE_HZ), np.float32)


def talk(who, length_s, *, start_s=0, db=0):
    """Everybody is equally loud."""
    samples = clip(who, "talk")
    taken = samples.take(round(start_s * RATE_HZ) + np.arange(round(length_s * RATE_HZ)), mode="wrap")
    return (0.04 * 10 ** (db / 20) / samples.std() * taken).astype(np.float32)


def in_room(samples, wet=0.3):
    times = np.arange(RATE_HZ // 3) / RATE_HZ
    response = np.random.default_rng(1).standard_normal(len(times)) * 10 ** (-3 * times / 0.35)
    response *= wet / np.linalg.norm(response)
    response[0] = 1
    return (fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)]).astype(np.float32)


def played(samples, *, delay_s=0.1, drift=50e-6):
    """As the microphone hears it from a small loudspeaker on a clock of its own."""
    late = np.concatenate([silence(delay_s), soxr.resample(samples, RATE_HZ, RATE_HZ * (1 + drift)), silence(0.1)])
    return in_room(lfilter(*butter(2, 200, "high", fs=RATE_HZ), late)[: len(samples)])
