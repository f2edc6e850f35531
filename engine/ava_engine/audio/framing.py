"""Tells from a container's own sizes whether its file was cut off. FFmpeg takes most such files for shorter ones."""

import re
from collections.abc import Callable
from typing import BinaryIO, Literal

_HEAD_BYTES = 4096
_MISCOUNT_BYTES = 64
"""Some writers miscount their header."""
_UNKNOWN_FROM = 0x7F000000
"""Writers to a pipe put a size near 2 or 4 GiB."""
_LONGEST_OGG_PAGE = 65536
_MATROSKA_PARENTS = (b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75")
"""Segment and Cluster, whose size a live recorder leaves open."""
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_MP3_KBPS = {
    True: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    False: (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
}
"""Layer III's bit rates, by whether it is MPEG-1."""
_AMR_FRAME_BYTES = {
    False: (13, 14, 16, 18, 20, 21, 27, 32, 6),
    True: (18, 24, 33, 37, 41, 47, 51, 59, 61, 6),
}
"""By whether it is wide-band, and then by the frame's type. Other types are one byte."""


def _bytes_at(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def _number(file: BinaryIO, position: int, count: int, order: Literal["little", "big"]) -> int:
    return int.from_bytes(_bytes_at(file, position, count), order)


def _sized(position: int, count: int, order: Literal["little", "big"]) -> Callable[[BinaryIO, int], bool]:
    """For a header that states about the whole file's size."""

    def is_short(file: BinaryIO, size: int) -> bool:
        stated = _number(file, position, count, order)
        return size + _MISCOUNT_BYTES < stated < (_UNKNOWN_FROM if count == 4 else 2**62)

    return is_short


def _ogg(file: BinaryIO, size: int) -> bool:
    page = _bytes_at(file, max(0, size - _LONGEST_OGG_PAGE), _LONGEST_OGG_PAGE).rpartition(b"OggS\0")[2]
    return len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]])


def _caf(file: BinaryIO, size: int) -> bool:
    position = 8
    while position + 12 <= size:
        length = _number(file, position + 4, 8, "big")
        if not 0 < length < 2**63:  # The audio goes on to the end of the file.
            return False
        position += 12 + length
    return position > size + _MISCOUNT_BYTES


def _mp4(file: BinaryIO, size: int) -> bool:
    position = 0
    while position + 8 <= size:
        box = _bytes_at(file, position, 16)
        length = int.from_bytes(box[:4], "big")
        length = int.from_bytes(box[8:], "big") if length == 1 else length
        if length < 8:
            return False
        position += length
        if position > size:  # Phones append notes of their own, which are no boxes.
            return box[4:8] in (b"mdat", b"moof", b"moov")
    return False


def _matroska(file: BinaryIO, size: int) -> bool:
    position = 0
    while position < size:
        header = _bytes_at(file, position, 12).ljust(12, b"\x80")
        # An id and a size each give their own width by their leading zeros.
        id_bytes = 9 - header[0].bit_length()
        if id_bytes > 4 or not header[id_bytes]:
            return False
        size_bytes = 9 - header[id_bytes].bit_length()
        unknown = 2 ** (7 * size_bytes) - 1
        length = int.from_bytes(header[id_bytes : id_bytes + size_bytes], "big") & unknown
        is_open = length == unknown and header[:id_bytes] in _MATROSKA_PARENTS
        position += id_bytes + size_bytes + (0 if is_open else length)
        if header[:id_bytes] == _MATROSKA_PARENTS[0] and length and not is_open:
            break
    return position > size


def _asf(file: BinaryIO, size: int) -> bool:
    position = _bytes_at(file, 0, 16 * _HEAD_BYTES).find(_ASF_FILE_PROPERTIES)
    is_broadcast = _number(file, position + 88, 1, "little") & 1
    return position > 0 and not is_broadcast and _sized(position + 40, 8, "little")(file, size)


def _sphere(file: BinaryIO, size: int) -> bool:
    header = _bytes_at(file, 0, 1024)
    fields = {name: int(value) for name, value in re.findall(rb"(\w+) -i (\d{1,18})", header)}
    stated = fields.get(b"sample_count", 0) * fields.get(b"sample_n_bytes", 0) * fields.get(b"channel_count", 1)
    return b"embedded" not in header and size < stated


def _mp3(file: BinaryIO, size: int) -> bool:
    """Where the first frame is a Xing header, it counts the bytes."""
    tag = _bytes_at(file, 0, 10)
    start = 10 + sum(byte << 7 * place for place, byte in enumerate(tag[:5:-1])) if tag.startswith(b"ID3") else 0
    found = re.search(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", _bytes_at(file, start, 64), re.DOTALL)
    return found is not None and size + _MISCOUNT_BYTES < int.from_bytes(found[1], "big")


_BY_MAGIC: dict[bytes, Callable[[BinaryIO, int], bool]] = {
    b"RIFF": _sized(4, 4, "little"),
    b"RIFX": _sized(4, 4, "big"),
    b"RF64": _sized(20, 8, "little"),
    b"riff": _sized(16, 8, "little"),  # Wave64
    b"FORM": _sized(4, 4, "big"),  # AIFF
    b".snd": _sized(8, 4, "big"),
    b"OggS": _ogg,
    b"caff": _caf,
    b"NIST": _sphere,
    b"\x1a\x45\xdf\xa3": _matroska,
    b"\x30\x26\xb2\x75": _asf,
}


def ends_early(file: BinaryIO) -> bool:
    size = file.seek(0, 2)
    head = _bytes_at(file, 0, 8)
    is_mp4 = head[4:] in (b"ftyp", b"moov", b"mdat", b"wide", b"free")
    return _BY_MAGIC.get(head[:4], _mp4 if is_mp4 else _mp3)(file, size)


def is_short_mp3_frame(frame: bytes, rate_hz: int) -> bool:
    """The decoder makes up the rest of a frame without a word."""
    if len(frame) < 4 or frame[0] != 0xFF or frame[1] & 0xE6 != 0xE2:
        return False
    is_mpeg1 = frame[1] & 0x18 == 0x18
    samples = 1152 if is_mpeg1 else 576
    return len(frame) < samples // 8 * 1000 * _MP3_KBPS[is_mpeg1][frame[2] >> 4] // rate_hz


def is_short_amr_frame(frame: bytes, *, is_wide: bool) -> bool:
    sizes = _AMR_FRAME_BYTES[is_wide]
    kind = frame[0] >> 3 & 0xF
    return kind < len(sizes) and len(frame) < sizes[kind]
