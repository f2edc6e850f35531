"""Audio in; an observation of the last second, every 100 ms, out. It remembers nothing of who has spoken."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ava_engine.frontend.acoustics import Acoustics, acoustics
from ava_engine.frontend.analysis import Analyser, Analysis
from ava_engine.frontend.vad import SCORED_SHARE
from ava_engine.frontend.weighing import weights
from ava_engine.scoring.models import Models
from ava_engine.scoring.scorers import FUSED
from ava_engine.scoring.verifier import Scores, Verifier
from ava_engine.scoring.voice import Voice
from ava_engine.values import HOP_SAMPLES, STEP_FRAMES, WINDOW_FRAMES, AudioBlock, Flags, Floats, Gap, Ints, SetAside

_NOTICEABLE_RANGE_DB = 15
"""A window that swells this much holds some sound, and not the room's steady noise alone."""
_NOTICEABLE_ECHO_DB = 3
_RUNS_A_SPOT_CHECK = 3
"""Every 0.6 s with the bundled network and 0.9 s with a downloaded one, so that their windows still leave no gap."""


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
    """Heard while the device was playing, so no voiceprint learns from it."""
    set_aside: SetAside | None = None
    """Why there was a sound and yet no evidence."""
    acoustics: Acoustics | None = None
    is_spot_check: bool = True
    """One of the windows that are judged even while the owner is sure."""
    is_passed_over: bool = False
    """Nobody needed it, so nothing was measured."""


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
        self._spot_check_stride = 1 if every_window else _RUNS_A_SPOT_CHECK * self._stride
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

    def push_sparingly(self, block: AudioBlock, is_sure: Callable[[], bool]) -> tuple[Heard, Iterator[Observation]]:
        """As `push`, but passes over all but spot checks while `is_sure`. It asks again as each window is drawn."""
        found = self._analyser.push(block)
        return Heard(self.position, found.frames), self._observe_sparingly(found, is_sure)

    def finish(self) -> tuple[Heard, list[Observation]]:
        return self._observe(self._analyser.finish())

    def stream(self, items: Iterable[AudioBlock | Gap]) -> Iterator[tuple[Heard, list[Observation]]]:
        """A whole recording, from the start."""
        self.restart()
        for item in items:
            yield self.push(item) if isinstance(item, AudioBlock) else self.skip(item)
        yield self.finish()

    def skip(self, gap: Gap) -> tuple[Heard, list[Observation]]:
        """Finishes the audio before the gap, and starts again after it."""
        last = self.finish()
        self.restart(self.position + gap.length_samples)
        return last

    def _observe(self, found: Analysis) -> tuple[Heard, list[Observation]]:
        unscored = self._unscored(found)
        all_scores = self._score(found, np.arange(len(unscored))) if unscored else []
        observations = [replace(one, scores=scores) for one, scores in zip(unscored, all_scores, strict=True)]
        return Heard(self.position, found.frames), observations

    def _observe_sparingly(self, found: Analysis, is_sure: Callable[[], bool]) -> Iterator[Observation]:
        unscored: list[Observation] = []
        for row, is_spot_check in enumerate(_is_due(found.ends, self._spot_check_stride)):
            if is_sure() and not is_spot_check:
                self._scores = None
                yield Observation(int(found.ends[row]), is_spot_check=False, is_passed_over=True)
                continue
            unscored = unscored or self._unscored(found)
            yield replace(unscored[row], scores=next(self._score(found, np.array([row]))))

    def _unscored(self, found: Analysis) -> list[Observation]:
        """All that can be said of the windows without knowing anyone's voice."""
        if not len(found.ends):
            return []
        weight = weights(found).tolist()
        blank = found.blank.tolist()
        is_spot_check = _is_due(found.ends, self._spot_check_stride).tolist()
        return [
            Observation(
                int(found.ends[row]),
                is_blank=blank[row],
                weight=weight[row],
                over_playback=not np.isnan(found.removed_db[row]),
                set_aside=None if weight[row] else _why_not(found, row, sound),
                acoustics=sound,
                is_spot_check=is_spot_check[row],
            )
            for row, sound in enumerate(acoustics(found.windows, is_speech=found.speech))
        ]

    def _score(self, found: Analysis, rows: Ints) -> Iterator[Scores | None]:
        """Of consecutive rows."""
        speech = found.speech[rows]
        starts_speech = ~np.append(self._scores is not None, speech[:-1])
        is_scored = speech & (starts_speech | _is_due(found.ends[rows], self._stride))
        new_scores = iter(self._verifier.score(found.windows.pick(rows[is_scored])) if is_scored.any() else [])
        for is_speech, is_new in zip(speech, is_scored, strict=True):
            # Between two runs of the scorers, the last scores stand.
            if is_new:
                self._scores = next(new_scores)
            elif not is_speech:
                self._scores = None
            yield self._scores


def _is_due(ends: Ints, stride: int) -> Flags:
    due: Flags = ends // (STEP_FRAMES * HOP_SAMPLES) % stride == 0
    return due


def _why_not(found: Analysis, row: int, sound: Acoustics) -> SetAside | None:
    """For a window without weight. Silence and the edge of an utterance need no reason."""
    if found.removed_db[row] >= _NOTICEABLE_ECHO_DB:
        return SetAside.SPEAKERS
    is_other_sound = not found.share[row] and sound.range_db > _NOTICEABLE_RANGE_DB
    return SetAside.NOT_SPEECH if is_other_sound or found.share[row] >= SCORED_SHARE else None
