"""What an evaluation folder holds: each person's audio in enroll/NAME/, and labelled recordings in test/."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from ava_engine.audio.decode import audio_files
from ava_engine.errors import BadInput
from ava_engine.evaluation.formats.finding import LabelFiles, NoLabels
from ava_engine.evaluation.formats.reading import FileLabels, read_labels
from ava_engine.evaluation.formats.rows import Choices, Reading
from ava_engine.names import LONGEST_NAME, clean_name, name_key
from ava_engine.runtime.sessions.exporting import NAME_FILE
from ava_engine.store.sessions import STILL_OPEN

MOST_SPEAKERS = 200


@dataclass(frozen=True)
class Contents:
    enrollments: dict[str, list[Path]]
    tests: dict[Path, FileLabels]
    left_out: list[str]
    """A sentence for each file that is not used."""


def _name(home: Path) -> str:
    if not (home / NAME_FILE).is_file():
        return clean_name(unquote(home.name))
    with (home / NAME_FILE).open(encoding="utf-8-sig", errors="replace") as file:
        return clean_name(file.readline(10 * LONGEST_NAME))


def _enrollments(folder: Path) -> dict[str, list[Path]]:
    homes = sorted(path for path in folder.glob("[!.]*") if path.is_dir())
    names = [_name(home) for home in homes]
    if len(set(map(name_key, names))) < len(names) or len(names) > MOST_SPEAKERS:
        raise BadInput(f"{folder} needs one folder a person, with different names, for at most {MOST_SPEAKERS}.")
    enrollments = {name: audio_files(home) for name, home in zip(names, homes, strict=True)}
    for home, paths in zip(homes, enrollments.values(), strict=True):
        if not paths:
            raise BadInput(f"{home} holds no audio.")
    return enrollments


def _why_unused(path: Path, folder: Path) -> str:
    if any(part.startswith(".") for part in path.relative_to(folder).parts):
        return f"{path} is hidden."
    if path.is_dir():
        return f"{path} is a link to a folder."
    if path.parent == folder / "enroll":
        return f"{path} is not in a person's folder."
    return f"{path} is neither audio nor the labels of a recording."


def _unused(folder: Path, used: set[Path]) -> list[str]:
    homes = {path for path in (folder / "enroll").iterdir() if path.is_dir()}
    found = sorted(path for part in (*homes, folder / "enroll", folder / "test") for path in part.rglob("*"))
    used = used | homes | {home / NAME_FILE for home in homes}
    files = (path for path in dict.fromkeys(found) if path.is_symlink() or not path.is_dir())
    return [_why_unused(path, folder) for path in files if path not in used]


def read_folder(folder: Path, choices: Choices, label_suffix: str) -> Contents:
    """Every label file is read now, so that a slip in one does not show after an hour of scoring."""
    enrollments = _enrollments(folder / "enroll")
    recordings = audio_files(folder / "test")
    if not enrollments or not recordings:
        raise BadInput(f"{folder} needs audio in enroll/NAME/ for each person, and labelled audio in test/.")
    files = LabelFiles(choices.encoding, label_suffix)
    tests = {}
    unlabelled = []
    for audio in recordings:
        try:
            labels = files.labels_of(audio, top=folder)
            tests[audio] = read_labels(Reading(audio, labels, list(enrollments), choices), files, top=folder)
        except NoLabels as error:
            unlabelled.append(str(error) if str(audio) in str(error) else f"{audio}: {error}")
        else:
            tests[audio].fitted(10 * STILL_OPEN)
    if not tests:
        raise BadInput(unlabelled[0])
    used = {*recordings, *(path for paths in enrollments.values() for path in paths)}
    used |= {path for labels in tests.values() for path in (labels.path, labels.uem) if path}
    return Contents(enrollments, tests, left_out=unlabelled + _unused(folder, used))
