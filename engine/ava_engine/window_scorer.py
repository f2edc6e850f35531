"""Audio in; an observation of the last second, every 100 ms, out. It remembers nothing of who has spoken."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ava_engine.frontend.acoustics import Acoustics, acoustics
from ava_engine.frontend.analysis import Analyser, Analysis
from ava_engine.frontend.vad import SCORED_SHARE
from ava_engine.frontend.weighing import weights
from ava_engine.scoring.models import Models
from ava_engine.scoring.scorers import FUSED
from ava_engine.scoring.verifier import Scores, Verifier
from ava_engine.scoring.voice import Voice
from ava_engine.values import HOP_SAMPLES, STEP_FRAMES, WINDOW_FRAMES, AudioBlock, Floats, Gap, SetAside

_NOTICEABLE_RANGE_DB = 15
"""A window that swells this much holds some sound, and not the room's steady noise alone."""
_NOTICEABLE_ECHO_DB = 3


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
        heard = Heard(self.position, found.frames)
        if not len(found.ends):
            return heard, []
        observations = []
        weight = weights(found).tolist()
        blank = found.blank.tolist()
        for row, (scores, sound) in enumerate(zip(self._score(found), acoustics(found.windows), strict=True)):
            observation = Observation(
                int(found.ends[row]),
                scores,
                is_blank=blank[row],
                weight=weight[row],
                over_playback=not np.isnan(found.removed_db[row]),
                set_aside=None if weight[row] else _why_not(found, row, sound),
                acoustics=sound,
            )
            observations.append(observation)
        return heard, observations

    def _score(self, found: Analysis) -> Iterator[Scores | None]:
        speech = found.speech
        starts_speech = ~np.append(self._scores is not None, speech[:-1])
        is_due = found.ends // (STEP_FRAMES * HOP_SAMPLES) % self._stride == 0
        is_scored = speech & (starts_speech | is_due)
        new_scores = iter(self._verifier.score(found.windows.pick(is_scored)) if is_scored.any() else [])
        for is_speech, is_new in zip(speech, is_scored, strict=True):
            # Between two runs of the scorers, the last scores stand.
            if is_new:
                self._scores = next(new_scores)
            elif not is_speech:
                self._scores = None
            yield self._scores


def _why_not(found: Analysis, row: int, sound: Acoustics) -> SetAside | None:
    """For a window without weight. Silence and the edge of an utterance need no reason."""
    if found.removed_db[row] >= _NOTICEABLE_ECHO_DB:
        return SetAside.SPEAKERS
    is_other_sound = not found.share[row] and sound.range_db > _NOTICEABLE_RANGE_DB
    return SetAside.NOT_SPEECH if is_other_sound or found.share[row] >= SCORED_SHARE else None
