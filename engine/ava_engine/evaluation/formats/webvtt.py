"""WebVTT, as meeting tools export their transcripts.

Teams names the speaker in a voice tag, `<v Ann>`. Zoom starts the text with `Ann:`, WhisperX with `[Ann]:`, Google
Meet puts `(Ann)` on a line of its own, and Webex quotes the name in the cue's identifier.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ava_engine.evaluation.formats.rows import (
    MOST_LABELS,
    BadLine,
    Reading,
    Row,
    milliseconds,
    raw_lines,
    seconds,
    too_many_labels,
)
from ava_engine.evaluation.formats.tier_names import is_sentence
from ava_engine.evaluation.labels import Label

_ARROW = "-->"
_MOST_VOICES = 20
_COMMENT = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{0,200}+)?\s([^<>]{1,600}+)>")
_IDENTIFIER = re.compile(r'\d+ "(.{1,200})"')
_PREFIX = re.compile(r"(?:\[([^\]]{1,80})\]:|([^:：<\[]{1,80})(?::(?=\s|$)|：))")
_BRACKETED = re.compile(r"\((.{1,80})\)")
_UNPADDED = re.compile(r"\d+:\d+:\d+\.\d+")


@dataclass(slots=True)
class _Cue:
    line: int
    start: str
    end: str
    identifier: str
    voices: list[str] = field(default_factory=list)
    first_words: str = ""
    bracketed: tuple[str, ...] = ()


def _cues(text: str) -> Iterator[_Cue]:
    cue: _Cue | None = None
    previous = ""
    in_comment = False
    for number, raw in enumerate(raw_lines(text), 1):
        line = raw.strip()
        if not line:
            in_comment = False
        elif not previous and _COMMENT.match(line):
            in_comment = True
        elif _ARROW in line and line[0].isdigit():
            if cue:
                yield cue
            start, _, rest = line.partition(_ARROW)
            end = rest.split(None, 1)[0] if rest.strip() else ""  # The cue's settings may follow.
            cue = _Cue(number, start.strip(), end, identifier=previous[:300])
            in_comment = False
        elif not in_comment:
            voices = _VOICE.findall(line) if "<v" in line else []
            if voices and (cue is None or (not previous and cue.first_words)):
                raise BadLine(number, "this text has no line with its times before it")
            if cue:
                cue.voices += voices
                if line[0] == "(" and len(cue.bracketed) < _MOST_VOICES and _BRACKETED.fullmatch(line):
                    cue.bracketed += (line[1:-1],)
                cue.first_words = cue.first_words or line[:200]
        previous = line
    if cue:
        yield cue


def _time(text: str, line: int, *, is_unpadded: bool) -> float:
    if is_unpadded and _UNPADDED.fullmatch(text):
        whole, _, fraction = text.partition(".")
        return seconds(f"{whole}.{fraction.zfill(3)}", line)
    return seconds(text, line)


def _written_name(cue: _Cue) -> str:
    found = _IDENTIFIER.match(cue.identifier) or _PREFIX.match(cue.first_words)
    return html.unescape(found[found.lastindex or 0]).strip() if found else ""


def _speakers(cues: list[_Cue]) -> list[list[str]]:
    """Of each cue, by whichever way this file names them."""
    if any(cue.voices for cue in cues):
        return [list(dict.fromkeys(map(html.unescape, cue.voices))) for cue in cues]
    if 2 * sum(cue.first_words[1:-1] in cue.bracketed for cue in cues) > len(cues):
        return [list(dict.fromkeys(map(html.unescape, cue.bracketed))) for cue in cues]
    written = [_written_name(cue) for cue in cues]
    # Someone may say "here is the plan: ...", but not again and again.
    people = {name for name, count in Counter(written).items() if name and (count > 2 or not is_sentence(name))}
    if 2 * sum(name in people for name in written) < len(cues):
        raise BadLine(cues[0].line, "most of its cues do not say who speaks", "--speaker NAME")
    return [[name] if name in people else [] for name in written]


def read_vtt(text: str, reading: Reading) -> Iterator[Row]:
    cues = list(islice(_cues(text), MOST_LABELS + 1))
    if len(cues) > MOST_LABELS:
        raise too_many_labels(cues[-1].line)
    names = [[reading.choices.speaker]] * len(cues) if reading.choices.speaker else _speakers(cues)
    # Older versions of Teams write each part as a bare number, so 0:0:2.90 is 90 ms after the second.
    is_unpadded = any(re.match(r"\d+:(\d:|\d+:\d\.)", cue.start) for cue in cues)
    for cue, speakers in zip(cues, names, strict=True):
        start_s = _time(cue.start, cue.line, is_unpadded=is_unpadded)
        end_s = _time(cue.end, cue.line, is_unpadded=is_unpadded)
        yield from (Row(cue.line, start_s, end_s, speaker) for speaker in speakers)
    if nameless := names.count([]):
        reading.notes.append(f"Cues that name no speaker were passed over: {nameless}.")


def _clock(time_ms: int) -> str:
    return f"{time_ms // 3_600_000:02}:{time_ms // 60_000 % 60:02}:{time_ms // 1000 % 60:02}.{time_ms % 1000:03}"


def write_vtt(labels: Sequence[Label]) -> str:
    """Each cue also shows its speaker's name. WebVTT counts in whole milliseconds."""
    blocks = ["WEBVTT\n"]
    for label in labels:
        start_ms, end_ms = milliseconds(label)
        name = html.escape(label.speaker, quote=False)
        blocks.append(f"{_clock(start_ms)} {_ARROW} {_clock(end_ms)}\n<v {name}>{name}</v>\n")
    return "\n".join(blocks)
