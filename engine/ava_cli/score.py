import csv
import io
import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ava_cli import terminal
from ava_cli.options import add_scoring
from ava_engine.audio.decode import duration_s, read_blocks
from ava_engine.errors import BadInput
from ava_engine.evaluation.metrics import majority_vote
from ava_engine.evaluation.tables import as_text
from ava_engine.frontend.echo.pairing import with_playback
from ava_engine.pipeline import Decision, Pipeline
from ava_engine.runtime.batches import workers_for
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.people.voices import voices_of
from ava_engine.values import FRAMES_PER_S, RATE_HZ, no_progress

WINDOWS_S = (0.3, 5.0)


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Columns: file, profile, time_s (the window's end), llr (a calibrated natural log; empty without speech), "
        "state (listening, owner, suspect, covered, locked or deaf) and set_aside (speakers, far away or not speech, "
        "where a sound counted for nothing). Each file starts the policy afresh."
    )
    parser.add_argument("audio", metavar="AUDIO", nargs="+")
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--profile", metavar="NAME")
    who.add_argument("--all", action="store_true", help="against every profile")
    add_scoring(parser)
    parser.add_argument("--playback", metavar="FILE", help="what the device played meanwhile, from the same instant")
    parser.add_argument(
        "--window", metavar="SECONDS", type=float, default=1.0, help="0.3 to 5; LLRs are calibrated for 1"
    )
    parser.add_argument("--silence-limit", metavar="SECONDS", type=float, help="count this much silence as an impostor")
    parser.add_argument(
        "--every-window", action="store_true", help="run a published model on all windows, not every third"
    )
    parser.add_argument("--vote", action="store_true", help="one row a file and profile: the majority of its windows")


def _window_rows(file: str, decisions: Iterable[Decision], names: dict[str, str]) -> Iterator[tuple[str, ...]]:
    for one in decisions:
        yield (
            file,
            names[one.profile],
            f"{one.time_s:.3f}",
            "" if one.llr is None else f"{one.llr:.3f}",
            one.status.state,
            one.set_aside or "",
        )


def _vote_rows(file: str, scores: dict[str, list[float]], names: dict[str, str]) -> Iterator[tuple[str, ...]]:
    for name, shown in names.items():
        verdict = "owner" if majority_vote(np.array(scores[name], float)) else "impostor"
        yield file, shown, str(len(scores[name])), verdict if scores[name] else ""


@dataclass(frozen=True)
class _Scored:
    """A part of one file's rows."""

    file: str
    text: str = ""
    seconds: float = 0.0
    lacks_speech: bool = False


def _as_csv(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _score(new_pipeline: Callable[[], Pipeline], playback: str | None, file: str, *, vote: bool) -> Iterator[_Scored]:
    pipeline = new_pipeline()
    names = {member.name: as_text(member.name) for member in pipeline.members}
    blocks = read_blocks(Path(file))
    if playback is not None:
        blocks = with_playback(blocks, read_blocks(Path(playback)))
    llrs: dict[str, list[float]] = {name: [] for name in names}
    has_speech = False
    reached = 0
    for events in pipeline.stream(blocks):
        decisions = [event for event in events if isinstance(event, Decision)]
        for decision in decisions:
            has_speech = has_speech or decision.llr is not None
            if vote and decision.llr is not None:
                llrs[decision.profile].append(decision.llr)
        rows = () if vote else _window_rows(file, decisions, names)
        yield _Scored(file, _as_csv(rows), seconds=(pipeline.position - reached) / RATE_HZ)
        reached = pipeline.position
    yield _Scored(file, _as_csv(_vote_rows(file, llrs, names) if vote else ()), lacks_speech=not has_speech)


def _write(parts: Iterable[_Scored], total_s: float) -> None:
    done_s = 0.0
    with terminal.progress_bar() as bar:
        progress = no_progress if sys.stdout.isatty() else bar
        for part in parts:
            sys.stdout.write(part.text)
            done_s += part.seconds
            progress(Path(part.file).name, min(1, done_s / total_s) if total_s else 0)
            if part.lacks_speech:
                terminal.say(f"ava: {part.file} holds no full window of speech, so nothing in it was scored.")


def run(arguments: Namespace) -> None:
    if not WINDOWS_S[0] <= arguments.window <= WINDOWS_S[1]:
        raise BadInput(f"The window must be from {WINDOWS_S[0]} to {WINDOWS_S[1]} seconds.")
    if arguments.playback is not None:
        if len(arguments.audio) > 1:
            raise BadInput("A playback goes with one recording; score the recordings one at a time.")
        duration_s(Path(arguments.playback))  # A bad file is refused before any row is written.
    lengths_s = [duration_s(Path(file)) for file in arguments.audio]
    workspace = terminal.enrolled_workspace()
    if not (profiles := workspace.profiles.all() if arguments.all else [workspace.profiles.named(arguments.profile)]):
        raise BadInput("Nobody is enrolled.")
    models, policy = current_models(workspace), workspace.settings.policy(arguments.preset)
    if arguments.silence_limit is not None:
        if not 0 < arguments.silence_limit < math.inf:
            raise BadInput("The silence limit must be more than 0 seconds.")
        policy = replace(policy, silence_limit_s=arguments.silence_limit)
    new_pipeline = partial(
        Pipeline,
        models,
        voices_of(workspace, models, profiles),
        policy,
        scorer=arguments.scorer,
        window_frames=round(arguments.window * FRAMES_PER_S) + 1,
        every_window=arguments.every_window,
    )
    columns = ("windows", "decision") if arguments.vote else ("time_s", "llr", "state", "set_aside")
    sys.stdout.write(_as_csv([("file", "profile", *columns)]))
    score = partial(_score, new_pipeline, arguments.playback, vote=arguments.vote)
    with workers_for(lengths_s) as workers:
        _write(workers.stream(score, arguments.audio), sum(lengths_s))
