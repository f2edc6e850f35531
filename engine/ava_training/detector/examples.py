"""Windows with a known share of speech, from none to all."""

import numpy as np
import soxr
from scipy.ndimage import uniform_filter1d

from ava_engine.frontend.logmel import log_mel
from ava_engine.values import HOP_SAMPLES, RATE_HZ, Floats
from ava_training.augment import Surroundings, coloured_noise, mix, unit_power
from ava_training.detector.sounds import birdsong, everyday_sound
from ava_training.detector.wordless import wordless_sound
from ava_training.network.crops import LEAD_SAMPLES, WINDOW_SAMPLES, Crops

_LENGTH = LEAD_SAMPLES + WINDOW_SAMPLES
_SPEECH_RANGE_DB = 25


def _other_sound(random: np.random.Generator, surroundings: Surroundings) -> Floats:
    kind = random.random()
    if kind < 0.04:
        return coloured_noise(random, _LENGTH)
    if kind < 0.36:
        return everyday_sound(random, _LENGTH)
    speed = float(np.exp(random.normal(-0.05, 0.3)))
    recorded = surroundings.recorded_noise(random, int(_LENGTH * speed) + 8)
    changed: Floats = soxr.resample(recorded, RATE_HZ * speed, RATE_HZ, "QQ")[:_LENGTH]
    return changed[::-1] if random.random() < 0.15 else changed


def _smoothed_power(samples: Floats) -> Floats:
    power = np.square(samples[-100 * HOP_SAMPLES :]).reshape(100, HOP_SAMPLES).mean(axis=1)
    smoothed: Floats = uniform_filter1d(power, 9)
    return smoothed


def _talk(random: np.random.Generator, crops: Crops, speeds: list[float]) -> Floats:
    return crops.clean(random, int(crops.speakers(random, 1)[0]), random.choice(speeds))


def _utterance(random: np.random.Generator, sound: Floats) -> tuple[Floats, float]:
    """All or part of some speech, at unit power, and the share of the window that it fills."""
    loudest = _smoothed_power(sound).max()
    level = sound.std()
    if random.random() < 0.35:  # The start or the end of an utterance, or one short word.
        start = random.integers(_LENGTH - RATE_HZ // 5)
        end = start + random.uniform(0.3, 1.2) * RATE_HZ
        times = np.arange(_LENGTH)
        sound = sound * np.clip(np.minimum(times - start, end - times) / 500, 0, 1).astype(np.float32)
    share = float((_smoothed_power(sound) > loudest * 10 ** (-_SPEECH_RANGE_DB / 10)).mean())
    return sound / level, share


def _heard(
    random: np.random.Generator, sound: Floats, surroundings: Surroundings, *, others_db: tuple[int, int]
) -> Floats:
    """The log-mel window of a sound among others, in some room and through some microphone."""
    if random.random() < 0.45:
        sound = sound + unit_power(_other_sound(random, surroundings)) * 10 ** (random.uniform(*others_db) / 20)
    heard = surroundings.channel(random, sound)[-WINDOW_SAMPLES:]
    if random.random() < 0.8:
        heard = mix(heard, coloured_noise(random, WINDOW_SAMPLES), random.uniform(5, 55))
    return log_mel(0.05 * unit_power(heard)).astype(np.float16)


def example(seed: int, crops: Crops, surroundings: Surroundings) -> tuple[Floats, float]:
    """A log-mel window and the share of it that is speech."""
    random = np.random.default_rng(seed)
    if seed % 5 < 2:
        sound, share = _utterance(random, _talk(random, crops, [0.9, 1.0, 1.0, 1.1]))
        return _heard(random, sound, surroundings, others_db=(-30, -3)), share
    return _heard(random, unit_power(_other_sound(random, surroundings)), surroundings, others_db=(-20, 0)), 0.0


def word_example(seed: int, crops: Crops, surroundings: Surroundings) -> tuple[Floats, float]:
    """As `example`, but most of what is not speech is a voice without words."""
    random = np.random.default_rng([seed, 1])
    kind = random.random()
    talk = _talk(random, crops, [0.9, 1.0, 1.0, 1.0, 1.1, 1.2])
    if kind < 0.45:
        sound, share = _utterance(random, talk)
        if random.random() < 0.05:  # Birds outside must not hide a talker.
            sound = sound + unit_power(birdsong(random, _LENGTH)) * random.uniform(0.1, 0.7)
        return _heard(random, sound, surroundings, others_db=(-30, -3)), share
    if kind < 0.85:
        sound = wordless_sound(random, talk)
    elif kind < 0.9:
        sound = birdsong(random, _LENGTH)
    else:
        sound = _other_sound(random, surroundings)
    return _heard(random, unit_power(sound), surroundings, others_db=(-35, -10)), 0.0
