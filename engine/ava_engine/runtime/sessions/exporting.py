"""Writes sessions out for other tools, in the layout that `ava evaluate` reads."""

import csv
import json
import re
import wave
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ava_engine.audio.resample import to_pcm
from ava_engine.errors import BadInput
from ava_engine.evaluation.formats.kaldi import kaldi_files
from ava_engine.evaluation.formats.writing import FORMATS, write_labels
from ava_engine.evaluation.labels import CHANGE, UNLABELLED, window_truth
from ava_engine.evaluation.tables import as_text
from ava_engine.names import folder_name, name_key
from ava_engine.runtime.models.catalog import current_models, manifest
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.store.exports import staged_export
from ava_engine.store.sessions import Session
from ava_engine.store.tape import STATES, Track
from ava_engine.values import RATE_HZ, Floats, Progress, no_progress, part_of

UNENCRYPTED = (
    "An export holds voice recordings that are not encrypted. Anyone who can open the folder can listen to them."
)
NAME_FILE = "name.txt"
"""In enroll/NAME/, where the name is too long for a folder's."""
_LONGEST_STEM = 40


def _write_wav(path: Path, pieces: Iterable[Floats]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as raw, wave.open(raw, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(RATE_HZ)
        for piece in pieces:
            file.writeframes(to_pcm(piece))


def _write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")


def _write_scores(path: Path, session: Session, track: Track) -> None:
    speakers = sorted({label.speaker for label in session.labels})
    shown = {**dict(enumerate(map(as_text, speakers))), UNLABELLED: "", CHANGE: "(change of speaker)"}
    truths = window_truth(session.labels, speakers, track["end"])
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("time_s", "llr", "threshold", "speech", "truth", "state", "dropout"))
        for (end, llr, threshold, state, gap), truth in zip(track.tolist(), truths, strict=True):
            scored = ("", "", 0) if np.isnan(llr) else (f"{llr:.3f}", f"{threshold:.3f}", 1)
            writer.writerow((f"{end / RATE_HZ:.3f}", *scored, shown[truth], STATES[state], int(gap > 0)))


def _write_session(
    workspace: Workspace, listed: Session, folder: Path, number: int, kind: str, progress: Progress
) -> tuple[str, Session]:
    """Returns the files' stem, and the session as it was written."""
    with workspace.sessions.claim(listed.id):
        session, tape = workspace.sessions.open(listed)
        stem = f"{number:02}_" + re.sub(r"\W+", "_", session.title)[:_LONGEST_STEM].strip("_")

        def pieces() -> Iterable[Floats]:
            done = 0
            for piece in tape.pieces():
                progress("Exporting", done / tape.length_samples)
                done += len(piece)
                yield piece

        _write_wav(folder / "test" / f"{stem}.wav", pieces())
        track = tape.track()
    text = write_labels(session.labels, kind, stem=stem, length_samples=tape.length_samples)
    _write_text(folder / "test" / f"{stem}{FORMATS[kind]}", text)
    if len(track):
        _write_scores(folder / "scores" / f"{stem}.csv", session, track)
    return stem, session


def _write_enrollments(workspace: Workspace, taking_part: set[str], folder: Path) -> None:
    for profile in workspace.profiles.scan()[0]:
        if name_key(profile.name) in taking_part:
            home = folder / "enroll" / folder_name(profile.name)
            for place, take in enumerate(workspace.profiles.takes(profile)):
                _write_wav(home / folder_name(f"{place:03}-{take.kind[:_LONGEST_STEM]}.wav"), [take.samples])
            if unquote(home.name) != profile.name:
                _write_text(home / NAME_FILE, f"{profile.name}\n")


def _notes(session: Session) -> dict[str, object]:
    fields = asdict(replace(session, labels=()))
    return {key: value for key, value in fields.items() if key not in ("labels", "tape", "extent")}


def _write(workspace: Workspace, sessions: Sequence[Session], folder: Path, kind: str, progress: Progress) -> None:
    written = dict(
        _write_session(
            workspace, session, folder, at + 1, kind, part_of(progress, at / len(sessions), (at + 1) / len(sessions))
        )
        for at, session in enumerate(sessions)
    )
    taking_part = {name_key(name) for session in written.values() for name in session.participants}
    _write_enrollments(workspace, taking_part, folder)
    for name, text in kaldi_files({stem: session.labels for stem, session in written.items()}, "test").items():
        _write_text(folder / "kaldi" / name, text)
    described = manifest(
        current_models(workspace),
        format=1,
        labels=kind,
        sessions={stem: _notes(session) for stem, session in written.items()},
        participants=[
            asdict(one) for one in workspace.sessions.participants() if name_key(one.pseudonym) in taking_part
        ],
    )
    _write_text(folder / "manifest.json", json.dumps(described, indent=1))


def export_sessions(
    access: Access, sessions: Sequence[Session], folder: Path, kind: str, progress: Progress = no_progress
) -> None:
    """Into a new or empty folder, with each enrolled participant's takes. A failure leaves nothing."""
    try:
        with staged_export(access.workspace.open(), folder) as staging:
            _write(access.workspace, sessions, staging, kind, progress)
    except OSError as error:
        raise BadInput(f"{folder} could not be written: {error.strerror}.") from error
