"""How much each window's evidence counts: nothing for the device's own playback, and nothing without words."""

import numpy as np

from ava_engine.frontend.analysis import RESIDUE_DB, Analysis
from ava_engine.frontend.vad import word_logits
from ava_engine.values import Floats

_WORD_LOGITS = (8.0, 12.0)
"""From no weight to full weight, in the sum of both detectors' log odds. Of speech at a desk, 98% is above both."""
_SOME_ECHO_DB = 4.0
_OVER_PLAYBACK_WEIGHT = 0.8


def weights(found: Analysis) -> Floats:
    """[windows] from 0 to 1."""
    weight = np.zeros(len(found.ends))
    spoken = found.speech
    if not spoken.any():
        return weight
    logits = found.voice_logits[spoken] + word_logits(found.windows.pick(spoken))
    weight[spoken] = np.interp(logits, _WORD_LOGITS, (0, 1))
    over_playback = np.interp(found.removed_db, (_SOME_ECHO_DB, RESIDUE_DB), (_OVER_PLAYBACK_WEIGHT, 0))
    return weight * np.nan_to_num(over_playback, nan=1)
