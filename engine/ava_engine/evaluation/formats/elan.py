"""ELAN's annotation format, EAF. Reading it as XML events costs little memory and keeps the line numbers."""

from collections.abc import Sequence
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from xml.parsers import expat

from ava_engine.evaluation.formats.corpus import recording_key
from ava_engine.evaluation.formats.rows import BadLine, Reading, Row, milliseconds, seconds
from ava_engine.evaluation.formats.tier import MOST_TIERS, Tier, lanes
from ava_engine.evaluation.labels import Label
from ava_engine.names import name_key

_CHUNK = 1_000_000
_MOST_ELEMENTS = 1_500_000
_DEEPEST = 20
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


class _Document:
    """Keeps the tiers that have no parent. The others only divide or comment on those."""

    def __init__(self, reading: Reading) -> None:
        self.tiers: list[Tier] = []
        self._reading = reading
        self._origins_s: dict[str, float] = {}
        self._slots_s: dict[str, float] = {}
        self._offset_s = 0.0
        self._rows: list[Row] | None = None
        self._open: Row | None = None
        self._value: list[str] = []
        self._depth = 0
        self._elements = 0
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self._refuse_entity

    def _refuse_entity(self, *_: object) -> None:
        raise BadLine(self.parser.CurrentLineNumber, "an ELAN file defines no XML entities")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        line = self.parser.CurrentLineNumber
        self._depth += 1
        self._elements += 1
        if self._depth > _DEEPEST or (self._depth == 1 and tag != "ANNOTATION_DOCUMENT"):
            raise BadLine(line, "this is not an ELAN file")
        if self._elements > _MOST_ELEMENTS or len(self.tiers) > MOST_TIERS:
            raise BadLine(line, f"an ELAN file can have at most {_MOST_ELEMENTS:,} elements and {MOST_TIERS:,} tiers")
        if tag == "TIME_SLOT" and "TIME_VALUE" in attributes:
            self._slots_s[attributes.get("TIME_SLOT_ID", "")] = seconds(attributes["TIME_VALUE"], line) / 1000
        elif tag == "ALIGNABLE_ANNOTATION" and self._rows is not None:
            start_s = self._slots_s.get(attributes.get("TIME_SLOT_REF1", ""))
            end_s = self._slots_s.get(attributes.get("TIME_SLOT_REF2", ""))
            if start_s is None or end_s is None:
                raise BadLine(line, "the annotation is not aligned to a time", "--tier NAME, for other tiers")
            self._open = Row(line, self._offset_s + start_s, self._offset_s + end_s, "")
        elif tag == "TIER":
            self._start_tier(attributes, line)
        elif tag == "MEDIA_DESCRIPTOR":
            medium = recording_key(unquote(attributes.get("MEDIA_URL", "")))
            is_sound = attributes.get("MIME_TYPE", "").startswith("audio")
            if is_sound or medium not in self._origins_s:
                self._origins_s[medium] = seconds(attributes.get("TIME_ORIGIN") or "0", line) / 1000
        elif tag == "TIME_ORDER":
            self._offset_s = self._origin_s(line)
        elif tag == "HEADER" and attributes.get("TIME_UNITS", "milliseconds") != "milliseconds":
            raise BadLine(line, "the times are in video frames, and AVA reads ELAN's usual milliseconds")

    def _origin_s(self, line: int) -> float:
        """The place in the recording at which the annotations' clock starts."""
        self._reading.recordings = list(self._origins_s) if len(set(self._origins_s.values())) > 1 else []
        own = name_key(self._reading.choices.recording or self._reading.audio.stem)
        if own not in self._origins_s and self._reading.recordings:
            raise BadLine(
                line, "its linked media start at different times, and none has the recording's name", "--recording ID"
            )
        return self._origins_s.get(own, next(iter(self._origins_s.values()), 0.0))

    def _start_tier(self, attributes: dict[str, str], line: int) -> None:
        name = attributes.get("TIER_ID", "").strip()
        self._rows = None
        if not attributes.get("PARENT_REF"):
            self._rows = []
            self.tiers.append(Tier(name, line, self._rows, attributes.get("PARTICIPANT", "").strip()))

    def _text(self, text: str) -> None:
        if self._open:
            self._value.append(text)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if tag == "ALIGNABLE_ANNOTATION" and self._open and self._rows is not None:
            line, start_s, end_s, _ = self._open
            self._rows.append(Row(line, start_s, end_s, "".join(self._value).strip()))
            self._open = None
            self._value.clear()


def read_eaf(text: str, reading: Reading) -> list[Tier]:
    """An annotation without text counts: that is how speech is marked before it is transcribed."""
    document = _Document(reading)
    start = max(0, text.find("<", 0, 1000))
    try:
        for position in range(start, len(text), _CHUNK):
            document.parser.Parse(text[position : position + _CHUNK])
        document.parser.Parse("", True)
    except expat.ExpatError as error:
        raise BadLine(error.lineno, f"the XML is damaged or cut off ({expat.errors.messages[error.code]})") from error
    return document.tiers


def write_eaf(labels: Sequence[Label], recording: str) -> str:
    """One tier a speaker. ELAN counts in whole milliseconds."""
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE="1970-01-01T00:00:00Z", FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    url = quote(f"{recording}.wav")
    SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=url, MIME_TYPE="audio/x-wav", RELATIVE_MEDIA_URL=f"./{url}")
    order = SubElement(root, "TIME_ORDER")
    times_ms: list[int] = []
    for name, own in lanes(labels):
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="speech", PARTICIPANT=own[0].speaker, TIER_ID=name)
        for label in own:
            times_ms += milliseconds(label)
            annotation = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{len(times_ms) // 2}",
                TIME_SLOT_REF1=f"ts{len(times_ms) - 1}",
                TIME_SLOT_REF2=f"ts{len(times_ms)}",
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = label.speaker
    for number, time_ms in sorted(enumerate(times_ms, 1), key=lambda slot: slot[1]):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time_ms))
    SubElement(root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="speech", TIME_ALIGNABLE="true")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
