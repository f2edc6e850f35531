"""Linear discriminants that keep what is said, and lose who says it and where."""

import numpy as np
import soxr
from scipy import linalg

from ava_engine.passphrase.methods import Projection
from ava_engine.passphrase.utterance import LEVEL
from ava_engine.passphrase.whisper import STEP_SAMPLES, Encoder, whisper_log_mel
from ava_engine.values import RATE_HZ, Floats, Ints
from ava_training.augment import Surroundings, coloured_noise, mix, unit_power

_WHISPER_AXES = 80
PHONE_AXES = 96
_CLIP_SAMPLES = 4 * RATE_HZ


def _discriminants(everything: Floats, within: Floats, *, axes: int, ridge: float) -> Projection:
    """`within` is the covariance to ignore. `ridge` is in units of its mean variance."""
    smoothed = within + ridge * np.trace(within) / len(within) * np.eye(len(within))
    _, directions = linalg.eigh(np.cov(everything.T), smoothed)
    return Projection(everything.mean(axis=0), directions[:, -axes:].astype(np.float32))


def phone_projection(encoded: Floats, classes: Ints) -> Projection:
    """Steps of one class, by any speaker, come to lie close."""
    _, members, counts = np.unique(classes, axis=0, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), encoded.shape[1]))
    np.add.at(sums, members, encoded)
    residuals = encoded - (sums / counts[:, None])[members]
    within = residuals.T @ residuals / (len(encoded) - len(counts))
    return _discriminants(encoded, within, axes=PHONE_AXES, ridge=0.3)


def whisper_projection(encoder: Encoder, speech: list[Floats], surroundings: Surroundings) -> Projection:
    """Between moments of speech, where a changed copy of a clip gives the same moment twice."""
    random = np.random.default_rng(0)
    encoded = []
    differences = []
    for clip in (samples[:_CLIP_SAMPLES] for samples in speech if len(samples) > _CLIP_SAMPLES):
        skipped = random.integers(50)
        speed = np.exp(random.uniform(-0.2, 0.2))
        copy = surroundings.channel(random, soxr.resample(clip[skipped * STEP_SAMPLES :], RATE_HZ * speed, RATE_HZ))
        copy = LEVEL * unit_power(mix(copy, coloured_noise(random, len(copy)), random.uniform(12, 40)))
        first, second = (encoder.encode(whisper_log_mel(samples)) for samples in (clip, copy))
        encoded += [first, second]
        same_moments = np.rint(skipped + np.arange(len(second)) * speed).astype(int)
        differences.append(first.take(same_moments, axis=0, mode="clip") - second)
    within = np.cov(np.concatenate(differences).T) / 2
    return _discriminants(np.concatenate(encoded), within, axes=_WHISPER_AXES, ridge=1)
