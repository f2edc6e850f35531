"""The calibration speakers, all in one simulated room at a time so that the room cannot tell them apart."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import fft, signal
from scipy.stats import gmean

from ava_engine.values import RATE_HZ, Floats
from ava_training.augment import coloured_noise, mix, smooth_curve, unit_power
from ava_training.corpora import read, read_table


@dataclass(frozen=True)
class Setting:
    room: str | None = None
    noise: str | None = None
    """A file in the noise folder, or None for synthetic steady noise."""
    enroll_snr_db: float = 30
    test_snr_db: float = 30
    microphone_db: float = 0
    shares_microphone: bool = False
    """Every recording is given the same long-term spectrum, which takes each reader's own microphone away."""
    is_one_sitting: bool = False
    """The test is the end of the enrollment's own recording, so the owner's microphone is surely the same."""


SETTINGS = {
    "clean": Setting(),
    "bedroom": Setting("colonial-bedroom-no-treatment"),
    "laptop": Setting("old-home-living-room", "heavy-rain", 25, 22, microphone_db=4),
    "noisy": Setting("hotel-room-1-xy-balloon", "stream", 30, 10),
    "one-microphone": Setting("colonial-bedroom-light-treatment", None, 35, 35, shares_microphone=True),
    "one-sitting": Setting("old-home-fireplace", "wind", 30, 30, 3, shares_microphone=True, is_one_sitting=True),
}
_DAYS = ("enroll", "later")
_EQUALISER_TAPS = 128
_GREATEST_GAIN = 10


def _long_term_spectrum(samples: Floats) -> Floats:
    power: Floats = signal.welch(unit_power(samples), nperseg=_EQUALISER_TAPS)[1]
    return power


def _equalised(samples: Floats, spectrum: Floats) -> Floats:
    gain = np.sqrt(spectrum / _long_term_spectrum(samples)).clip(1 / _GREATEST_GAIN, _GREATEST_GAIN)
    taps = np.roll(fft.irfft(gain), _EQUALISER_TAPS // 2) * signal.get_window("hann", _EQUALISER_TAPS)
    equalised: Floats = signal.oaconvolve(samples, taps, "same")
    return equalised


def hearing(speech: Path, setting: Setting) -> Callable[[Floats, float], Floats]:
    """Gives clean speech as it would be heard there, at a signal-to-noise ratio."""
    random = np.random.default_rng(5)
    noise = read(speech / "noise" / f"{setting.noise}.opus") if setting.noise else coloured_noise(random, 20 * RATE_HZ)
    response = np.ones(1, np.float32)
    if setting.room:
        response = read(speech / "rooms" / f"{setting.room}.flac")[:RATE_HZ]
        response *= 0.7 / np.linalg.norm(response)
        response[0] += 1
    colour = np.roll(fft.irfft(smooth_curve(random, 129, spread_db=setting.microphone_db)), 128)

    def heard(clean: Floats, snr_db: float) -> Floats:
        if not setting.room:
            return clean
        background = noise.take(random.integers(len(noise)) + np.arange(len(clean)), mode="wrap")
        mixed = mix(signal.oaconvolve(clean, response)[: len(clean)], background, snr_db)
        return 0.04 * unit_power(signal.oaconvolve(mixed, colour, "same")).astype(np.float32)

    return heard


def recordings(speech: Path, setting: Setting) -> Iterator[tuple[str, str, Floats, Floats]]:
    """(speaker, sex, enrollment, speech from another day)."""
    heard = hearing(speech, setting)
    rows = read_table(speech / "calibration" / "speakers.tsv")
    days = [[read(speech / "calibration" / row["speaker"] / f"{day}.opus") for day in _DAYS] for row in rows]
    if setting.shares_microphone:
        shared = gmean([_long_term_spectrum(enrollment) for enrollment, _ in days])
        days = [[_equalised(samples, shared) for samples in both] for both in days]
    if setting.is_one_sitting:
        days = [np.array_split(enrollment, 2) for enrollment, _ in days]
    for row, (enrollment, later) in zip(rows, days, strict=True):
        yield row["speaker"], row["sex"], heard(enrollment, setting.enroll_snr_db), heard(later, setting.test_snr_db)
