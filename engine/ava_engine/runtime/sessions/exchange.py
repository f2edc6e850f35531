"""Brings labelled audio into sessions, and writes sessions out for other tools."""

import csv
import json
import re
import time
import wave
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from ava_engine.audio.decode import read_blocks
from ava_engine.audio.resample import Resampler, to_pcm
from ava_engine.enrollment.takes import Consent
from ava_engine.errors import BadInput
from ava_engine.evaluation.formats import FORMATS, read_labels, write_labels
from ava_engine.evaluation.kaldi import kaldi_files
from ava_engine.evaluation.labels import CHANGE, UNLABELLED, window_truth
from ava_engine.evaluation.tables import as_text
from ava_engine.names import clean_name, folder_name, name_key
from ava_engine.runtime.models.catalog import current_models, manifest
from ava_engine.runtime.sessions.recording import LONGEST_SESSION_S
from ava_engine.runtime.workspace import Access
from ava_engine.store.sessions import Participant, Session
from ava_engine.store.tape import STATES, Track
from ava_engine.store.vault import new_id
from ava_engine.values import RATE_HZ, Floats, Progress, no_progress

UNENCRYPTED = (
    "An export holds voice recordings that are not encrypted. Anyone who can open the folder can listen to them."
)
IMPORT_CONSENT = "The person who imported the recording confirmed that everyone in it agreed to its use."


def import_session(access: Access, audio: Path, labels: Path | None, progress: Progress = no_progress) -> Session:
    store = access.workspace.sessions
    known = [participant.pseudonym for participant in store.participants()]
    session, resampler, seconds = Session(new_id(), clean_name(audio.stem[:80]), time.time(), ()), Resampler(), 0.0
    writer = store.writer(session)
    try:
        for block in read_blocks(audio):
            progress("Importing", 0)
            if (seconds := seconds + len(block.samples) / block.rate_hz) > LONGEST_SESSION_S:
                raise BadInput(f"{audio} is longer than the limit of {LONGEST_SESSION_S // 3600} hours.")
            writer.append(to_pcm(resampler.push(block)))
        writer.append(to_pcm(resampler.flush()))
        writer.close()
        names = [profile.name for profile in access.workspace.profiles.scan()[0]] + known
        found = read_labels(labels, store.open(session)[1].length_samples, names) if labels else []
    except BaseException:
        writer.close(flush=False)
        store.erase(session.id)
        raise
    session = replace(session, participants=tuple(dict.fromkeys(label.speaker for label in found)), labels=tuple(found))
    for name in (name for name in session.participants if name not in known):
        store.add_participant(Participant(name, Consent.now(IMPORT_CONSENT)))
    store.save(session)
    return session


def _write_wav(path: Path, pieces: Iterable[Floats]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        for piece in pieces:
            file.writeframes(to_pcm(piece))


def _write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")


def _write_scores(path: Path, session: Session, track: Track) -> None:
    speakers = sorted({label.speaker for label in session.labels})
    truths = {**dict(enumerate(map(as_text, speakers))), UNLABELLED: "", CHANGE: "(change of speaker)"}
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("time_s", "llr", "threshold", "speech", "truth", "state", "dropout"))
        for (end, llr, threshold, state, gap), truth in zip(
            track.tolist(), window_truth(session.labels, speakers, track["end"]), strict=True
        ):
            scored = ("", "", 0) if np.isnan(llr) else (f"{llr:.3f}", f"{threshold:.3f}", 1)
            writer.writerow((f"{end / RATE_HZ:.3f}", *scored, truths[truth], STATES[state], int(gap > 0)))


def export_sessions(
    access: Access, sessions: Sequence[Session], folder: Path, kind: str, progress: Progress = no_progress
) -> None:
    """In the layout that `ava evaluate` reads, with the enrollment of each participant who has a profile."""
    workspace = access.workspace
    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} is not empty; choose a new folder for the export.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    named: dict[str, Session] = {}
    for done, stored in enumerate(sessions):
        progress("Exporting", done / len(sessions))
        session, tape = workspace.sessions.open(stored)
        named[stem := f"{done + 1:02}_" + re.sub(r"\W+", "_", session.title)[:40].strip("_")] = session
        _write_wav(folder / "test" / f"{stem}.wav", tape.pieces())
        text = write_labels(session.labels, kind, stem=stem, length_samples=tape.length_samples)
        _write_text(folder / "test" / f"{stem}{FORMATS[kind]}", text)
        if len(track := tape.track()):
            _write_scores(folder / "scores" / f"{stem}.csv", session, track)
    taking_part = {name_key(name) for session in sessions for name in session.participants}
    for profile in (one for one in workspace.profiles.all() if name_key(one.name) in taking_part):
        for place, take in enumerate(workspace.profiles.takes(profile)):
            _write_wav(folder / "enroll" / folder_name(profile.name) / f"{place:03}-{take.kind}.wav", [take.samples])
    for name, text in kaldi_files({stem: session.labels for stem, session in named.items()}, "test").items():
        _write_text(folder / "kaldi" / name, text)
    notes = {
        stem: {key: value for key, value in asdict(one).items() if key not in ("labels", "tape")}
        for stem, one in named.items()
    }
    consents = [asdict(one) for one in workspace.sessions.participants() if name_key(one.pseudonym) in taking_part]
    described = manifest(current_models(workspace), format=1, labels=kind, sessions=notes, participants=consents)
    _write_text(folder / "manifest.json", json.dumps(described, indent=1))
