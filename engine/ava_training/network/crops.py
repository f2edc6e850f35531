"""Training batches: two differently augmented windows of each of many speakers."""

import numpy as np
import soxr
from scipy import fft

from ava_engine.values import FRAME_SAMPLES, HOP_SAMPLES, RATE_HZ, WINDOW_FRAMES, Floats, Ints
from ava_training.augment import Surroundings, coloured_noise, unit_power
from ava_training.corpora import SPECTRUM_BINS, Corpus, Recording
from ava_training.network import spectra

SPEEDS = (0.86, 0.93, 1.0, 1.07, 1.14)
"""Each speed moves pitch and formants enough to count as another speaker."""
WINDOW_SAMPLES = (WINDOW_FRAMES - 1) * HOP_SAMPLES + FRAME_SAMPLES
LEAD_SAMPLES = RATE_HZ // 4
"""Audio before the window, whose echo falls into it."""
SURROUNDINGS_A_BATCH = 12
EQUALISED_SHARE = 0.5
OTHER_MOOD_SHARE = 0.25
NOISY_SHARE = 0.8
_LEVEL = 0.05
_GREATEST_EQUALISATION = 3.0
"""In nats of power. A band that a recording lacks cannot be brought back."""


class Crops:
    def __init__(self, corpus: Corpus, surroundings: Surroundings) -> None:
        self._corpus = corpus
        self._surroundings = surroundings
        # A speaker with more speech is drawn more often, but far less than in proportion.
        amounts = [sum(len(one.centres) for one in recordings) for recordings in corpus.speakers]
        weights = np.minimum(amounts, 4000) ** 0.6
        self._chances = weights / weights.sum()
        self.classes = len(corpus.speakers) * len(SPEEDS)

    def speakers(self, random: np.random.Generator, count: int) -> Ints:
        return random.choice(len(self._chances), count, replace=False, p=self._chances)

    def _two_recordings(self, random: np.random.Generator, speaker: int) -> list[Recording]:
        """Different ones, where the speaker has several."""
        recordings = self._corpus.speakers[speaker]
        return [recordings[at] for at in random.choice(len(recordings), 2, replace=len(recordings) == 1)]

    def _crop(self, random: np.random.Generator, recording: Recording, speed: float) -> Floats:
        length = LEAD_SAMPLES + WINDOW_SAMPLES
        start = random.choice(recording.centres) - int((LEAD_SAMPLES + WINDOW_SAMPLES / 2) * speed)
        samples = self._corpus.samples[start : start + int(length * speed) + 8].astype(np.float32)
        changed: Floats = samples if speed == 1 else soxr.resample(samples, RATE_HZ * speed, RATE_HZ, "MQ")
        return np.asarray(changed[:length])

    def clean(self, random: np.random.Generator, speaker: int, speed: float = 1.0) -> Floats:
        """A lead and a window of one speaker."""
        return self._crop(random, self._two_recordings(random, speaker)[0], speed)

    def _noise(self, random: np.random.Generator, length: int) -> Floats:
        kind = random.random()
        if kind < 0.4:
            return self._surroundings.recorded_noise(random, length)
        if kind < 0.88:
            return coloured_noise(random, length)
        talkers = [unit_power(self.clean(random, other)) for other in random.integers(len(self._chances), size=15)]
        return np.resize(np.reshape(talkers, (5, -1)).sum(axis=0), length)

    def _heard(self, random: np.random.Generator, clean: Floats, long_term: Floats) -> Floats:
        """Log-mel windows of several crops in one room, with one microphone and one noise."""
        if random.random() < EQUALISED_SHARE:
            clean = _equalised(clean, long_term, amount=random.uniform(0.4, 1))
        crops = self._surroundings.channel(random, clean)[:, -WINDOW_SAMPLES:]
        power = spectra.power_spectra(np.array([_LEVEL * unit_power(crop) for crop in crops]))
        for row in np.flatnonzero(random.random(len(power)) < OTHER_MOOD_SHARE):
            power[row] = spectra.in_another_mood(random, power[row])
        if random.random() < NOISY_SHARE:
            level = _LEVEL * 10 ** (-random.uniform(4, 40) / 20)
            noise = spectra.power_spectra(level * unit_power(self._noise(random, 3 * RATE_HZ)))
            starts = random.integers(len(noise) - WINDOW_FRAMES, size=len(power))
            power += noise[starts[:, None] + np.arange(WINDOW_FRAMES)]
            if random.random() < 0.15:
                power = spectra.with_noise_suppression(random, power, noise)
        if random.random() < 0.1:
            power = spectra.with_automatic_gain(random, power)
        if random.random() < 0.15:
            power = spectra.through_codec(random, power)
        return spectra.to_log_mel(power)

    def batch(self, step: int, speakers: int) -> tuple[Floats, Ints]:
        """Windows [2 * speakers, frames, bands] and classes; rows i and i + speakers are one voice.

        Different voices share their surroundings and one voice's two windows never do. Otherwise nothing
        would teach the network that two people at one desk are no more alike than two people apart.
        """
        random = np.random.default_rng(step)
        who = self.speakers(random, speakers)
        speed_numbers = np.tile(random.integers(len(SPEEDS), size=speakers), 2)
        speeds = np.take(SPEEDS, speed_numbers)
        firsts, seconds = zip(*(self._two_recordings(random, speaker) for speaker in who), strict=True)
        drawn = list(zip(firsts + seconds, speeds, strict=True))
        clean = np.array([self._crop(random, recording, speed) for recording, speed in drawn])
        bins = np.arange(SPECTRUM_BINS)
        long_term = np.array([np.interp(bins / speed, bins, recording.spectrum) for recording, speed in drawn])
        groups = np.split(np.arange(len(drawn)), SURROUNDINGS_A_BATCH)
        windows = np.concatenate([self._heard(random, clean[rows], long_term[rows]) for rows in groups])
        return windows, np.tile(who, 2) * len(SPEEDS) + speed_numbers


def _equalised(crops: Floats, long_term: Floats, *, amount: float) -> Floats:
    """Moves each crop's recording towards the group's long-term spectrum, so that its microphone cannot name it."""
    cepstra = fft.dct(long_term.mean(axis=0) - long_term, norm="ortho")
    cepstra[:, 0] = 0
    cepstra[:, 16:] = 0  # Finer detail is the voice's.
    log_gain = amount * fft.idct(cepstra, norm="ortho").clip(-_GREATEST_EQUALISATION, _GREATEST_EQUALISATION)
    size = fft.next_fast_len(crops.shape[1], real=True)
    position = np.linspace(0, SPECTRUM_BINS - 1, size // 2 + 1)
    gain = np.array([np.interp(position, np.arange(SPECTRUM_BINS), row) for row in np.exp(log_gain / 2)], np.float32)
    equalised: Floats = fft.irfft(fft.rfft(crops, size) * gain, size)[:, : crops.shape[1]]
    return equalised
