"""Tells from a table's headings which column holds what, and in which unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ava_engine.evaluation.formats.rows import BadLine, Choices, listed, quoted

ROLES = ("start", "end", "duration", "speaker")
UNITS_S = {"s": 1.0, "ms": 0.001, "min": 60.0}

_NAMES = {
    "start": "start begin beginning beg onset from tmin xmin starttime begintime tstart stime",
    "end": "end stop finish offset to tmax xmax endtime stoptime tend etime",
    "duration": "duration dur length len",
    "speaker": "speaker speakers spk spkr speakerid talker participant who person voice name label labels tier",
    "recording": "recording file filename uri audio wav path",
}
"""Of two headings for one role, the earlier word wins."""
_FILLERS = {
    "speaker": {"id", "name", "label", "code", "number", "no", "full", "display", "the"},
    "recording": {"id", "name", "file", "path"},
}
_TIME_FILLERS = {"time", "times", "timestamp", "stamp", "t", "ts", "at", "in", "of", "the"}
_TIME_FILLERS |= {"segment", "seg", "turn", "utterance", "utt", "speech"}
_CLOCK_WORDS = {"ss", "hms", "mmss", "hhmmss"}
_UNIT_WORDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), UNITS_S["s"]),
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), UNITS_S["ms"]),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), UNITS_S["min"]),
}
_LONGEST_HEADING = 100


@dataclass(frozen=True)
class Column:
    place: int
    heading: str
    unit_s: float | None = None
    """As the heading states it."""
    rank: int = 0
    is_exact: bool = True
    """False for a near miss, such as speaker_gender or start_frame."""


def _words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:_LONGEST_HEADING])
    return re.findall(r"[^\W_]+", spaced.lower())


def _unit(words: Sequence[str]) -> tuple[float | None, set[str]]:
    """And the words that say it."""
    if _CLOCK_WORDS.intersection(words):  # As in hh:mm:ss.ms
        return UNITS_S["s"], {*_CLOCK_WORDS, *_UNIT_WORDS, "h", "hh", "m", "mm", "mmm", "sss", "fff"}
    stated = {_UNIT_WORDS[word] for word in words if word in _UNIT_WORDS}
    return (stated.pop(), set(_UNIT_WORDS)) if len(stated) == 1 else (None, set())


def _candidates(headings: Sequence[str], role: str) -> list[Column]:
    """Best first."""
    names = _NAMES[role].split()
    found = []
    for place, heading in enumerate(headings):
        words = _words(heading)
        named = [word for word in names if word in words]
        if named:
            unit_s, unit_words = _unit(words)
            fillers = _FILLERS.get(role, _TIME_FILLERS | unit_words)
            is_exact = set(words) <= {*named, *fillers}
            detail = 0 if role not in _FILLERS or len(words) == 1 else 1 if "name" in words else 2
            found.append(Column(place, heading, unit_s, rank=3 * names.index(named[0]) + detail, is_exact=is_exact))
    return sorted(found, key=lambda column: (not column.is_exact, column.rank, column.unit_s not in (None, 1)))


def is_header(cells: Sequence[str], choices: Choices) -> bool:
    """Whether these cells head at least two of the columns that are needed."""
    places = {column.place for role in ROLES for column in _candidates(cells, role)[:1]}
    chosen = {heading.strip().casefold() for heading in choices.columns.values() if not heading.isdecimal()}
    places |= {place for place, cell in enumerate(cells) if cell.strip().casefold() in chosen}
    return len(places) >= 2


def _chosen(headings: Sequence[str], wanted: str, line: int) -> Column:
    places = [place for place, heading in enumerate(headings) if heading.strip().casefold() == wanted.casefold()]
    if wanted.isdecimal() and len(wanted) < 9 and 0 < int(wanted) <= len(headings):
        places = [int(wanted) - 1]
    if not places:
        raise BadLine(line, f"no column is called {quoted(wanted)}; there are {listed(headings)}")
    return Column(places[0], headings[places[0]], _unit(_words(headings[places[0]]))[0])


def _best(found: Sequence[Column], role: str, choices: Choices, line: int) -> Column:
    best = found[0]
    option = f"--column {role}=HEADING"
    if not best.is_exact and role == "speaker":
        raise BadLine(line, f"the column {quoted(best.heading)} may not hold the speakers' names", option)
    if not best.is_exact and choices.unit_s is None and best.unit_s is None:
        problem = f"the column {quoted(best.heading)} is not in a unit of time that AVA knows"
        raise BadLine(line, problem, "--time-unit s, ms or the seconds that 1 stands for")
    # The same time in two stated units is no conflict.
    rivals = [one for one in found if (one.is_exact, one.rank, one.unit_s) == (best.is_exact, best.rank, best.unit_s)]
    if len(rivals) > 1:
        raise BadLine(line, f"each of {listed(one.heading for one in rivals)} could be the {role}", option)
    return best


def assign(headings: Sequence[str], choices: Choices, line: int) -> dict[str, Column]:
    """start; end or duration; speaker, unless one was chosen for the whole file; and recording, if there is one."""
    columns = {role: _chosen(headings, wanted.strip(), line) for role, wanted in choices.columns.items()}
    taken = {column.place for column in columns.values()}
    offers = {role: [one for one in _candidates(headings, role) if one.place not in taken] for role in _NAMES}
    offsets = [one for one in offers["end"] if "offset" in _words(one.heading)]
    if offsets and not offers["start"] and "start" not in columns:  # Beside a duration, and with no onset, it starts.
        offers["start"] = offsets
        offers["end"] = [one for one in offers["end"] if one not in offsets]
    ends = [role for role in ("end", "duration") if role in columns]
    ends += [role for role in ("end", "duration") if offers[role] and offers[role][0].is_exact]
    ends += ["duration" if offers["duration"] and not offers["end"] else "end"]
    needed = ["start", ends[0], *([] if choices.speaker else ["speaker"])]
    for role in needed:
        if role not in columns and not offers[role]:
            raise BadLine(line, f"none of the columns {listed(headings)} is the {role}", f"--column {role}=HEADING")
    assigned = {role: columns.get(role) or _best(offers[role], role, choices, line) for role in needed}
    _check_units([assigned["start"], assigned[ends[0]]], choices, line)
    if offers["recording"] and offers["recording"][0].is_exact:
        assigned["recording"] = offers["recording"][0]
    return assigned


def _check_units(times: Sequence[Column], choices: Choices, line: int) -> None:
    bare = [column for column in times if column.unit_s is None]
    other = [column for column in times if column.unit_s not in (None, UNITS_S["s"])]
    if bare and other and choices.unit_s is None:
        problem = f"the column {quoted(other[0].heading)} states a unit, and {quoted(bare[0].heading)} states none"
        raise BadLine(line, problem, "--time-unit s or ms")
