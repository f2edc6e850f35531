"""Evaluates a folder of labelled audio, or recorded sessions.

A folder's voices are trained in memory. Sessions use the stored profiles, and one that was trained for other models
is retrained and stored again first.
"""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ava_engine.audio.decode import duration_s, read_blocks
from ava_engine.enrollment.takes import Take
from ava_engine.enrollment.train import train_voice
from ava_engine.errors import Refused
from ava_engine.evaluation import reuse
from ava_engine.evaluation.formats.rows import Choices
from ava_engine.evaluation.labels import Label, one_spelling
from ava_engine.evaluation.tally import Summary, Tally, score_recording
from ava_engine.frontend.logmel import log_mel
from ava_engine.inference import on_all_cores
from ava_engine.names import name_key
from ava_engine.pipeline import Pipeline
from ava_engine.runtime.models.catalog import current_models, manifest
from ava_engine.runtime.people.enrolling import takes_from_files
from ava_engine.runtime.people.voices import voices_of
from ava_engine.runtime.sessions.folder import read_folder
from ava_engine.runtime.sessions.review import replayed
from ava_engine.runtime.workspace import Workspace
from ava_engine.scoring.voice import Voice
from ava_engine.store.sessions import Session
from ava_engine.values import RATE_HZ, AudioBlock, Floats, Gap, Progress, part_of

_NO_CHOICES = Choices()
_ENROLLING_SHARE = 0.3


@dataclass(frozen=True)
class Evaluation:
    summary: Summary
    manifest: dict[str, object]
    notes: list[str]
    """Each file that was left out, and what was trimmed or passed over in the labels."""


@dataclass(frozen=True)
class _Test:
    name: str
    seconds: float
    items: Callable[[], Iterable[AudioBlock | Gap]]
    labels: Callable[[int], tuple[Sequence[Label], list[str]]]
    """With notes on them, given the recording's length in samples."""


def _probes(takes: Sequence[Take]) -> Floats:
    return reuse.probes([reuse.envelope(log_mel(take.samples)) for take in takes])


def _evaluate(
    workspace: Workspace,
    people: Mapping[str, tuple[Voice, Floats]],
    tests: Sequence[_Test],
    scorer: str,
    preset: str | None,
    progress: Progress,
    left_out: Sequence[str] = (),
) -> Evaluation:
    models, policy = current_models(workspace), workspace.settings.policy(preset)
    voices, tally = {name: voice for name, (voice, _) in people.items()}, Tally(list(people), policy)
    total_s, done_s, lock = max(1.0, sum(test.seconds for test in tests)), 0.0, threading.Lock()
    spellings = list(people)

    def advance(seconds: float) -> None:
        nonlocal done_s
        progress("Scoring", min(1.0, (done_s := done_s + seconds) / total_s))

    def run(test: _Test) -> list[str]:
        pipeline = Pipeline(models, voices, policy, scorer=scorer)
        scored = score_recording(pipeline, test.items(), advance)
        labels, notes = test.labels(pipeline.position)
        for name in {label.speaker for label in one_spelling(labels, people)} & set(people):
            if (at_s := reuse.reused_at_s(people[name][1], scored.envelope)) is not None:
                raise Refused(
                    f"{test.name} holds {name}'s enrollment audio at {at_s:.0f} s, which would flatter the result."
                )
        with lock:
            labels = one_spelling(labels, spellings)
            spellings.extend({label.speaker for label in labels} - set(spellings))
            tally.add(scored, labels)
        return notes

    notes = [f"Left out: {reason}" for reason in left_out]
    notes += dict.fromkeys(note for own in on_all_cores(run, tests) for note in own)
    described = manifest(models, scorer=scorer, preset=preset or workspace.settings.preset)
    return Evaluation(tally.summary(), described, notes)


def evaluate_folder(
    workspace: Workspace,
    folder: Path,
    scorer: str,
    preset: str | None,
    progress: Progress,
    *,
    choices: Choices = _NO_CHOICES,
    label_suffix: str = "",
) -> Evaluation:
    """With `label_suffix`, only label files of that kind count."""
    contents = read_folder(folder, choices, label_suffix)
    tests = [
        _Test(str(path), duration_s(path), partial(read_blocks, path), labels.fitted)
        for path, labels in contents.tests.items()
    ]
    models = current_models(workspace)
    names = list(contents.enrollments)
    done: list[str] = []
    at_once = threading.Semaphore(2)  # Each training needs about 300 MB for a moment.

    def enrolled(name: str) -> tuple[Voice, Floats]:
        progress("Enrolling", _ENROLLING_SHARE * len(done) / len(names))
        takes = takes_from_files(contents.enrollments[name])
        try:
            with at_once:
                voice = train_voice(models, [take.samples for take in takes])
        except Refused as error:
            raise Refused(f"{contents.enrollments[name][0].parent}: {error}") from error
        done.append(name)
        return voice, _probes(takes)

    people = dict(zip(names, on_all_cores(enrolled, names), strict=True))
    return _evaluate(
        workspace, people, tests, scorer, preset, part_of(progress, _ENROLLING_SHARE, 1), contents.left_out
    )


def evaluate_sessions(
    workspace: Workspace, sessions: Sequence[Session], scorer: str, preset: str | None, progress: Progress
) -> Evaluation:
    """Against the profiles that have a participant's name."""
    taking_part = {name_key(name) for session in sessions for name in session.participants}
    if not (profiles := [one for one in workspace.profiles.scan()[0] if name_key(one.name) in taking_part]):
        raise Refused("No participant in these sessions has a profile of the same name; enroll one first.")
    voices = voices_of(workspace, current_models(workspace), profiles, checked_in=False)
    people = {
        one.name: (voices[one.name], _probes(workspace.profiles.takes(workspace.profiles.reread(one))))
        for one in profiles
    }

    def test(stored: Session) -> _Test:
        session, tape = workspace.sessions.open(stored)
        return _Test(
            session.title, tape.length_samples / RATE_HZ, partial(replayed, tape), lambda _: (session.labels, [])
        )

    return _evaluate(workspace, people, [test(session) for session in sessions], scorer, preset, progress)
