"""Follows a reader through a prompt by the rhythm of their speech. It recognises no words."""

import re
from bisect import bisect_right
from itertools import accumulate

from ava_engine.enrollment.rhythm import Rhythm
from ava_engine.enrollment.script import Prompt

_SYLLABLES_A_S = 4.6
_SYLLABLES_A_PEAK = 0.9
"""Both are typical of English read for Common Voice, without the pauses. One reading is off by about a fifth."""
_PHRASE_PAUSE_S = 0.25
_SNAP_SYLLABLES = 1.5
_SNAP_SHARE = 0.25
"""The count drifts, so the longer since the last known place, the further off the next may be."""
_PACE_RANGE = (0.7, 1.4)
_PACE_WEIGHT = 0.6


def syllables_in(word: str) -> int:
    """From English spelling: groups of vowels, less a silent e."""
    letters = re.sub(r"[^a-z]", "", word.lower())
    sounded = re.sub(r"(?<=[^aeiouyl])es?$", "", letters)
    return max(1, len(re.findall(r"[aeiouy]+", sounded)))


def _syllables_heard(rhythm: Rhythm) -> float:
    """Peaks are missed in fast speech and time runs ahead in slow speech, so their mean is better than either."""
    return (rhythm.syllables * _SYLLABLES_A_PEAK + rhythm.sound_s * _SYLLABLES_A_S) / 2


class Follower:
    """A pause near a comma or a full stop is taken to be at it. The reader's pace carries over to the next prompt."""

    def __init__(self) -> None:
        self._pace = 1.0
        self.begin(Prompt("reading", ""))

    def begin(self, prompt: Prompt) -> None:
        words = prompt.text.split()
        edges = list(accumulate(map(syllables_in, words), initial=0))
        self._prompt = prompt
        self._starts = edges[:-1]
        self._length = edges[-1]
        self._stops = [end for word, end in zip(words, edges[1:], strict=True) if not word[-1].isalnum()]
        self._rewind()

    def _rewind(self) -> None:
        self._heard = 0.0
        self._stop = 0
        self._heard_at_stop = 0.0
        self._words = 0

    def follow(self, rhythm: Rhythm) -> int:
        """How many words have been begun. It goes back only when the take starts again."""
        if self._prompt.least_words:
            return min(rhythm.words, self._prompt.least_words)
        heard = _syllables_heard(rhythm)
        if heard < self._heard:
            self._rewind()
        self._heard = heard
        if not heard:
            return 0
        since_stop = (heard - self._heard_at_stop) * self._pace
        place: float = self._stop + since_stop
        if rhythm.pause_s >= _PHRASE_PAUSE_S and self._stops:
            nearest = min(self._stops, key=lambda stop: abs(stop - place))
            if abs(nearest - place) <= _SNAP_SYLLABLES + _SNAP_SHARE * since_stop:
                place = nearest
                self._stop = nearest
                self._heard_at_stop = heard
        self._words = max(self._words, bisect_right(self._starts, place - 0.5))
        return self._words

    def learn(self, rhythm: Rhythm) -> None:
        """From a take that held the whole prompt."""
        if self._prompt.kind == "reading" and rhythm.sound_s:
            slowest, fastest = _PACE_RANGE
            pace = min(max(self._length / _syllables_heard(rhythm), slowest), fastest)
            self._pace += _PACE_WEIGHT * (pace - self._pace)
