"""Labels as CSV, with commas, semicolons, tabs or bars."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ava_engine.evaluation.formats.columns import Column, assign, is_header
from ava_engine.evaluation.formats.corpus import Recordings, check_count
from ava_engine.evaluation.formats.rows import BadLine, Choices, Reading, Row, Times, as_seconds, raw_lines
from ava_engine.evaluation.labels import Label
from ava_engine.evaluation.tables import as_text, from_text

_DELIMITERS = ";\t|,"
"""The comma is last, because it may be the decimal mark."""
_HEADER_WITHIN_LINES = 50
_MOST_COLUMNS = 1000
_LONGEST_LINE = 1_000_000
_PLAIN = {"start": "1", "end": "2", "speaker": "3"}


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    headings: list[str]
    line: int
    """The last before the labels."""
    has_header: bool = True
    """Otherwise the headings are the columns' numbers."""


_UNRECOGNISED = _Layout(",", list(_PLAIN.values()), line=0, has_header=False)


def _short_lines(text: str) -> Iterator[str]:
    for number, line in enumerate(raw_lines(text), 1):
        if len(line) > _LONGEST_LINE:
            raise BadLine(number, f"a line can have at most {_LONGEST_LINE:,} characters")
        yield line


def _records(text: str, delimiter: str, most_lines: int | None = None) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(islice(_short_lines(text), most_lines), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    try:
        for cells in reader:
            if "".join(cells).strip() and not cells[0].startswith("# "):
                yield reader.line_num, cells
    except csv.Error as error:
        raise BadLine(reader.line_num, "this is not CSV") from error


def _times(cells: Sequence[str]) -> int:
    return sum(as_seconds(cell) is not None for cell in cells)


def _layout(text: str, choices: Choices) -> _Layout:
    """The header shows the delimiter. Without one that AVA knows, the first row with two times does."""
    tops = {
        delimiter: [row for row in _records(text, delimiter, _HEADER_WITHIN_LINES) if len(row[1]) <= _MOST_COLUMNS]
        for delimiter in _DELIMITERS
    }
    data_line = min(
        (line for rows in tops.values() for line, cells in rows if _times(cells) >= 2), default=_HEADER_WITHIN_LINES + 1
    )
    above = {delimiter: [row for row in rows if row[0] < data_line] for delimiter, rows in tops.items()}
    headers = [
        _Layout(delimiter, cells, line)
        for delimiter, rows in above.items()
        for line, cells in rows
        if is_header(cells, choices)
    ]
    if headers:
        return max(headers, key=lambda header: (header.line, len(header.headings)))
    for delimiter, rows in tops.items():
        first = dict(rows).get(data_line, [])
        if _times(first) >= 2:
            line, cells = above[delimiter][-1] if above[delimiter] else (0, [])
            if sum(bool(cell.strip()) for cell in cells) > 2 and not _times(cells):
                return _Layout(delimiter, cells, line)
            width = max(place for place, cell in enumerate(first, 1) if cell.strip())
            is_titled = all(len(row) - row.count("") == 1 and not _times(row) for _, row in above[delimiter])
            numbers = [str(place + 1) for place in range(width)]
            return _Layout(delimiter, numbers, line=line if is_titled else 0, has_header=False)
    return _UNRECOGNISED


def is_table(text: str) -> bool:
    """Whether a .txt file is one that a spreadsheet saved."""
    return _layout(text, Choices()) is not _UNRECOGNISED


def _body(text: str, layout: _Layout, columns: dict[str, Column]) -> Iterator[tuple[int, list[str]]]:
    needed = 1 + max(column.place for column in columns.values())
    width = len(layout.headings)
    for line, cells in _records(text, layout.delimiter):
        if line <= layout.line or (layout.has_header and cells == layout.headings):  # Joined files repeat their header.
            continue
        if len(cells) < needed or (len(cells) > width and "".join(cells[width:]).strip()):
            raise BadLine(line, f"expected {width} columns with start, end and speaker, and found {len(cells)}")
        yield line, cells


def _time(cells: list[str], column: Column, choices: Choices, times: Times, line: int) -> float:
    cell = cells[column.place]
    unit_s = column.unit_s or choices.unit_s or 1
    if unit_s == 1 or ":" in cell or cell.rstrip().endswith(("s", "c")):  # These carry their own unit.
        return times.read(cell, line)
    return times.read(cell, line) * unit_s


def _recording(text: str, layout: _Layout, columns: dict[str, Column], reading: Reading) -> str | None:
    """The id whose rows count, in a table that labels several recordings."""
    if "recording" not in columns:
        return None
    ids: dict[str, None] = {}
    for line, cells in _body(text, layout, columns):
        ids[cells[columns["recording"].place].strip()] = None
        check_count(len(ids), line)
    return Recordings(ids).chosen(reading) if len(ids) > 1 else None


def _columns(layout: _Layout, choices: Choices) -> dict[str, Column]:
    if layout.has_header:
        return assign(layout.headings, choices, layout.line)
    if len(layout.headings) > len(_PLAIN) and not choices.columns:
        problem = f"there are {len(layout.headings)} columns, and no header says which is which"
        raise BadLine(1, problem, "--column start=N, end=N and speaker=N")
    plain = {role: place for role, place in _PLAIN.items() if role != "end" or "duration" not in choices.columns}
    if choices.speaker:
        del plain["speaker"]
    headings = layout.headings + [""] * (len(_PLAIN) - len(layout.headings))
    return assign(headings, replace(choices, columns={**plain, **choices.columns}), line=1)


def read_csv(text: str, reading: Reading) -> Iterator[Row]:
    """Without a header, the columns are start, end and speaker."""
    choices = reading.choices
    layout = _layout(text, choices)
    reading.columns = [heading.strip() for heading in layout.headings]
    columns = _columns(layout, choices)
    times = Times()
    recording = _recording(text, layout, columns, reading)
    for line, cells in _body(text, layout, columns):
        if recording is not None and cells[columns["recording"].place].strip() != recording:
            continue
        start_s = _time(cells, columns["start"], choices, times, line)
        if "end" in columns:
            end_s = _time(cells, columns["end"], choices, times, line)
        else:
            end_s = start_s + _time(cells, columns["duration"], choices, times, line)
        name = from_text(cells[columns["speaker"].place].strip()) if "speaker" in columns else ""
        yield Row(line, start_s, end_s, name)
    times.check()


def write_csv(labels: Sequence[Label]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("start", "end", "speaker"))
    writer.writerows((f"{label.start_s:.6f}", f"{label.end_s:.6f}", as_text(label.speaker)) for label in labels)
    return "\ufeff" + text.getvalue()  # Without the mark, Excel reads UTF-8 as the system's code page.
