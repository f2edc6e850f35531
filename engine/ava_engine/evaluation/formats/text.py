"""A label file's text."""

import codecs
from pathlib import Path

from ava_engine.errors import BadInput
from ava_engine.evaluation.formats.rows import BadLine

LARGEST_BYTES = 50_000_000
MOST_LINES = 2_500_000


def _decoded(path: Path, encoding: str) -> tuple[str, str]:
    from bs4.dammit import UnicodeDammit

    try:
        if path.is_dir():
            raise BadInput(f"{path} is a folder, and a label file is needed.")
        with path.open("rb") as file:
            data = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > LARGEST_BYTES:
        raise BadLine(0, f"a label file can have at most {LARGEST_BYTES // 1_000_000} MB")
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "", "utf-8"
    # The first that fits: the user's choice, a byte-order mark, then these. The last fits anything, so none is guessed.
    found = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252", "latin-1"])
    return found.unicode_markup or "", found.original_encoding or "utf-8"


def read_text(path: Path, encoding: str) -> tuple[str, bool]:
    """The text, with one kind of line end, and whether it was Unicode. `encoding` is the user's choice, or empty."""
    text, used = _decoded(path, encoding)
    if encoding and text and codecs.lookup(used) != codecs.lookup(encoding):
        raise BadLine(0, f"the text is not {encoding}")
    if "\0" in text or (used == "latin-1" and not encoding):
        raise BadLine(0, "this is not text in UTF-8, UTF-16 or Windows-1252", "--encoding NAME")
    text = text.replace("\ufeff", "")  # Files that were joined keep their marks.
    text = text.replace("\r\n", "\n")
    text = text.replace("\r", "\n")
    if text.count("\n") > MOST_LINES:
        raise BadLine(0, f"a label file can have at most {MOST_LINES:,} lines")
    return text, used.startswith("utf")
