"""Looks back over a recorded session: what to draw, rescoring, and where AVA was most wrong."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ava_engine.evaluation.labels import window_truth
from ava_engine.frontend.logmel import log_mel
from ava_engine.names import name_key
from ava_engine.pipeline import Pipeline
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.people.voices import voices_of
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.profiles import Profile
from ava_engine.store.sessions import Session
from ava_engine.store.tape import RECORD_SAMPLES, STATES, Tape, Track, as_track
from ava_engine.tracking.teams import rearming
from ava_engine.values import (
    FRAME_SAMPLES,
    HOP_SAMPLES,
    RATE_HZ,
    AudioBlock,
    Floats,
    Gap,
    Ints,
    Progress,
    State,
    no_progress,
)

_APART_WINDOWS = 30


def session_pipeline(workspace: Workspace, profile: Profile, preset: str, scorer: str = "fused") -> Pipeline:
    """Without the check-in, which would have lapsed by the time of a later rescoring."""
    models = current_models(workspace)
    voices = voices_of(workspace, models, [profile], checked_in=False)
    return Pipeline(models, voices, workspace.settings.policy(preset), trackers=rearming, scorer=scorer)


def replayed(tape: Tape, progress: Progress = no_progress) -> Iterator[AudioBlock | Gap]:
    """The session as the live pipeline heard it, dropouts included."""
    track = tape.track()
    dropouts = track[track["gap"] > 0][["end", "gap"]].tolist()
    position = 0
    for end, length in [*dropouts, (tape.length_samples, 0)]:
        for piece in tape.pieces(position, end - length):
            echo = tape.echo(position, position + len(piece))
            position += len(piece)
            progress("Scoring", position / tape.length_samples)
            yield AudioBlock(piece, RATE_HZ, echo=echo)
        if length:
            yield Gap(length, "The recording dropped out.")
        position = end


def onsets(track: Track, state: State) -> Ints:
    """The samples at which that state began."""
    is_in = track["state"] == STATES.index(state)
    found: Ints = track["end"][np.diff(is_in, prepend=False) & is_in]
    return found


def rescore(tape: Tape, pipeline: Pipeline, progress: Progress = no_progress) -> Track:
    return as_track(pipeline.run(replayed(tape, progress)))


def worst_errors(session: Session, track: Track, owner: str, most: int = 50) -> list[int]:
    """Samples at which a window was furthest on the wrong side of the threshold, worst first and seconds apart."""
    speakers = sorted({label.speaker for label in session.labels})
    truth = window_truth(session.labels, speakers, track["end"])
    is_owner = np.isin(truth, [place for place, name in enumerate(speakers) if name_key(name) == name_key(owner)])
    wrong = np.nan_to_num(np.where(is_owner, 1, -1) * (track["threshold"] - track["llr"])) * (truth >= 0)
    found: list[int] = []
    while len(found) < most and wrong.max(initial=0) > 0:
        at = int(wrong.argmax())
        found.append(int(track["end"][at]) - RATE_HZ // 2)
        wrong[max(0, at - _APART_WINDOWS) : at + _APART_WINDOWS] = 0
    return found


@dataclass(frozen=True)
class Glimpse:
    start_s: float
    end_s: float
    peaks: Floats
    frames: Floats


def glimpse(tape: Tape, start_s: float, end_s: float, columns: int) -> Glimpse:
    """A waveform peak and a log-mel frame for each column. The cost depends on the columns, not on the span."""
    start = int(np.clip(start_s * RATE_HZ, 0, max(0, tape.length_samples - RATE_HZ // 10)))
    end = max(min(int(end_s * RATE_HZ), tape.length_samples), start + 1)
    reach = min(max((end - start) // columns, 1), RECORD_SAMPLES)
    numbers, offsets = np.divmod(np.linspace(start, end, columns, endpoint=False).astype(int), RECORD_SAMPLES)
    peaks = np.zeros(columns)
    snippets = np.zeros((columns, 3 * HOP_SAMPLES), np.float32)
    wanted = np.unique(numbers).tolist() if tape.length_samples else []
    for number, record in zip(wanted, tape.records(wanted), strict=True):
        for column in range(*np.searchsorted(numbers, [number, number + 1])):
            peaks[column] = np.abs(record[max(0, min(offsets[column], len(record) - reach)) :][:reach]).max()
            frame = record[max(0, min(offsets[column], len(record) - FRAME_SAMPLES)) :][:FRAME_SAMPLES]
            snippets[column, : len(frame)] = frame
    return Glimpse(start / RATE_HZ, end / RATE_HZ, peaks, log_mel(snippets.ravel())[::3])
