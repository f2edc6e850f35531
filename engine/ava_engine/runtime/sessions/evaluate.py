"""Evaluates a folder of labelled audio, or recorded sessions. It changes nothing in the store."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from ava_engine.audio.decode import audio_files, duration_s, read_blocks
from ava_engine.enrollment.takes import Take
from ava_engine.enrollment.train import train_voice
from ava_engine.errors import BadInput, Refused
from ava_engine.evaluation import reuse
from ava_engine.evaluation.formats import labels_beside, read_labels
from ava_engine.evaluation.labels import Label, one_spelling
from ava_engine.evaluation.tally import Summary, Tally, score_recording
from ava_engine.frontend.logmel import log_mel
from ava_engine.inference import on_all_cores
from ava_engine.names import clean_name, name_key
from ava_engine.pipeline import Pipeline
from ava_engine.runtime.models.catalog import current_models, manifest
from ava_engine.runtime.people.enrolling import takes_from_files
from ava_engine.runtime.people.voices import voices_of
from ava_engine.runtime.sessions.recording import LONGEST_SESSION_S
from ava_engine.runtime.sessions.review import replayed
from ava_engine.runtime.workspace import Workspace
from ava_engine.scoring.voice import Voice
from ava_engine.store.sessions import Session
from ava_engine.values import RATE_HZ, AudioBlock, Floats, Gap, Progress, part_of

MOST_SPEAKERS = 200


@dataclass(frozen=True)
class Evaluation:
    summary: Summary
    manifest: dict[str, object]


@dataclass(frozen=True)
class _Test:
    name: str
    seconds: float
    items: Callable[[], Iterable[AudioBlock | Gap]]
    labels: Callable[[int], Sequence[Label]]
    """Given the recording's length in samples."""


def _probes(takes: Sequence[Take]) -> Floats:
    return reuse.probes([reuse.envelope(log_mel(take.samples)) for take in takes])


def _evaluate(
    workspace: Workspace,
    people: Mapping[str, tuple[Voice, Floats]],
    tests: Sequence[_Test],
    scorer: str,
    preset: str | None,
    progress: Progress,
) -> Evaluation:
    models, policy = current_models(workspace), workspace.settings.policy(preset)
    voices, tally = {name: voice for name, (voice, _) in people.items()}, Tally(list(people), policy)
    total_s, done_s, lock = max(1.0, sum(test.seconds for test in tests)), 0.0, threading.Lock()
    spellings = list(people)

    def advance(seconds: float) -> None:
        nonlocal done_s
        progress("Scoring", min(1.0, (done_s := done_s + seconds) / total_s))

    def run(test: _Test) -> None:
        pipeline = Pipeline(models, voices, policy, scorer=scorer)
        scored = score_recording(pipeline, test.items(), advance)
        labels = test.labels(pipeline.position)
        for name in {label.speaker for label in one_spelling(labels, people)} & set(people):
            if (at_s := reuse.reused_at_s(people[name][1], scored.envelope)) is not None:
                raise Refused(
                    f"{test.name} holds {name}'s enrollment audio at {at_s:.0f} s, which would flatter the result."
                )
        with lock:
            labels = one_spelling(labels, spellings)
            spellings.extend({label.speaker for label in labels} - set(spellings))
            tally.add(scored, labels)

    on_all_cores(run, tests)
    return Evaluation(tally.summary(), manifest(models, scorer=scorer, preset=preset or workspace.settings.preset))


def evaluate_folder(
    workspace: Workspace, folder: Path, scorer: str, preset: str | None, progress: Progress
) -> Evaluation:
    """Reads enroll/NAME/* and test/*."""
    homes = sorted(path for path in (folder / "enroll").glob("[!.]*") if path.is_dir())
    names, files = [clean_name(unquote(home.name)) for home in homes], audio_files(folder / "test")
    if not homes or not files:
        raise BadInput(f"{folder} needs audio in enroll/NAME/ for each person, and labelled audio in test/.")
    if len(set(map(name_key, names))) < len(names) or len(names) > MOST_SPEAKERS:
        raise BadInput(
            f"{folder / 'enroll'} needs one folder a person, with different names, for at most {MOST_SPEAKERS}."
        )
    tests = [
        _Test(
            str(path),
            duration_s(path),
            partial(read_blocks, path),
            partial(read_labels, labels_beside(path), known=names),
        )
        for path in files
    ]
    for test in tests:  # A slip in a label file should show now, not after an hour of scoring.
        test.labels(10 * LONGEST_SESSION_S * RATE_HZ)
    models, done = current_models(workspace), list[Path]()

    at_once = threading.Semaphore(2)  # Each training needs about 300 MB for a moment.

    def enrolled(home: Path) -> tuple[Voice, Floats]:
        progress("Enrolling", 0.3 * len(done) / len(homes))
        takes = takes_from_files(audio_files(home))
        try:
            with at_once:
                voice = train_voice(models, [take.samples for take in takes])
        except Refused as error:
            raise Refused(f"{home}: {error}") from error
        done.append(home)
        return voice, _probes(takes)

    return _evaluate(
        workspace,
        dict(zip(names, on_all_cores(enrolled, homes), strict=True)),
        tests,
        scorer,
        preset,
        part_of(progress, 0.3, 1),
    )


def evaluate_sessions(
    workspace: Workspace, sessions: Sequence[Session], scorer: str, preset: str | None, progress: Progress
) -> Evaluation:
    """Against the profiles that have a participant's name."""
    taking_part = {name_key(name) for session in sessions for name in session.participants}
    if not (profiles := [one for one in workspace.profiles.all() if name_key(one.name) in taking_part]):
        raise Refused("No participant in these sessions has a profile of the same name; enroll one first.")
    voices = voices_of(workspace, current_models(workspace), profiles, checked_in=False)
    people = {
        one.name: (voices[one.name], _probes(workspace.profiles.takes(workspace.profiles.reread(one))))
        for one in profiles
    }

    def test(stored: Session) -> _Test:
        session, tape = workspace.sessions.open(stored)
        return _Test(session.title, tape.length_samples / RATE_HZ, partial(replayed, tape), lambda _: session.labels)

    return _evaluate(workspace, people, [test(session) for session in sessions], scorer, preset, progress)
