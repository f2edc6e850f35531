"""Synthetic laughs, coughs, cleared throats and hums in real people's voices.

Each takes its timbre from a vowel of the training speech. A voice alone then no longer tells the detector that
there is speech: it has to hear the changing sounds of words.
"""

from collections.abc import Callable

import numpy as np
import soxr
from scipy import fft
from scipy.ndimage import uniform_filter1d

from ava_engine.values import RATE_HZ, Floats
from ava_training.augment import smooth_curve, unit_power
from ava_training.detector.sounds import between

_VOWEL_SAMPLES = 2048
_LIFTER = 26
"""Cepstral coefficients that hold the formants and not the pitch."""


def _wander(random: np.random.Generator, length: int, rate_hz: float) -> Floats:
    """A random curve of unit spread that turns about `rate_hz` times a second."""
    knots = random.standard_normal(2 + int(length * rate_hz / RATE_HZ))
    curve: Floats = np.interp(np.linspace(0, len(knots) - 1, length), np.arange(len(knots)), knots)
    return curve


def _envelope(length: int, *, attack_s: float, decay_s: float) -> Floats:
    times = np.arange(length) / RATE_HZ
    release = np.minimum(1, times[::-1] / 0.03)
    shape: Floats = (1 - np.exp(-times / attack_s)) * np.exp(-times / decay_s) * release
    return shape


def _samples(random: np.random.Generator, shortest_s: float, longest_s: float) -> int:
    return int(between(random, shortest_s, longest_s) * RATE_HZ)


class Throat:
    """One person's vocal tract, held in the shape of the loudest vowel of `speech`."""

    def __init__(self, random: np.random.Generator, speech: Floats) -> None:
        self.random = random
        half = _VOWEL_SAMPLES // 2
        middle = half + int(uniform_filter1d(np.square(speech), _VOWEL_SAMPLES)[half:-half].argmax())
        self._vowel = unit_power(speech[middle - half : middle + half])
        cepstrum = fft.irfft(np.log(np.abs(fft.rfft(self._vowel * np.hanning(_VOWEL_SAMPLES))) + 1e-3))
        cepstrum[_LIFTER:-_LIFTER] = 0
        self._formants = np.exp(fft.rfft(cepstrum).real)
        self._is_recorded = random.random() < 0.5
        self._speed = between(random, 0.85, 1.5)
        self.pitch_hz = between(random, 95, 380)
        self.closed_above_hz = between(random, 250, 900) if random.random() < 0.35 else RATE_HZ

    def _filtered(self, source: Floats, response: Floats) -> Floats:
        size = fft.next_fast_len(len(source), real=True)
        hz = fft.rfftfreq(size, 1 / RATE_HZ)
        gain = np.interp(hz, np.linspace(0, RATE_HZ / 2, len(response)), response)
        gain *= smooth_curve(self.random, len(hz), spread_db=2.5) / (1 + (hz / self.closed_above_hz) ** 2)
        return unit_power(fft.irfft(fft.rfft(source, size) * gain, size)[: len(source)])

    def breath(self, length: int) -> Floats:
        return self._filtered(self.random.standard_normal(length), self._formants ** self.random.uniform(0.3, 0.9))

    def _pulses(self, pitch_hz: Floats, roughness: float) -> Floats:
        jitter = 1 + (0.005 + 0.15 * roughness) * _wander(self.random, len(pitch_hz), 150)
        phase = np.cumsum(pitch_hz * jitter) / RATE_HZ
        harmonics = int(RATE_HZ / 2 / pitch_hz.max())
        # The Dirichlet kernel: every harmonic at one level, with none folded back.
        pulses = np.sin((2 * harmonics + 1) * np.pi * phase) / (np.sin(np.pi * phase) + 1e-12) - 1
        return self._filtered(pulses, self._formants)

    def _stretched(self, bend: Floats) -> Floats:
        """The recorded vowel, read forwards and backwards for as long as it takes."""
        fine = soxr.resample(self._vowel, 1, 4, "LQ")
        position = 4 * np.cumsum(self._speed * bend) + self.random.uniform(0, 1500)
        there_and_back = np.concatenate([fine, fine[::-1]])
        return self._filtered(there_and_back.take(position.astype(int), mode="wrap"), np.ones(2))

    def voice(self, bend: Floats, *, roughness: float, breathiness: float) -> Floats:
        """`bend` is the pitch at each sample, as a multiple of this throat's own."""
        length = len(bend)
        voiced = self._stretched(bend) if self._is_recorded else self._pulses(self.pitch_hz * bend, roughness)
        shimmer = np.exp(roughness * _wander(self.random, length, between(self.random, 40, 200)))
        return unit_power(voiced * shimmer) + breathiness * self.breath(length)

    def glide(self, length: int, *, slope: float, arch: float = 0.1) -> Floats:
        """A `bend` that rises by `slope` in log pitch, give or take."""
        along = np.linspace(-0.5, 0.5, length)
        bend: Floats = np.exp(self.random.normal(slope, 0.15) * along - 4 * self.random.normal(arch, 0.1) * along**2)
        return bend


