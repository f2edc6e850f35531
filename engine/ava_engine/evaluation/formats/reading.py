"""Reads a recording's labels from a file in any of the formats."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ava_engine.errors import BadInput
from ava_engine.evaluation.formats.audacity import read_audacity, starts_as_audacity
from ava_engine.evaluation.formats.delimited import is_table, read_csv
from ava_engine.evaluation.formats.elan import read_eaf
from ava_engine.evaluation.formats.finding import SUFFIXES, UEM, LabelFiles, NoLabels, complaints_about
from ava_engine.evaluation.formats.rows import (
    MOST_LABELS,
    MOST_SPEAKERS,
    BadLine,
    Reading,
    Row,
    quoted,
    too_many_labels,
)
from ava_engine.evaluation.formats.text import read_text
from ava_engine.evaluation.formats.textgrid import read_textgrid
from ava_engine.evaluation.formats.tier_speakers import speaker_rows
from ava_engine.evaluation.formats.webvtt import read_vtt
from ava_engine.evaluation.labels import Label, Spans, one_spelling
from ava_engine.names import clean_name
from ava_engine.values import RATE_HZ

OVERHANG_S = 1.0
"""Tools round their times and pad their last frame, and decoders differ. Less than this is trimmed."""
_UNNOTICED_SAMPLES = RATE_HZ // 1000
_LATEST_S = 1e9


@dataclass(frozen=True)
class FileLabels:
    """A file's labels, before the recording's length is known."""

    path: Path
    rows: list[Row]
    """Each has a length, and a clean name for its text."""
    known: Sequence[str]
    notes: list[str]
    is_table: bool = False
    uem: Path | None = None
    regions: Spans | None = None
    """What the UEM says is to be scored."""

    def _in_regions(self) -> Iterator[Row]:
        if self.regions is None:
            yield from self.rows
            return
        starts_s = (self.regions.starts / RATE_HZ).tolist()
        ends_s = (self.regions.ends / RATE_HZ).tolist()
        firsts = np.searchsorted(ends_s, [row.start_s for row in self.rows], "right")
        lasts = np.searchsorted(starts_s, [row.end_s for row in self.rows])
        if np.maximum(lasts - firsts, 0).sum() > MOST_LABELS:
            raise too_many_labels(line=0)
        for row, first, last in zip(self.rows, firsts.tolist(), lasts.tolist(), strict=True):
            for at in range(first, last):
                yield Row(row.line, max(row.start_s, starts_s[at]), min(row.end_s, ends_s[at]), row.text)

    def fitted(self, length_samples: int) -> tuple[list[Label], list[str]]:
        """The labels of a recording of this length, and what the user should know of them."""
        length_s = length_samples / RATE_HZ
        labels = []
        trimmed = []
        with complaints_about(self.path):
            rows = list(self._in_regions())
            for row in rows:
                if row.start_s <= -OVERHANG_S or row.end_s >= length_s + OVERHANG_S:
                    problem = (
                        f"the label, {row.start_s:g} to {row.end_s:g} s, lies outside the audio's {length_s:.2f} s"
                    )
                    may_be_ms = self.is_table and 0 < row.end_s / 1000 < length_s < row.end_s / 20
                    raise BadLine(row.line, problem, "--time-unit ms, if that is the unit" if may_be_ms else "")
                start = round(row.start_s * RATE_HZ)
                end = round(row.end_s * RATE_HZ)
                if start < -_UNNOTICED_SAMPLES or end > length_samples + _UNNOTICED_SAMPLES:
                    trimmed.append(row)
                if min(end, length_samples) > max(start, 0):
                    labels.append(Label(max(start, 0), min(end, length_samples), row.text))
            if not labels:
                raise BadLine(0, f"it holds no labels within {self.uem or 'the audio'}")
        notes = list(self.notes)
        if rows != self.rows:
            notes.append(f"Only the regions in {self.uem} are labelled.")
        if trimmed:
            overhang_s = max(max(-row.start_s, row.end_s - length_s) for row in trimmed)
            notes.append(
                f"{self.path}, line {trimmed[0].line}: labels overhang the audio by up to {overhang_s:.2f} s, "
                "and were trimmed."
            )
        return one_spelling(labels, self.known), notes


def _rows(reading: Reading, files: LabelFiles) -> Iterable[Row]:
    path = reading.label_file
    suffix = path.suffix.lower()
    if suffix == ".rttm":
        rttm, reading.is_unicode = files.rttm(path)
        return rttm.rows(reading)
    if suffix == UEM:
        raise BadLine(0, "a UEM says what to score and not who speaks, so it needs a label file", "--uem FILE")
    if suffix not in map(str.lower, SUFFIXES):
        raise BadLine(0, f"this is not a label file; those end in {', '.join(SUFFIXES)}")
    text, reading.is_unicode = read_text(path, reading.choices.encoding)
    if suffix == ".textgrid":
        return speaker_rows(list(read_textgrid(text)), reading)
    if suffix == ".eaf":
        return speaker_rows(read_eaf(text, reading), reading)
    if suffix == ".vtt":
        return read_vtt(text, reading)
    has_table_choices = reading.choices.columns or reading.choices.unit_s
    if suffix == ".txt" and not has_table_choices and (starts_as_audacity(text) or not is_table(text)):
        return read_audacity(text)
    return read_csv(text, reading)


def _checked(rows: Iterable[Row], speaker: str) -> Iterator[Row]:
    """Points, which have no length, are passed over."""
    names: dict[str, str] = {}
    for count, (line, start_s, end_s, text) in enumerate(rows, 1):
        if count > MOST_LABELS:
            raise too_many_labels(line)
        if end_s < start_s:
            raise BadLine(line, f"the label ends at {end_s:g} s, before it starts at {start_s:g} s")
        if end_s == start_s:
            continue
        if text not in names:
            try:
                names[text] = clean_name(speaker or text)
            except BadInput as error:
                reason = str(error).rstrip(".")
                raise BadLine(line, f"the label needs a speaker's name ({reason[0].lower()}{reason[1:]})") from error
            if len(names) > MOST_SPEAKERS and not speaker:
                raise BadLine(line, f"a recording can have at most {MOST_SPEAKERS:,} speakers")
        yield Row(line, start_s, end_s, names[text])


def _regions(uem: Path, reading: Reading, files: LabelFiles) -> Spans:
    with complaints_about(uem):
        found = files.uem(uem)
        ids = found.recordings.ids
        own = [one for one in ids if one == reading.choices.recording]
        own = own or found.recordings.of(reading.audio) or found.recordings.of(reading.label_file) or ids
        if len(own) != 1:
            raise BadLine(0, f"it has no regions for {quoted(reading.audio.stem)}", "--recording ID")
        edges_s = np.array([(row.start_s, row.end_s) for row in found.regions(own[0])])
    edges = np.rint(edges_s.clip(-_LATEST_S, _LATEST_S) * RATE_HZ).astype(np.int64)
    return Spans.covering(edges[:, 0], edges[:, 1])


def read_labels(reading: Reading, files: LabelFiles | None = None, top: Path | None = None) -> FileLabels:
    """A UEM is looked for in the folders up to `top`. Even after a refusal, `reading` has what the file offers."""
    files = files or LabelFiles(reading.choices.encoding)
    path = reading.label_file
    with complaints_about(path):
        rows = list(_checked(_rows(reading, files), reading.choices.speaker))
    if not rows:
        raise NoLabels(f"{path} holds no labels.")
    if not (reading.is_unicode or reading.choices.encoding):
        reading.notes.append(f"{path.name} is not Unicode, and was read as Windows-1252.")
    uem = reading.choices.uem or files.uem_of(reading.audio, path, top)
    regions = _regions(uem, reading, files) if uem else None
    return FileLabels(
        path, rows, reading.people, reading.notes, is_table=bool(reading.columns), uem=uem, regions=regions
    )
