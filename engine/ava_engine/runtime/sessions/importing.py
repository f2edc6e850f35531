"""Brings a labelled recording into the store, whole or not at all."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ava_engine.audio.decode import duration_s, read_blocks
from ava_engine.audio.resample import Resampler, to_pcm
from ava_engine.errors import BadInput
from ava_engine.evaluation.formats.finding import BadLabels, LabelFiles
from ava_engine.evaluation.formats.reading import read_labels
from ava_engine.evaluation.formats.rows import Choices, Reading
from ava_engine.evaluation.labels import Label
from ava_engine.names import LONGEST_NAME
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.store.sessions import LONGEST_SESSION_S, STILL_OPEN, Session
from ava_engine.store.vault import new_id
from ava_engine.values import RATE_HZ, Progress, no_progress

_NO_CHOICES = Choices()


@dataclass(frozen=True)
class Imported:
    session: Session
    notes: list[str]
    """What was trimmed, passed over or assumed."""


@dataclass(frozen=True)
class Preview:
    """What importing would read from a label file, or why it would not."""

    reading: Reading
    labels: list[Label]
    notes: list[str]
    problem: str = ""
    may_be_one_speaker: bool = False
    """Whether naming a speaker for the whole file would settle the problem."""

    def seconds_by_speaker(self) -> list[tuple[str, float]]:
        """Whoever speaks most comes first."""
        samples: Counter[str] = Counter()
        for label in self.labels:
            samples[label.speaker] += label.end_sample - label.start_sample
        return [(name, count / RATE_HZ) for name, count in samples.most_common()]


def find_labels(audio: Path, choices: Choices = _NO_CHOICES) -> Path:
    duration_s(audio)  # A recording that cannot be read is the first thing to say.
    return LabelFiles(choices.encoding).labels_of(audio)


def _reading(workspace: Workspace, audio: Path, labels: Path, choices: Choices) -> Reading:
    people = [profile.name for profile in workspace.profiles.scan()[0]]
    people += [participant.pseudonym for participant in workspace.sessions.participants()]
    return Reading(audio, labels, people, choices)


def preview(workspace: Workspace, audio: Path, labels: Path, choices: Choices) -> Preview:
    """The audio is not decoded, so labels that lie past its end show only at the import."""
    reading = _reading(workspace, audio, labels, choices)
    try:
        found, notes = read_labels(reading).fitted(STILL_OPEN)
    except BadLabels as error:
        reading.is_unicode &= not error.option.startswith("--encoding")
        problem = error.problem.replace(str(labels), labels.name)
        return Preview(reading, [], [], problem, may_be_one_speaker="speaker" in error.option)
    except BadInput as error:
        return Preview(reading, [], [], str(error))
    return Preview(reading, found, notes)


def _pcm(audio: Path, progress: Progress) -> Iterator[bytes]:
    stated_s = duration_s(audio)
    resampler = Resampler()
    seconds = 0.0
    for block in read_blocks(audio):
        progress("Importing", min(1, seconds / stated_s) if stated_s else 0)
        seconds += len(block.samples) / block.rate_hz
        if seconds > LONGEST_SESSION_S:
            raise BadInput(f"{audio} is longer than the limit of {LONGEST_SESSION_S // 3600} hours.")
        yield to_pcm(resampler.push(block))
    yield to_pcm(resampler.flush())


def _title(audio: Path) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in audio.stem)
    return " ".join(printable.split())[:LONGEST_NAME] or "Recording"


def _store(access: Access, reading: Reading, progress: Progress) -> Imported:
    store = access.workspace.sessions
    in_file = read_labels(reading)
    session = Session(new_id(), _title(reading.audio), time.time(), participants=())
    with store.creating(session) as writer:
        for pcm in _pcm(reading.audio, progress):
            writer.append(pcm)
        labels, notes = in_file.fitted(writer.length_samples)
        del in_file  # A large file's rows would otherwise be held while its labels are stored.
        participants = tuple(dict.fromkeys(label.speaker for label in labels))
        session = replace(session, participants=participants, labels=tuple(labels), extent=writer.finish())
        store.save(session)
    return Imported(session, notes)


def import_session(
    access: Access, audio: Path, labels: Path, progress: Progress = no_progress, choices: Choices = _NO_CHOICES
) -> Imported:
    try:
        return _store(access, _reading(access.workspace, audio, labels, choices), progress)
    except OSError as error:
        raise BadInput(f"{audio} could not be stored: {error.strerror}.") from error
