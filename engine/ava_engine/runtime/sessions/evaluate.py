"""Evaluates a folder of labelled audio, or recorded sessions.

A folder's voices are trained in memory. Sessions use the stored profiles, and one that was trained for other models
is retrained and stored again first.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path

from ava_engine.audio.decode import duration_s, read_blocks
from ava_engine.enrollment.takes import Take
from ava_engine.enrollment.train import train_voice
from ava_engine.errors import Refused
from ava_engine.evaluation import reuse
from ava_engine.evaluation.formats.rows import Choices
from ava_engine.evaluation.labels import Label, Spans, one_spelling
from ava_engine.evaluation.tally import Measured, Summary, Tally, measure, score_recording
from ava_engine.frontend.logmel import log_mel
from ava_engine.names import name_key
from ava_engine.pipeline import Pipeline
from ava_engine.policy import Policy
from ava_engine.runtime.batches import Workers, workers_for
from ava_engine.runtime.models.catalog import current_models, manifest
from ava_engine.runtime.people.enrolling import takes_from_files
from ava_engine.runtime.people.voices import voices_of
from ava_engine.runtime.sessions.folder import read_folder
from ava_engine.runtime.sessions.review import replayed
from ava_engine.runtime.workspace import Workspace
from ava_engine.scoring.models import Models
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
class _Person:
    voice: Voice
    probes: Floats
    """Of the enrollment, to find it in a test."""


@dataclass(frozen=True)
class _Test:
    name: str
    seconds: float
    items: Callable[[], Iterable[AudioBlock | Gap]]
    labels: Callable[[int], tuple[Sequence[Label], list[str]]]
    """With notes on them, given the recording's length in samples."""
    regions: Spans | None = None
    """Nothing outside these counts, not even towards a false lock."""


@dataclass(frozen=True)
class _Outcome:
    measured: Measured
    labels: list[Label]
    notes: list[str]


def _probes(takes: Sequence[Take]) -> Floats:
    return reuse.probes([reuse.envelope(log_mel(take.samples)) for take in takes])


def _enroll(models: Models, paths: Sequence[Path]) -> Iterator[_Person]:
    takes = takes_from_files(paths)
    try:
        voice = train_voice(models, [take.samples for take in takes])
    except Refused as error:
        raise Refused(f"{paths[0].parent}: {error}") from error
    yield _Person(voice, _probes(takes))


def _run(
    models: Models, people: Mapping[str, _Person], policy: Policy, scorer: str, test: _Test
) -> Iterator[float | _Outcome]:
    """The seconds of each block as it is scored, and then the outcome."""
    pipeline = Pipeline(models, {name: person.voice for name, person in people.items()}, policy, scorer=scorer)
    scored = yield from score_recording(pipeline, test.items())
    found, notes = test.labels(pipeline.position)
    labels = one_spelling(found, people)
    for name in sorted({label.speaker for label in labels} & set(people)):
        at_s = reuse.reused_at_s(people[name].probes, scored.envelope)
        if at_s is not None:
            raise Refused(
                f"{test.name} holds {name}'s enrollment audio at {at_s:.0f} s, which would flatter the result."
            )
    if test.regions:
        is_inside = test.regions.hold(scored.ends - RATE_HZ // 2)
        scored = replace(scored, observations=list(compress(scored.observations, is_inside)))
    yield _Outcome(measure(scored, labels, policy), labels, notes)


def _evaluate(
    workspace: Workspace,
    workers: Workers,
    people: Mapping[str, _Person],
    tests: Sequence[_Test],
    scorer: str,
    preset: str | None,
    progress: Progress,
) -> Evaluation:
    models = current_models(workspace)
    policy = workspace.settings.policy(preset)
    tally = Tally(list(people), policy)
    spellings = dict.fromkeys(people)
    notes: dict[str, None] = {}
    total_s = max(1.0, sum(test.seconds for test in tests))
    done_s = 0.0
    longest_first = sorted(tests, key=lambda test: -test.seconds)  # So that no core is left with a long one at the end.
    for step in workers.stream(partial(_run, models, people, policy, scorer), longest_first):
        if isinstance(step, _Outcome):
            labels = one_spelling(step.labels, spellings)
            spellings |= dict.fromkeys(label.speaker for label in labels)
            notes |= dict.fromkeys(step.notes)
            tally.add(step.measured, labels)
        else:
            done_s += step
            progress("Scoring", min(1.0, done_s / total_s))
    described = manifest(models, scorer=scorer, preset=preset or workspace.settings.preset)
    return Evaluation(tally.summary(), described, list(notes))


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
        _Test(str(path), duration_s(path), partial(read_blocks, path), labels.fitted, labels.regions)
        for path, labels in contents.tests.items()
    ]
    enrollments = list(contents.enrollments.values())
    lengths_s = [test.seconds for test in tests] + [sum(map(duration_s, paths)) for paths in enrollments]
    people: dict[str, _Person] = {}
    with workers_for(lengths_s) as workers:
        progress("Enrolling", 0)
        enrolled = workers.stream(partial(_enroll, current_models(workspace)), enrollments)
        for name, person in zip(contents.enrollments, enrolled, strict=True):
            people[name] = person
            progress("Enrolling", _ENROLLING_SHARE * len(people) / len(enrollments))
        found = _evaluate(workspace, workers, people, tests, scorer, preset, part_of(progress, _ENROLLING_SHARE, 1))
    left_out = [f"Left out: {reason}" for reason in contents.left_out]
    return Evaluation(found.summary, found.manifest, left_out + found.notes)


def evaluate_sessions(
    workspace: Workspace, sessions: Sequence[Session], scorer: str, preset: str | None, progress: Progress
) -> Evaluation:
    """Against the profiles that have a participant's name. It stays in this process, which alone has the key."""
    store = workspace.profiles
    taking_part = {name_key(name) for session in sessions for name in session.participants}
    profiles = [one for one in store.scan()[0] if name_key(one.name) in taking_part]
    if not profiles:
        raise Refused("No participant in these sessions has a profile of the same name; enroll one first.")
    voices = voices_of(workspace, current_models(workspace), profiles, checked_in=False)
    people = {one.name: _Person(voices[one.name], _probes(store.takes(store.reread(one)))) for one in profiles}

    def test(stored: Session) -> _Test:
        session, tape = workspace.sessions.open(stored)
        seconds = tape.length_samples / RATE_HZ
        return _Test(session.title, seconds, partial(replayed, tape), lambda _: (session.labels, []))

    return _evaluate(workspace, Workers(), people, [test(session) for session in sessions], scorer, preset, progress)