def _laugh(throat: Throat) -> list[Floats]:
    random = throat.random
    call_s = between(random, 0.06, 0.18)
    pause_s = between(random, 0.05, 0.16)
    breathiness = between(random, 0.04, 1.2)
    roughness = between(random, 0.03, 0.5)
    fall = random.normal(-0.04, 0.04)
    pieces = []
    for number in range(random.integers(2, 9)):
        length = int(call_s * random.lognormal(0, 0.25) * RATE_HZ * (2 if random.random() < 0.1 else 1))
        bend = throat.glide(length, slope=-0.1) * np.exp(fall * number + random.normal(0, 0.08))
        call = throat.voice(bend, roughness=roughness, breathiness=breathiness)
        call *= _envelope(length, attack_s=between(random, 0.005, 0.04), decay_s=between(random, 0.06, 0.6))
        aitch = throat.breath(int(pause_s * random.lognormal(0, 0.25) * RATE_HZ)) * min(0.4, 0.5 * breathiness)
        level = random.lognormal(2 * fall * number, 0.35)
        pieces += [level * aitch * random.uniform(0.2, 1), level * call]
    length = _samples(random, 0.15, 0.5)
    squeak = throat.voice(1.4 * throat.glide(length, slope=0.1), roughness=0.3, breathiness=between(random, 0.3, 8))
    return [*pieces, between(random, 0.05, 0.6) * unit_power(squeak) * np.hanning(length) ** 0.5]


def _cough(throat: Throat) -> list[Floats]:
    random = throat.random
    pieces: list[Floats] = []
    for _ in range(random.integers(1, 4)):
        length = _samples(random, 0.08, 0.3)
        blast = throat.voice(throat.glide(length, slope=-0.2), roughness=0.7, breathiness=between(random, 0.4, 5))
        blast = unit_power(blast) * _envelope(length, attack_s=0.004, decay_s=between(random, 0.04, 0.25))
        length = _samples(random, 0.05, 0.2)
        tail = throat.voice(throat.glide(length, slope=-0.3), roughness=random.uniform(0.05, 0.6), breathiness=0.2)
        tail *= between(random, 0.08, 1.2) * _envelope(length, attack_s=0.015, decay_s=0.15)
        pieces += [blast, tail, np.zeros(_samples(random, 0.02, 0.25))]
    return pieces


def _cleared_throat(throat: Throat) -> list[Floats]:
    random = throat.random
    throat.pitch_hz = between(random, 85, 260)
    if random.random() < 0.6:
        throat.closed_above_hz = between(random, 250, 1200)
    pieces: list[Floats] = []
    for _ in range(random.integers(1, 4)):
        length = _samples(random, 0.1, 0.5)
        bend = throat.glide(length, slope=-0.1)
        rasp = throat.voice(bend, roughness=random.uniform(0.4, 1.1), breathiness=between(random, 0.2, 2))
        clear = throat.voice(bend, roughness=between(random, 0.03, 0.4), breathiness=0.05)
        cleared = np.clip((np.linspace(0, 1, length) - random.uniform(0.1, 1)) * 6, 0, 1)
        grunt = (1 - cleared) * unit_power(rasp) + cleared * clear * between(random, 0.3, 1.5)
        grunt *= _envelope(length, attack_s=between(random, 0.004, 0.06), decay_s=between(random, 0.15, 1))
        pieces += [random.lognormal(0, 0.4) * grunt, np.zeros(_samples(random, 0.01, 0.15))]
    return pieces


def _hum(throat: Throat) -> list[Floats]:
    random = throat.random
    throat.closed_above_hz = between(random, 200, 700)
    notes = [np.full(_samples(random, 0.15, 0.7), 2 ** (random.integers(-4, 5) / 12)) for _ in range(4)]
    melody = uniform_filter1d(np.concatenate(notes), _samples(random, 0.03, 0.15))
    length = len(melody)
    bend = melody * (1 + 0.012 * _wander(random, length, 12))
    hum = throat.voice(bend, roughness=between(random, 0.01, 0.1), breathiness=between(random, 0.005, 0.1))
    return [hum * np.exp(0.4 * _wander(random, length, 5)) * _envelope(length, attack_s=0.04, decay_s=5)]


_KINDS: tuple[Callable[[Throat], list[Floats]], ...] = (
    _laugh,
    _laugh,
    _laugh,
    _cough,
    _cleared_throat,
    _cleared_throat,
    _hum,
)


def wordless_sound(random: np.random.Generator, speech: Floats) -> Floats:
    """As long as `speech`, and in its voice."""
    length = len(speech)
    pieces: list[Floats] = [np.zeros(_samples(random, 0.02, 0.8))]
    kind = _KINDS[random.integers(len(_KINDS))]
    while sum(map(len, pieces)) < length:
        pieces += [*kind(Throat(random, speech)), np.zeros(_samples(random, 0.05, 1.2))]
    track = np.concatenate(pieces).astype(np.float32)
    start = random.integers(min(len(track) - length, RATE_HZ // 2) + 1)
    return track[start : start + length]
