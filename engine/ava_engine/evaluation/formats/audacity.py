"""Audacity's labels: start, end and name, with tabs between them."""

import csv
import re
from collections.abc import Iterator, Sequence

from ava_engine.evaluation.formats.rows import BadLine, Row, Times, as_seconds, lines
from ava_engine.evaluation.labels import Label

_COMMENTS = ("\\", '"\\"', "# ")
"""A backslash starts the line of a label's frequencies."""
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')


def _unquoted(name: str) -> str:
    """A spreadsheet puts quotes round a name with a comma or a quote in it. Any others are part of the name."""
    found = _QUOTED.fullmatch(name)
    return found[1].replace('""', '"') if found and re.search(r'[",\t]', found[1]) else name


def _cells(line: str, number: int) -> list[str]:
    if not line.startswith('"'):
        return [*line.split("\t" if "\t" in line else None, 2), "", ""][:3]
    try:
        start, end, name = [*next(csv.reader([line], "excel-tab")), "", ""][:3]
    except csv.Error as error:
        raise BadLine(number, "this is not an Audacity label") from error
    return [start, end, _protected(name)]


def _protected(name: str) -> str:
    return name if _unquoted(name) == name else '"{}"'.format(name.replace('"', '""'))


def starts_as_audacity(text: str) -> bool:
    first = next(lines(text, _COMMENTS), None)
    return first is None or all(as_seconds(cell) is not None for cell in _cells(first[1], first[0])[:2])


def read_audacity(text: str) -> Iterator[Row]:
    times = Times()
    for number, line in lines(text, _COMMENTS):
        start, end, name = _cells(line, number)
        if start or end or name:
            yield Row(number, times.read(start, number), times.read(end, number), _unquoted(name))
    times.check()


def write_audacity(labels: Sequence[Label]) -> str:
    return "".join(f"{label.start_s:.6f}\t{label.end_s:.6f}\t{_protected(label.speaker)}\n" for label in labels)
