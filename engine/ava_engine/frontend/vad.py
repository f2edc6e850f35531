"""Which windows hold speech: the paper's energy test, then small networks that reject other sounds."""

from functools import cache

import numpy as np

from ava_engine.assets import asset
from ava_engine.frontend.windows import Windows
from ava_engine.inference import OnnxModel
from ava_engine.values import Flags, Floats

SCORED_SHARE = 0.35
"""A window with less speech than this is not scored."""
_NEIGHBOURS = 40
_QUIET_FRAMES = 5
_MARGIN = 0.3
_VOICE_LOGIT = 2.0  # Missing a window of speech costs little; taking a dog for a stranger costs a lock.
_BATCH = 32


def anchor_is_active(windows: Windows) -> Flags:
    """Section 6: the mean log mel energy of the 80 frames around the window's middle, against the noise level.

    The noise level is the window's own quietest 50 ms, not a running estimate, so that the answer
    depends on the window alone and not on the recording's gain.
    """
    energy, middle = windows.energy(), windows.length // 2
    around = energy[:, max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS + 1].mean(axis=1)
    usable = windows.length // _QUIET_FRAMES
    quiet = energy[:, : usable * _QUIET_FRAMES].reshape(len(windows), usable, _QUIET_FRAMES).mean(axis=2).min(axis=1)
    active: Flags = around > quiet + _MARGIN
    return active


@cache
def _detector() -> OnnxModel:
    return OnnxModel(asset("models", "speech.onnx"), "The bundled speech detector")


def detect_speech(windows: Windows, *, among: Flags) -> tuple[Floats, Floats]:
    """[windows] the share that is speech, exactly 0 for silence and other sounds; and the log odds of a voice."""
    share = np.zeros(len(windows), np.float32)
    voice_logits = np.full(len(windows), -np.inf, np.float32)
    active = np.flatnonzero(among & anchor_is_active(windows)) if among.any() else np.empty(0, int)
    for at in range(0, len(active), _BATCH):
        rows = active[at : at + _BATCH]
        voice, amount = _detector()(windows.pick(rows).stack()).T
        share[rows] = (voice > _VOICE_LOGIT) / (1 + np.exp(-amount))
        voice_logits[rows] = voice
    return share, voice_logits


@cache
def _word_detector() -> OnnxModel:
    return OnnxModel(asset("models", "words.onnx"), "The bundled word detector")


def word_logits(windows: Windows) -> Floats:
    """[windows] log odds that a voice says words, and does not cough, laugh or hum."""
    batches = (windows.pick(slice(at, at + _BATCH)).stack() for at in range(0, len(windows), _BATCH))
    return np.concatenate([np.empty(0, np.float32), *(_word_detector()(batch)[:, 0] for batch in batches)])
