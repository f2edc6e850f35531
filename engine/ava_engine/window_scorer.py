"""Audio in; an observation of the last second, every 100 ms, out. It remembers nothing of who has spoken."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ava_engine.frontend.analysis import Analyser, Analysis
from ava_engine.scoring.models import Models
from ava_engine.scoring.scorers import FUSED
from ava_engine.scoring.verifier import Scores, Verifier
from ava_engine.scoring.voice import Voice
from ava_engine.values import HOP_SAMPLES, STEP_FRAMES, WINDOW_FRAMES, AudioBlock, Floats


@dataclass(frozen=True)
class Heard:
    """For display only: the log-mel frames that end at `end_sample`."""

    end_sample: int
    frames: Floats


@dataclass(frozen=True, slots=True)
class Observation:
    end_sample: int
    scores: Scores | None = None
    """None without speech."""
    is_blank: bool = False
    """Digital silence, which no working microphone gives."""
    weight: float = 1.0
    """How much of its evidence counts, from 0 to 1."""
    over_playback: bool = False
    """Heard while the device was playing, so nothing is learned from it."""


class WindowScorer:
    def __init__(
        self,
        models: Models,
        voices: Sequence[Voice],
        *,
        scorer: str = FUSED,
        every_window: bool = False,
        window_frames: int = WINDOW_FRAMES,
    ) -> None:
        self._verifier = Verifier(models, voices, scorer)
        self._stride = 1 if every_window else self._verifier.stride
        self._taper = models.backend.taper
        self._window_frames = window_frames
        self.restart()

    def restart(self, start_sample: int = 0) -> None:
        """Forgets the audio so far."""
        self._analyser = Analyser(taper=self._taper, window_frames=self._window_frames, start_sample=start_sample)
        self._scores: Scores | None = None

    @property
    def position(self) -> int:
        """Samples at 16 kHz so far."""
        return self._analyser.position

    def push(self, block: AudioBlock) -> tuple[Heard, list[Observation]]:
        return self._observe(self._analyser.push(block))

    def finish(self) -> tuple[Heard, list[Observation]]:
        return self._observe(self._analyser.finish())

    def _observe(self, found: Analysis) -> tuple[Heard, list[Observation]]:
        heard = Heard(self.position, found.frames)
        if not len(found.ends):
            return heard, []
        speech = found.speech
        starts_speech = ~np.append(self._scores is not None, speech[:-1])
        is_due = found.ends // (STEP_FRAMES * HOP_SAMPLES) % self._stride == 0
        is_scored = speech & (starts_speech | is_due)
        new_scores = iter(self._verifier.score(found.windows.pick(is_scored)) if is_scored.any() else [])
        observations = []
        for end, is_speech, is_new, is_blank in zip(found.ends.tolist(), speech, is_scored, found.blank, strict=True):
            # Between two runs of the scorers, the last scores stand.
            if is_new:
                self._scores = next(new_scores)
            elif not is_speech:
                self._scores = None
            observations.append(Observation(end, self._scores, bool(is_blank)))
        return heard, observations
