"""Scorers, then calibration, then fusion. A window's LLR depends on that window and the voice alone."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ava_engine.frontend.windows import Windows
from ava_engine.scoring.calibration import quality
from ava_engine.scoring.hmm_scorer import HmmScorer
from ava_engine.scoring.models import Models
from ava_engine.scoring.neural_scorer import NeuralScorer
from ava_engine.scoring.voice import Voice
from ava_engine.values import Floats

SCORERS = ("fused", "neural", "hmm")
_HMM_WEIGHT = 0.4
"""What tells voices apart best within each calibration room. Fitted across rooms, it would be half as much."""


def joined(neural_llr: Floats, hmm_llr: Floats) -> Floats:
    """The one measure that the fused calibration takes."""
    return (neural_llr + _HMM_WEIGHT * hmm_llr)[..., None]


class Scorer(Protocol):
    def measure(self, windows: Windows) -> Floats:
        """[voices, windows, measures], for calibration to weigh."""


class Verifier:
    def __init__(self, models: Models, voices: Sequence[Voice], scorer: str = "fused") -> None:
        self.models, self.scorer = models, scorer
        self.is_checked_in = np.array([voice.checked_in for voice in voices])
        self.stride = 1 if scorer == "hmm" else models.network.stride
        self._scorers: dict[str, Scorer] = {}
        if scorer != "hmm":
            self._scorers["neural"] = NeuralScorer(models.network, models.backend.space, [v.prints for v in voices])
        if scorer != "neural":
            self._scorers["hmm"] = HmmScorer(models.background, [v.pair for v in voices], [v.speech_s for v in voices])

    def traces(self, windows: Windows) -> dict[str, Floats]:
        """[voices, windows] LLRs from each scorer in use."""
        signal_quality = quality(windows)

        def calibrated(name: str, measures: Floats) -> Floats:
            return self.models.calibrations(name).llr(measures, signal_quality, self.is_checked_in)

        traces = {name: calibrated(name, scorer.measure(windows)) for name, scorer in self._scorers.items()}
        if self.scorer == "fused":
            # The HMM's cepstra span 7 kHz, so on narrower audio it has no evidence to give.
            hmm = np.where(windows.is_narrowband(), 0, traces["hmm"])
            traces["fused"] = calibrated("fused", joined(traces["neural"], hmm))
        return traces

    def llr(self, windows: Windows) -> Floats:
        return self.traces(windows)[self.scorer]
