import csv
import math
import sys
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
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
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.people.voices import voices_of
from ava_engine.values import FRAMES_PER_S, AudioBlock, Progress, no_progress, part_of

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


def _watched(path: Path, total_s: float, progress: Progress) -> Iterator[AudioBlock]:
    done_s = 0.0
    for block in read_blocks(path):
        progress(path.name, min(1, done_s / total_s) if total_s else 0)
        done_s += len(block.samples) / block.rate_hz
        yield block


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


def _vote_rows(file: str, decisions: Iterable[Decision], names: dict[str, str]) -> Iterator[tuple[str, ...]]:
    scores = defaultdict(list)
    for one in (decision for decision in decisions if decision.llr is not None):
        scores[one.profile].append(one.llr)
    for name, shown in names.items():
        verdict = "owner" if majority_vote(np.array(scores[name], float)) else "impostor"
        yield file, shown, str(len(scores[name])), verdict if scores[name] else ""


def _noting_speech(decisions: Iterable[Decision], file: str) -> Iterator[Decision]:
    has_speech = False
    for decision in decisions:
        has_speech = has_speech or decision.llr is not None
        yield decision
    if not has_speech:
        terminal.say(f"ava: {file} holds no full window of speech, so nothing in it was scored.")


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
    voices, window_frames = voices_of(workspace, models, profiles), round(arguments.window * FRAMES_PER_S) + 1
    pipeline = Pipeline(
        models,
        voices,
        policy,
        scorer=arguments.scorer,
        window_frames=window_frames,
        every_window=arguments.every_window,
    )
    names, writer = {name: as_text(name) for name in voices}, csv.writer(sys.stdout, lineterminator="\n")
    columns = ("windows", "decision") if arguments.vote else ("time_s", "llr", "state", "set_aside")
    writer.writerow(("file", "profile", *columns))
    with terminal.progress_bar() as bar:
        for done, (file, length_s) in enumerate(zip(arguments.audio, lengths_s, strict=True)):
            progress = (
                no_progress if sys.stdout.isatty() else part_of(bar, done / len(lengths_s), (done + 1) / len(lengths_s))
            )
            blocks = _watched(Path(file), length_s, progress)
            if arguments.playback is not None:
                blocks = with_playback(blocks, read_blocks(Path(arguments.playback)))
            decisions = _noting_speech(pipeline.run(blocks), file)
            writer.writerows(
                _vote_rows(file, decisions, names) if arguments.vote else _window_rows(file, decisions, names)
            )
