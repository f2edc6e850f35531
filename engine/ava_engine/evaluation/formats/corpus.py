"""Tells which of the recordings in a corpus's label file is the one at hand."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath

from ava_engine.audio.decode import SUFFIXES
from ava_engine.evaluation.formats.rows import BadLine, Reading, listed, quoted
from ava_engine.names import name_key

MOST_RECORDINGS = 100_000


def recording_key(name: str) -> str:
    """An id may be a path, with or without its suffix, and with underscores for spaces."""
    path = PureWindowsPath(name)
    return name_key(path.stem if path.suffix.lower() in SUFFIXES else path.name)


def shorter_keys(key: str) -> Iterator[str]:
    """Longest first. Corpora add the microphone after a dot: ES2004a.Mix-Headset is a recording of ES2004a."""
    for dot in reversed(list(re.finditer(r"\.(?=\D)", key))):
        yield key[: dot.start()]


class Recordings:
    """The ids in one file."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = list(ids)
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._shortened: dict[str, list[str]] = defaultdict(list)
        for name in self.ids:
            key = recording_key(name[-1000:])
            self._exact[key].append(name)
            self._shortened[key.partition(".")[0]].append(name)

    def of(self, audio: Path) -> list[str]:
        """The ids that fit this recording best: none, one, or several that fit alike."""
        key = name_key(audio.stem)
        for candidate in (key, *shorter_keys(key)):
            found = self._exact.get(candidate, [])
            same_case = [name for name in found if name == audio.stem]
            if found:
                return same_case or found
        return [name for name in self._shortened.get(key, []) if key in shorter_keys(recording_key(name))]

    def chosen(self, reading: Reading) -> str:
        reading.recordings = self.ids if len(self.ids) > 1 else []
        wanted = reading.choices.recording
        if wanted and wanted not in self.ids:
            raise BadLine(0, f"no recording is called {quoted(wanted)}; there are {listed(self.ids)}")
        found = [wanted] if wanted else self.of(reading.audio) or self.of(reading.label_file)
        if len(found) == 1:
            return found[0]
        if len(self.ids) == 1:
            reading.notes.append(f"{reading.label_file.name} calls the recording {quoted(self.ids[0])}.")
            return self.ids[0]
        fitting = "more than one fits" if found else "none is called"
        problem = (
            f"it labels several recordings ({listed(found or self.ids)}), and {fitting} {quoted(reading.audio.stem)}"
        )
        raise BadLine(0, problem, "--recording ID")


def check_count(recordings: int, line: int) -> None:
    if recordings > MOST_RECORDINGS:
        raise BadLine(line, f"a file can label at most {MOST_RECORDINGS:,} recordings")
