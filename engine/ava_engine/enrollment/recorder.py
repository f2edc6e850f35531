"""Cuts a live stream into takes: one starts with speech and ends at a pause."""

from dataclasses import dataclass, field

import numpy as np

from ava_engine.enrollment.rhythm import Rhythm, RhythmCounter
from ava_engine.enrollment.script import Prompt
from ava_engine.frontend.analysis import Analyser, Analysis
from ava_engine.frontend.logmel import log_mel
from ava_engine.values import RATE_HZ, STEP_S, AudioBlock, Floats, Gap

LONGEST_TAKE_S = 25
_LONGEST_FREE_TAKE_S = 12
_VOICED_SHARE = 0.12
_LEAST_VOICED_S = 3.5 * STEP_S
"""Less is a cough or a knock."""
_LEAD_SAMPLES = int(1.1 * RATE_HZ)
_PATIENCE_S = 2.5
_SENTENCE_PAUSE_S = 0.4
_DETECTOR_LAG_S = 0.5


@dataclass(frozen=True)
class Level:
    peak: float
    speech_s: float
    """In the take so far."""
    is_speaking: bool
    fault: str = ""
    rhythm: Rhythm = field(default_factory=Rhythm)
    """Of the take so far."""


@dataclass(frozen=True)
class Recorded:
    samples: Floats


class TakeRecorder:
    """Pauses are counted from the first window without speech, which comes about 0.9 s after the last word.

    Until it has heard `least_s` of speech and `least_words` separate words, it waits out pauses of over 3 s.
    The attributes may be changed from another thread, for the next take.
    """

    def __init__(
        self,
        *,
        least_s: float = 0.0,
        least_words: int = 0,
        pause_s: float = STEP_S,
        longest_s: float = LONGEST_TAKE_S,
    ) -> None:
        self.least_s = least_s
        self.least_words = least_words
        self.pause_s = pause_s
        self.longest_s = longest_s
        self._analyser = Analyser()
        self._begin_again()

    def expect(self, prompt: Prompt) -> None:
        """Suits the next take to what will be said."""
        is_talk = prompt.kind in ("free", "lively") and not prompt.text
        self.least_s = prompt.least_s
        self.least_words = prompt.least_words
        self.pause_s = STEP_S if prompt.kind in ("phrase", "digits") else _SENTENCE_PAUSE_S
        self.longest_s = _LONGEST_FREE_TAKE_S if is_talk else LONGEST_TAKE_S

    def _begin_again(self) -> None:
        self._pieces: list[Floats] = []
        self._counter = RhythmCounter()
        self._voiced_s = 0.0
        self._speech_s = 0.0
        self._quiet_s = 0.0

    def push(self, item: AudioBlock | Gap) -> list[Level | Recorded]:
        if isinstance(item, Gap):
            # What was said before the microphone failed is kept, if it is enough.
            kept = [Recorded(np.concatenate(self._pieces))] if self._speech_s and self._is_enough() else []
            self._analyser = Analyser()
            self._begin_again()
            return [*kept, Level(peak=0.0, speech_s=0.0, is_speaking=False, fault=item.reason)]
        self._hear(self._analyser.push(item))
        level = Level(
            peak=float(np.abs(item.samples).max(initial=0)),
            speech_s=self._speech_s,
            is_speaking=bool(self._voiced_s and not self._quiet_s),
            rhythm=self._counter.rhythm,
        )
        if not self._is_over():
            return [level]
        take = [Recorded(np.concatenate(self._pieces))] if self._voiced_s > _LEAST_VOICED_S else []
        self._begin_again()
        return [level, *take]

    def _hear(self, found: Analysis) -> None:
        had_begun = bool(self._voiced_s)
        self._pieces.append(found.samples)
        for share, is_speech in zip(found.share.tolist(), found.speech.tolist(), strict=True):
            is_voiced = share > _VOICED_SHARE
            self._quiet_s = 0.0 if is_voiced else self._quiet_s + STEP_S
            self._voiced_s += STEP_S * is_voiced
            self._speech_s += STEP_S * is_speech
        if had_begun:
            self._counter.push(found.frames)
        elif self._voiced_s:  # The detector notices speech late, so the count starts from the lead-in.
            self._counter.push(log_mel(np.concatenate(self._pieces)))
        else:
            self._pieces = [np.concatenate(self._pieces)[-_LEAD_SAMPLES:]]

    def _is_enough(self) -> bool:
        return self._speech_s >= self.least_s and self._counter.rhythm.words >= self.least_words

    def _is_over(self) -> bool:
        if not self._voiced_s:
            return False
        needed_s = self.pause_s if self._is_enough() else _PATIENCE_S
        if self.least_words:  # A word may have been counted twice, so the speaker's own pauses are waited out too.
            needed_s = min(max(needed_s, self._counter.rhythm.longest_pause_s - _DETECTOR_LAG_S), _PATIENCE_S)
        length_s = sum(map(len, self._pieces)) / RATE_HZ
        return self._quiet_s >= needed_s - 1e-6 or length_s > self.longest_s
