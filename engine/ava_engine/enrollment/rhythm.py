"""Counts syllables, separate words and pauses from loudness alone, in any language."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from ava_engine.frontend.logmel import loudness
from ava_engine.values import FRAMES_PER_S, Floats

_FRAME_S = 1 / FRAMES_PER_S
_SMOOTHING_FRAMES = 4
_CONTEXT_FRAMES = 5 * FRAMES_PER_S
_ABOVE_NOISE_DB = 12
_BELOW_PEAK_DB = 24
_DIP_DB = 3
"""Between two syllables the level falls and rises again by this much."""
_SHORTEST_WORD_S = 0.1
_BETWEEN_WORDS_S = 0.16
"""Longer than the closure of a stop inside a word."""


@dataclass(frozen=True)
class Rhythm:
    sound_s: float = 0.0
    syllables: int = 0
    words: int = 0
    """Stretches of sound with a pause between them: words, if they are said one by one."""
    pause_s: float = 0.0
    """Since the last sound."""
    longest_pause_s: float = 0.0
    """Between two words."""


class RhythmCounter:
    def __init__(self) -> None:
        self._powers: deque[float] = deque(maxlen=_SMOOTHING_FRAMES)
        self._levels_db: deque[float] = deque(maxlen=_CONTEXT_FRAMES)
        self.rhythm = Rhythm()
        self._word_s = 0.0
        self._is_rising = True
        self._turn_db = -np.inf
        """The level at the last peak while rising, and at the last dip while falling."""

    def push(self, frames: Floats) -> None:
        """Log-mel frames, [frames, BANDS]."""
        for power in loudness(np.exp(frames)).tolist():
            self._powers.append(power)
            level_db = 10 * float(np.log10(sum(self._powers) / len(self._powers)))
            self._levels_db.append(level_db)
            gate_db = max(min(self._levels_db) + _ABOVE_NOISE_DB, max(self._levels_db) - _BELOW_PEAK_DB)
            self._count_words(is_sound=level_db > gate_db)
            self._count_syllables(level_db, gate_db)

    def _count_words(self, *, is_sound: bool) -> None:
        before = self.rhythm
        if not is_sound:
            self.rhythm = replace(before, pause_s=before.pause_s + _FRAME_S)
            if self.rhythm.pause_s >= _BETWEEN_WORDS_S:
                self._word_s = 0.0
            return
        is_new_word = self._word_s < _SHORTEST_WORD_S <= self._word_s + _FRAME_S
        self._word_s += _FRAME_S
        self.rhythm = Rhythm(
            sound_s=before.sound_s + _FRAME_S,
            syllables=before.syllables,
            words=before.words + is_new_word,
            longest_pause_s=max(before.longest_pause_s, before.pause_s) if before.words else 0.0,
        )

    def _count_syllables(self, level_db: float, gate_db: float) -> None:
        onward_db = level_db - self._turn_db if self._is_rising else self._turn_db - level_db
        if onward_db > 0:
            self._turn_db = level_db
        elif onward_db < -_DIP_DB:
            if self._is_rising and self._turn_db > gate_db:
                self.rhythm = replace(self.rhythm, syllables=self.rhythm.syllables + 1)
            self._is_rising = not self._is_rising
            self._turn_db = level_db
