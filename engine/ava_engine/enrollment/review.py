"""Judges takes before they are trained on: their sound, and whether they are all one voice."""

import numpy as np

from ava_engine.frontend.windows import Windows
from ava_engine.scoring.calibration import quality
from ava_engine.scoring.models import Models
from ava_engine.scoring.neural_scorer import CosineScorer
from ava_engine.scoring.scorers import voiceprint_sample
from ava_engine.scoring.voiceprints import clusters, voiceprint
from ava_engine.values import RATE_HZ, STEP_S, Floats

_CLIPPED_SHARE = 0.005
_QUIETEST_DBFS = -48
_LEAST_SNR_DB = 12
_STRETCH_WINDOWS = 20
_OTHER_VOICE_LLR = -1.0
_TWO_PEOPLE_WINDOWS = 90
_TWO_PEOPLE = ((15.0, -0.5), (3.0, -4.5))
"""(seconds that each has spoken, LLR between them). A short burst may be one person's excitement, so it needs more."""


def sound_problem(samples: Floats) -> str:
    """What is wrong with the sound itself, or nothing."""
    size = RATE_HZ // 20
    power = samples[: len(samples) // size * size].reshape(-1, size).var(axis=1)
    noise_db, speech_db = 10 * np.log10(np.percentile(power, [5, 92]) + 1e-12)
    if np.mean(np.abs(samples) > 0.98) > _CLIPPED_SHARE:
        return "That was too loud, and the sound is clipped. Move back a little, or turn the microphone down."
    if speech_db < _QUIETEST_DBFS:
        return "That was too quiet. Move closer, or turn the microphone up."
    if speech_db - noise_db < _LEAST_SNR_DB:
        return "It is too noisy here. Move closer, or find a quieter place."
    return ""


def _llr_against(models: Models, earlier: Floats, projected: Floats, windows: Windows) -> Floats:
    no_room = np.zeros(earlier.shape[1])
    scorer = CosineScorer(models.backend.space, [np.vstack([voiceprint(earlier), no_room])])
    return models.backend.calibrations.enrolled.llr(scorer.measure(projected).values[0], quality(windows))


def is_another_voice(models: Models, earlier: Floats, projected: Floats, windows: Windows) -> bool:
    """Whether any two seconds of a take are clearly not the voice of the `earlier` projected embeddings."""
    llr = _llr_against(models, earlier, projected, windows)
    stretch = min(len(llr), _STRETCH_WINDOWS)
    return bool(np.convolve(llr, np.ones(stretch) / stretch, "valid").min() < _OTHER_VOICE_LLR)


def is_two_people(models: Models, windows: Windows) -> bool:
    """Whether the speech falls into two clusters that are plainly not one voice."""
    sample = voiceprint_sample(windows).thin(_TWO_PEOPLE_WINDOWS)
    embeddings = models.embed(sample)
    groups = clusters(embeddings, most=2)
    if len(groups) < 2:
        return False
    llr = np.mean(
        [
            _llr_against(models, embeddings[one], embeddings[other], sample.pick(other)).mean()
            for one, other in (groups, groups[::-1])
        ]
    )
    smaller_s = min(map(len, groups)) / len(sample) * len(windows) * STEP_S
    return any(smaller_s >= least_s and llr < most_llr for least_s, most_llr in _TWO_PEOPLE)
