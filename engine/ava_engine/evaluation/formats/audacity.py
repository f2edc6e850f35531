"""Audacity's labels: start, end and name, with tabs between them."""

import csv
from collections.abc import Iterator, Sequence

from ava_engine.evaluation.formats.rows import BadLine, Row, lines, seconds
from ava_engine.evaluation.labels import Label

_FREQUENCIES = ("\\", '"\\"')
"""Starts the line that may follow a label."""


def _cells(line: str, number: int) -> list[str]:
    if not line.startswith('"'):  # Unless a spreadsheet has put quotes round every cell, one is part of the name.
        return line.split("\t" if "\t" in line else None, 2)
    try:
        return next(csv.reader([line], "excel-tab"))
    except csv.Error as error:
        raise BadLine(number, "this is not an Audacity label") from error


def read_audacity(text: str) -> Iterator[Row]:
    for number, line in lines(text, (*_FREQUENCIES, "#\t", "# ")):
        start, end, name = [*_cells(line, number), "", ""][:3]
        if start or end or name:
            yield Row(number, seconds(start, number), seconds(end, number), name)


def write_audacity(labels: Sequence[Label]) -> str:
    return "".join(f"{label.start_s:.6f}\t{label.end_s:.6f}\t{label.speaker}\n" for label in labels)
