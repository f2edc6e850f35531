"""Training examples: a few words cut from an aligned clip, slowed, spaced out and put in a random room."""

import numpy as np
import soxr
from scipy.ndimage import uniform_filter1d

from ava_engine.passphrase.utterance import LEVEL
from ava_engine.passphrase.whisper import STEP_SAMPLES, whisper_log_mel
from ava_engine.values import HOP_SAMPLES, RATE_HZ, Floats, Ints
from ava_training.augment import Surroundings, coloured_noise, mix, unit_power
from ava_training.phrases.aligner import SILENCE, STATE, STATES_A_PHONE, WORD, WORD_EDGE, AlignedClip
from ava_training.phrases.transcripts import FIRST_VOWEL

_PAUSE = np.array([SILENCE, WORD_EDGE, WORD_EDGE, -1], np.int16)
_SPEEDS = np.arange(14, 19) / 16
"""Resampling moves the formants, as another throat would."""
_ONSET_FRAMES = 8
_DECAY_FRAMES = 12


def _word_shares(numbers: Ints) -> Floats:
    """Long words and those before a pause are the likelier: the others are slurred, as no word said alone is."""
    shares = np.minimum(np.bincount(numbers[numbers >= 0]), 35) ** 2.0
    before_a_pause = numbers[:-1][(numbers[:-1] >= 0) & (numbers[1:] < 0)]
    shares[before_a_pause] *= 3
    normalised: Floats = shares / shares.sum()
    return normalised


def _cut(clip: AlignedClip, first: int, last: int) -> tuple[Floats, Ints]:
    """These words of a clip. Where the speaker paused, they keep their own onset and decay."""
    numbers = clip.labels[:, WORD]
    inside = np.flatnonzero((numbers >= first) & (numbers <= last))
    start = inside[0]
    end = inside[-1] + 1
    if start > _ONSET_FRAMES and numbers[start - _ONSET_FRAMES : start].max() < 0:
        start -= _ONSET_FRAMES
    if end + _DECAY_FRAMES < len(numbers) and numbers[end : end + _DECAY_FRAMES].max() < 0:
        end += _DECAY_FRAMES
    samples = clip.samples[(start + 1) * HOP_SAMPLES : (end + 1) * HOP_SAMPLES].astype(np.float32)
    fade = np.minimum(np.arange(len(samples), dtype=np.float32) / HOP_SAMPLES, 1)
    return samples * fade * fade[::-1], clip.labels[start:end]


def _gated(random: np.random.Generator, samples: Floats) -> Floats:
    """A noise suppressor takes the weak consonants down with the noise."""
    envelope = uniform_filter1d(np.abs(samples), 3 * HOP_SAMPLES).clip(1e-6)
    gated: Floats = samples * np.minimum(envelope / samples.std(), 1) ** random.uniform(0.2, 0.8)
    return gated


def _slowed_places(random: np.random.Generator, labels: Ints, frames: int) -> Floats:
    """Where in `labels` each frame falls. A word said alone is slower than in a sentence, above all in its vowels."""
    slowing = random.uniform(-0.1, 0.65)
    is_vowel = (labels[:, STATE] >= STATES_A_PHONE * FIRST_VOWEL) & (labels[:, STATE] != SILENCE)
    durations = np.exp(slowing * np.where(is_vowel, 1.3, 0.6))
    return np.interp(np.arange(frames), np.cumsum(durations) - durations[0], np.arange(len(labels)))


class Examples:
    def __init__(self, clips: list[AlignedClip], surroundings: Surroundings) -> None:
        self._clips = clips
        self._surroundings = surroundings
        lengths = np.array([len(clip.labels) for clip in clips])
        self._shares = lengths / lengths.sum()

    def _pause(self, random: np.random.Generator, frames: int) -> tuple[Floats, Ints]:
        """Now and then it holds a knock or some other sound that is no part of the phrase."""
        samples: Floats = np.zeros(frames * HOP_SAMPLES, np.float32)
        if frames > 12 and random.random() < 0.15:
            noise = unit_power(self._surroundings.recorded_noise(random, len(samples)))
            samples = noise * np.hanning(len(samples)).astype(np.float32) ** 4 * random.uniform(0.1, 1)
        return samples, np.tile(_PAUSE, (frames, 1))

    def _words(self, random: np.random.Generator, frames: int) -> tuple[Floats, Ints]:
        """One speaker's words, run together or apart, and a label for each 10 ms."""
        clip = self._clips[random.choice(len(self._clips), p=self._shares)]
        shares = _word_shares(clip.labels[:, WORD])
        level = clip.samples[::7].std()
        longest_run = random.choice([1, 1, 3, 12])
        longest_pause = random.choice([8, 20, 36])
        pieces = [self._pause(random, int(random.integers(1, 16)))]
        while sum(len(labels) for _, labels in pieces) < frames:
            first = int(random.choice(len(shares), p=shares))
            samples, labels = _cut(clip, first, first + int(random.integers(longest_run)))
            gain = float(10 ** (random.normal(0, 3) / 20) / level)
            pieces.append((samples * gain, labels))
            pieces.append(self._pause(random, int(random.integers(longest_pause))))
        return np.concatenate([samples for samples, _ in pieces]), np.concatenate([labels for _, labels in pieces])

    def _heard(self, random: np.random.Generator, samples: Floats) -> Floats:
        if random.random() < 0.7:
            samples = self._surroundings.channel(random, samples)
        if random.random() < 0.25:
            samples = mix(samples, self._surroundings.recorded_noise(random, len(samples)), random.uniform(8, 30))
        if random.random() < 0.25:
            samples = _gated(random, samples)
        samples = mix(samples, coloured_noise(random, len(samples)), random.uniform(8, 60))
        return unit_power(samples) * float(LEVEL * 10 ** (random.normal(0, 3) / 20))

    def example(self, random: np.random.Generator, steps: int) -> tuple[Floats, Ints]:
        """Whisper's log-mel, [2 × steps, 80], and the labels, [steps, 4]."""
        frames = steps * STEP_SAMPLES // HOP_SAMPLES
        speed = random.choice(_SPEEDS)
        samples, labels = self._words(random, int(1.15 * frames * speed) + 6)
        samples = soxr.resample(samples, RATE_HZ * speed, RATE_HZ, "LQ")
        labels = labels[np.arange(0, len(labels), speed).astype(int)]
        places = _slowed_places(random, labels, frames)
        log_mel = whisper_log_mel(self._heard(random, samples[: (int(places[-1]) + 3) * HOP_SAMPLES]))
        below = places.astype(int)
        share = (places - below)[:, None]
        slowed = (1 - share) * log_mel[below] + share * log_mel[below + 1]
        return slowed.astype(np.float32), labels[below[::2]]

    def batch(self, seed: int, *, count: int, steps: int) -> tuple[Floats, Ints]:
        random = np.random.default_rng(seed)
        frames, labels = zip(*(self.example(random, steps) for _ in range(count)), strict=True)
        return np.stack(frames), np.stack(labels).astype(np.int64)
