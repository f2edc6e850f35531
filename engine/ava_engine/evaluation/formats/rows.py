"""What the readers of all label formats share: rows, times, complaints, and the user's answers to them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ava_engine.evaluation.labels import Label
from ava_engine.names import name_key
from ava_engine.values import RATE_HZ

MOST_LABELS = 250_000
"""Of one recording: nearly six a second for twelve hours."""
MOST_SPEAKERS = 5_000
_LONGEST_TIME = 40
_SHOWN = 8


class Row(NamedTuple):
    """An interval as a file has it."""

    line: int
    start_s: float
    end_s: float
    text: str


@dataclass(frozen=True)
class Choices:
    """Settles what a file leaves open. Whatever is empty is worked out from the file."""

    tiers: tuple[str, ...] = ()
    names_in: str = ""
    """Either "tier", if each is named for its speaker, or "text", if its intervals hold the names."""
    speaker: str = ""
    """Who speaks in every label."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """From start, end, duration or speaker to a column's heading, or its number from 1."""
    unit_s: float | None = None
    """The seconds that 1 stands for, in columns whose heading states no unit."""
    recording: str = ""
    """Its id in a file that labels several."""
    uem: Path | None = None
    encoding: str = ""


@dataclass
class Reading:
    """One attempt to read the labels of one recording."""

    audio: Path
    label_file: Path
    people: Sequence[str] = ()
    """Those whom the file may name. Their spelling wins."""
    choices: Choices = field(default_factory=Choices)
    notes: list[str] = field(default_factory=list)
    """What was left out or assumed, in sentences."""
    tiers: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    recordings: list[str] = field(default_factory=list)
    """These three are what the file offers to choose from."""
    used_tiers: list[str] = field(default_factory=list)
    is_unicode: bool = True

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(map(name_key, self.people))


class BadLine(Exception):
    def __init__(self, line: int, problem: str, option: str = "") -> None:
        """`line` is 0 for the whole file. `option` is the command line's way to settle an ambiguity."""
        self.line = line
        self.problem = problem
        self.option = option


def too_many_labels(line: int) -> BadLine:
    return BadLine(line, f"a recording can have at most {MOST_LABELS:,} labels")


def quoted(text: str) -> str:
    """Short, and on one line."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text.strip()[:_LONGEST_TIME])
    return f"“{shown}”"


def listed(texts: Iterable[str]) -> str:
    shown = [quoted(text) for text in islice(texts, _SHOWN + 1)]
    return ", ".join(shown[:_SHOWN]) + (" and more" if len(shown) > _SHOWN else "")


_TIME = re.compile(r"(-?)(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?(?:e[-+]?\d{1,2})?|\.\d+)\s?(?:s|sec)?", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}(?:(?:,\d{3})+\.|(?:\.\d{3})+,|(?:[\s'’]\d{3})+[.,]?)\d*")
"""With a mark between thousands that cannot be the decimal one."""
_UNSURE = re.compile(r"[1-9]\d{0,2},\d{3}")


def as_seconds(text: str) -> float | None:
    """Seconds, m:ss or h:mm:ss, with a decimal point or comma. None if it is no time."""
    text = text.strip()
    if len(text) > _LONGEST_TIME:
        return None
    if text.replace(".", "", 1).isdecimal():  # Nearly every time is as plain as this.
        return float(text)
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[\s'’]|[.,](?=.*[.,])", "", text)
    found = _TIME.fullmatch(text.lstrip("'+").replace(",", "."))
    if not found:
        return None
    sign, hours, minutes, rest = found.groups()
    return (-1 if sign else 1) * (3600 * int(hours or 0) + 60 * int(minutes or 0) + float(rest))


def seconds(text: str, line: int) -> float:
    value = as_seconds(text)
    if value is None:
        raise BadLine(line, f"{quoted(text)} is not a time in seconds")
    return value


class Times:
    """Reads the times of one table, in which 1,234 could be about a second or about twenty minutes."""

    def __init__(self) -> None:
        self._unsure: tuple[int, str] | None = None
        self._has_decimal_comma = False
        self._suggests_thousands = False

    def read(self, text: str, line: int) -> float:
        value = seconds(text, line)
        if "," not in text or "." in text:
            self._suggests_thousands = self._suggests_thousands or "." in text or value >= 100
        elif _UNSURE.fullmatch(text.strip()):
            self._unsure = self._unsure or (line, text)
        else:
            self._has_decimal_comma = True
        return value

    def check(self) -> None:
        """After the last time. The comma is a decimal one, unless the other times speak against that."""
        if self._unsure and self._suggests_thousands and not self._has_decimal_comma:
            line, text = self._unsure
            raise BadLine(line, f"the comma in {quoted(text)} could mark thousands or decimals; write it without")


def raw_lines(text: str) -> Iterator[str]:
    """With their ends, and without a second copy of the text."""
    return (found[0] for found in re.finditer(r".*\n|.+", text))


def lines(text: str, comments: tuple[str, ...] = ()) -> Iterator[tuple[int, str]]:
    """Numbered and stripped, without empty ones and comments."""
    for number, raw in enumerate(raw_lines(text), 1):
        line = raw.strip()
        if line and not line.startswith(comments):
            yield number, line


def milliseconds(label: Label) -> tuple[int, int]:
    """Start and end for formats that have nothing finer. No label shrinks to a point."""
    start_ms = label.start_sample * 1000 // RATE_HZ
    return start_ms, max(start_ms + 1, label.end_sample * 1000 // RATE_HZ)
