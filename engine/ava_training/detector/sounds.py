"""Synthetic stand-ins for sounds that the noise corpora lack: keys, knocks, coughs, calls, birds and instruments."""

from collections.abc import Callable

import numpy as np
from scipy import fft

from ava_engine.values import RATE_HZ, Floats
from ava_training.augment import coloured_noise, smooth_curve, unit_power

Sound = Callable[[np.random.Generator, Floats], Floats]
"""Makes one event over the given times in seconds."""


def between(random: np.random.Generator, low: float, high: float) -> float:
    """Drawn evenly on a logarithmic scale."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _scatter(random: np.random.Generator, length: int, event: Sound, *, count: int, longest_s: float) -> Floats:
    track = np.zeros(length, np.float32)
    for start in random.integers(length - 400, size=count):
        times = np.arange(min(length - start, int(longest_s * RATE_HZ)), dtype=np.float32) / RATE_HZ
        track[start : start + len(times)] += random.uniform(0.3, 1) * event(random, times)
    return track


def _resonant_noise(random: np.random.Generator, length: int) -> Floats:
    size = fft.next_fast_len(length, real=True)
    spectrum = fft.rfft(coloured_noise(random, size))
    noise: Floats = fft.irfft(spectrum * smooth_curve(random, len(spectrum), spread_db=7, knots=20), size)
    return unit_power(noise[:length])


def _click(random: np.random.Generator, times: Floats) -> Floats:
    click: Floats = _resonant_noise(random, len(times)) * np.exp(-times / between(random, 0.002, 0.03))
    return click


def _knock(random: np.random.Generator, times: Floats) -> Floats:
    modes = [np.sin(2 * np.pi * between(random, 60, 2500) * times) * random.random() for _ in range(5)]
    ring: Floats = np.sum(modes, axis=0) * np.exp(-times / between(random, 0.015, 0.2))
    return ring + 0.5 * _click(random, times)


def _burst(random: np.random.Generator, times: Floats) -> Floats:
    """Breathy noise, with a short rough voicing at the end as in a cough."""
    decay_s = between(random, 0.04, 0.25)
    envelope = (1 - np.exp(-times / between(random, 0.003, 0.1))) * np.exp(-times / decay_s)
    pitch_hz = between(random, 130, 450) * np.exp(np.cumsum(random.normal(0, 0.004, len(times))) - times)
    buzz = (np.cumsum(pitch_hz) / RATE_HZ % 1 - 0.5) * np.exp(-(((times - 1.5 * decay_s) / 0.035) ** 2))
    burst: Floats = _resonant_noise(random, len(times)) * envelope + random.uniform(-0.5, 1.5) * buzz
    return burst


def _instrument(random: np.random.Generator) -> Sound:
    partials = np.arange(1, 17)
    levels = partials ** -random.uniform(0.4, 2.5) * random.lognormal(0, 0.7, len(partials))
    attack_s, decay_s, root_hz = between(random, 0.003, 0.12), between(random, 0.1, 3), between(random, 70, 600)
    vibrato, glide = random.choice([0, 0, 0.004, 0.015]), random.choice([0, 0, 0, 0, 1]) * random.normal(0, 0.6)

    def note(random: np.random.Generator, times: Floats) -> Floats:
        pitch_hz = root_hz * 2 ** (random.integers(18) / 12)
        cycles = np.cumsum(pitch_hz * (1 + vibrato * np.sin(35 * times)) * np.exp(glide * times)) / RATE_HZ
        shape = fft.irfft(np.append(0, levels * (partials * pitch_hz < 7600)), 1024)
        release = np.clip((between(random, 0.12, 1.2) - times) / 0.03, 0, 1)
        envelope = (1 - np.exp(-times / attack_s)) * np.exp(-times / decay_s) * release
        played: Floats = unit_power(shape)[(cycles * 1024).astype(int) % 1024] * envelope
        return played

    return note


def _call(random: np.random.Generator, times: Floats) -> Floats:
    """An animal's: a rough buzz whose pitch rises and falls, through one fixed throat."""
    length_s, arch = between(random, 0.15, 1.2), random.normal(0.2, 0.3)
    swell = np.sin(np.pi * np.minimum(times / length_s, 1))
    wander = np.cumsum(random.normal(0, between(random, 2e-4, 3e-3), len(times)))
    buzz = np.cumsum(between(random, 150, 1100) * np.exp(arch * swell + wander)) / RATE_HZ % 1 - 0.5
    size = fft.next_fast_len(len(times), real=True)
    spectrum = fft.rfft(buzz + random.normal(0, between(random, 0.003, 0.1), len(times)), size)
    voiced = fft.irfft(spectrum * smooth_curve(random, len(spectrum), spread_db=9, knots=16), size)[: len(times)]
    called: Floats = unit_power(voiced) * np.abs(swell) ** 0.5
    return called


def _bird(random: np.random.Generator) -> Sound:
    """Whistles and trills, from a dove's pitch to a wren's."""
    centre_hz = between(random, 400, 5500)
    overtone = between(random, 0.003, 0.5)

    def chirp(random: np.random.Generator, times: Floats) -> Floats:
        along = np.minimum(times / between(random, 0.04, 0.5), 1)
        sweep = np.interp(along, np.linspace(0, 1, 4), random.normal(0, 0.2, 4))
        trill = random.choice([0, 0.03, 0.12]) * np.sin(2 * np.pi * between(random, 10, 90) * times)
        pitch_hz = np.minimum(centre_hz * np.exp(sweep + trill), 7800)
        phase = 2 * np.pi * np.cumsum(pitch_hz) / RATE_HZ
        tone = np.sin(phase) + overtone * (pitch_hz < 3900) * np.sin(2 * phase)
        sung: Floats = tone * np.sin(np.pi * along)
        return sung

    return chirp


def birdsong(random: np.random.Generator, length: int) -> Floats:
    return _scatter(random, length, _bird(random), count=int(random.integers(1, 11)), longest_s=0.5)


def everyday_sound(random: np.random.Generator, length: int) -> Floats:
    event, most, longest_s = [
        (_click, 16, 0.12),
        (_knock, 5, 0.5),
        (_burst, 4, 0.6),
        (_call, 2, 1.2),
        (_instrument(random), 4, 1.2),
        (_instrument(random), 9, 1.2),
    ][random.integers(6)]
    return _scatter(random, length, event, count=int(random.integers(1, most + 1)), longest_s=longest_s)
