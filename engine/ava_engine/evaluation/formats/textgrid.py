"""Praat's TextGrid. The long and short forms are the same numbers and strings, so one reader serves both.

praatio is not used for reading: it drops minus signs, refuses the times that Praat writes with an exponent, takes a
cut-off file for a shorter one, and knows no line numbers.
"""

import re
from collections.abc import Iterator, Sequence

from ava_engine.evaluation.formats.rows import BadLine, Row, quoted, seconds
from ava_engine.evaluation.formats.tier import MOST_TIERS, Tier, lanes
from ava_engine.evaluation.labels import Label
from ava_engine.values import RATE_HZ

MOST_INTERVALS = 700_000
"""In all tiers together, with the empty ones."""

# Whatever stands before a string or a number is a label for the eye: words, [indices] and ! comments.
_TOKEN = re.compile(
    r'(?:[^"!\[\d.-]++|![^\n]*+|\[[^\]\n]{0,20}+\]|\[|(?<=\w)[\d.-]++|-(?![\d.]))*+'
    r'(?:"((?:[^"]++|"")*+)"|(-?[\d.][\d.,eE+-]*+))'
)


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._counted = 0
        self._line = 1

    def take(self) -> str:
        found = _TOKEN.match(self._text, self._position)
        if not found:
            raise BadLine(self._text.count("\n") + 1, "the TextGrid ends too early")
        self._position = found.end()
        return found[2] or found[1].replace('""', '"')

    def line(self) -> int:
        """Of the last token."""
        self._line += self._text.count("\n", self._counted, self._position)
        self._counted = self._position
        return self._line

    def count(self, what: str, most: int) -> int:
        text = self.take()
        if not text.isdecimal():
            raise BadLine(self.line(), f"{quoted(text)} is not a number of {what}")
        if len(text) > 9 or int(text) > most:
            raise BadLine(self.line(), f"there are more {what} than the {most:,} that AVA has room for")
        return int(text)


def _intervals(tokens: _Tokens, count: int) -> Iterator[Row]:
    for _ in range(count):
        start = tokens.take()
        line = tokens.line()
        end = tokens.take()
        text = tokens.take().strip()
        if text:
            yield Row(line, seconds(start, line), seconds(end, line), text)


def read_textgrid(text: str) -> Iterator[Tier]:
    """The interval tiers, without their empty intervals."""
    tokens = _Tokens(text)
    if not tokens.take().startswith("ooTextFile") or tokens.take() != "TextGrid":
        raise BadLine(tokens.line(), "this is not a TextGrid saved as text")
    tokens.take()  # The file's start and end.
    tokens.take()
    room = MOST_INTERVALS
    for _ in range(tokens.count("tiers", MOST_TIERS)):
        kind = tokens.take()
        line = tokens.line()
        if kind not in ("IntervalTier", "TextTier"):
            raise BadLine(line, f"a tier should begin here, not {quoted(kind)}; the count above it may be wrong")
        name = tokens.take()
        tokens.take()  # The tier's start and end.
        tokens.take()
        count = tokens.count("intervals", room)
        room -= count
        if kind == "IntervalTier":
            yield Tier(name.strip(), line, list(_intervals(tokens, count)))
        else:
            for _ in range(2 * count):
                tokens.take()
    try:
        extra = tokens.take()
    except BadLine:
        return
    raise BadLine(tokens.line(), f"{quoted(extra)} follows the last tier; the count of tiers or intervals is too low")


def _filled(labels: Sequence[Label], length_samples: int) -> Iterator[Label]:
    """A tier has no gaps, so empty intervals go between the labels."""
    reached = 0
    for label in labels:
        if label.start_sample > reached:
            yield Label(reached, label.start_sample, "")
        yield label
        reached = label.end_sample
    if length_samples > reached:
        yield Label(reached, length_samples, "")


def _string(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def _time(sample: int) -> str:
    """Exact, and with no exponent, which some readers refuse."""
    return f"{sample / RATE_HZ:.7f}".rstrip("0").rstrip(".")


def write_textgrid(labels: Sequence[Label], length_samples: int, *, short: bool) -> str:
    """One tier a speaker, so that overlapping speech survives."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]

    def add(depth: int, heading: str, fields: dict[str, str]) -> None:
        if heading and not short:
            lines.append("    " * (depth - 1) + heading)
        lines.extend(value if short else f"{'    ' * depth}{key} = {value} " for key, value in fields.items())

    tiers = list(lanes(labels))
    span = {"xmin": "0", "xmax": _time(length_samples)}
    add(0, "", span)
    lines.append("<exists>" if short else "tiers? <exists> ")
    add(0, "", {"size": str(len(tiers))})
    add(1, "item []: ", {})
    for number, (name, own) in enumerate(tiers, 1):
        intervals = list(_filled(own, length_samples))
        add(2, f"item [{number}]:", {"class": '"IntervalTier"', "name": _string(name), **span})
        add(2, "", {"intervals: size": str(len(intervals))})
        for place, one in enumerate(intervals, 1):
            fields = {"xmin": _time(one.start_sample), "xmax": _time(one.end_sample), "text": _string(one.speaker)}
            add(3, f"intervals [{place}]:", fields)
    return "\n".join(lines) + "\n"
