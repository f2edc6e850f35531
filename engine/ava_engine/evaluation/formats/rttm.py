"""NIST's RTTM, which lists turns, and UEM, which lists the regions that count. Either may cover a whole corpus."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from ava_engine.evaluation.formats.corpus import Recordings, check_count
from ava_engine.evaluation.formats.rows import BadLine, Reading, Row, quoted, raw_lines, seconds
from ava_engine.evaluation.labels import Label

_COMMENTS = (";", "#")
_OTHER_TYPES = frozenset(
    "SPKR-INFO SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P LANGUAGE".split()
)
_NO_NAME = "<NA>"
_MOST_FIELDS = 10


class _ByRecording:
    """Notes where each recording's lines are, so that a corpus is gone through once and not once a recording."""

    def __init__(self, text: str, *, kind: str, id_field: int) -> None:
        self._text = text
        self._places: dict[str, array[int]] = defaultdict(partial(array, "q"))
        position = 0
        for number, line in enumerate(raw_lines(text), 1):
            fields = line.split(None, id_field + 1)
            if fields and not fields[0].startswith(_COMMENTS):
                if not kind or fields[0].upper() == kind:
                    self._places[fields[min(id_field, len(fields) - 1)]].extend((number, position, len(line)))
                    check_count(len(self._places), number)
                elif fields[0].upper() not in _OTHER_TYPES:
                    raise BadLine(
                        number, f"an RTTM line starts with its type, such as SPEAKER, not {quoted(fields[0])}"
                    )
            position += len(line)
        self.recordings = Recordings(self._places)

    def _fields(self, recording: str) -> Iterator[tuple[int, list[str]]]:
        places = self._places[recording]
        for number, position, length in zip(places[::3], places[1::3], places[2::3], strict=True):
            yield number, self._text[position : position + length].split(None, _MOST_FIELDS)


class Rttm(_ByRecording):
    def __init__(self, text: str) -> None:
        super().__init__(text, kind="SPEAKER", id_field=1)

    def rows(self, reading: Reading) -> Iterator[Row]:
        if not self.recordings.ids:
            return
        for number, fields in self._fields(self.recordings.chosen(reading)):
            # The field after the name is a confidence, so a word there is the rest of a name.
            has_split_name = len(fields) > 8 and fields[8].isalpha() and fields[8].upper() not in ("NA", "NAN", "NONE")
            if not 8 <= len(fields) <= _MOST_FIELDS or has_split_name:
                raise BadLine(number, "an RTTM line has ten fields, and no spaces in its names")
            start_s = seconds(fields[3], number)
            name = "" if fields[7] == _NO_NAME else fields[7]
            yield Row(number, start_s, start_s + seconds(fields[4], number), name)


class Uem(_ByRecording):
    def __init__(self, text: str) -> None:
        super().__init__(text, kind="", id_field=0)

    def regions(self, recording: str) -> Iterator[Row]:
        for number, fields in self._fields(recording):
            if len(fields) != 4:
                raise BadLine(number, "a UEM line has four fields: recording, channel, start and end")
            region = Row(number, seconds(fields[2], number), seconds(fields[3], number), "")
            if region.end_s < region.start_s:
                raise BadLine(number, "the region ends before it starts")
            yield region


def _token(name: str) -> str:
    return "_".join(name.split())


def write_rttm(labels: Sequence[Label], recording: str) -> str:
    # Seven places hold a whole number of samples exactly, so the start and the duration add up to the end.
    line = "SPEAKER {} 1 {:.7f} {:.7f} <NA> <NA> {} <NA> <NA>\n"
    return "".join(
        line.format(_token(recording), one.start_s, one.end_s - one.start_s, _token(one.speaker)) for one in labels
    )
