"""What counts as a name, and when two are the same."""

import hashlib
import re
import unicodedata

from ava_engine.errors import BadInput

LONGEST_NAME = 80
ERASED = "…"
_LONGEST_FILE_NAME_BYTES = 220
"""File systems allow 255, and a suffix may follow."""


def clean_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name:
        raise BadInput("The name is empty.")
    if len(name) > LONGEST_NAME:
        raise BadInput(f"A name can have at most {LONGEST_NAME} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise BadInput("A name cannot hold control characters.")
    return name


def name_key(name: str) -> str:
    """Letter case and spacing do not count, nor the underscores that RTTM and Kaldi put for spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def folder_name(name: str) -> str:
    """Percent-encodes what any system forbids or treats specially in a folder's name.

    `unquote` reverses it, unless the name was too long for a file system and had to be shortened.
    """
    is_device = re.match(r"(con|prn|aux|nul|com.|lpt.)\s*(\.|$)", name, re.IGNORECASE)
    special = r'[<>:"/\\|?*%]|^\.|\.$' + ("|^." if is_device else "")
    encoded = re.sub(special, lambda found: f"%{ord(found[0]):02X}", name).encode()
    if len(encoded) <= _LONGEST_FILE_NAME_BYTES:
        return encoded.decode()
    beginning = encoded[: _LONGEST_FILE_NAME_BYTES // 2].decode(errors="ignore")
    return f"{beginning}~{hashlib.sha256(encoded).hexdigest()[:8]}"


def _is_inside_word(before: str, after: str) -> bool:
    """Between two letters of one word. A capital starts a word, and scripts without case write no spaces."""
    if before.isdigit() and after.isdigit():
        return True
    if before.islower():
        return after.islower()
    return before.isupper() and (after.islower() or after.isupper())


def without_name(text: str, name: str) -> str:
    """`text` with each mention of the name struck out, in any letter case and as file names write it."""
    words = name_key(name).split()
    if not words:
        return text
    letters = unicodedata.normalize("NFC", text)
    folded = [unicodedata.normalize("NFKC", letter).casefold() for letter in letters]
    origins = [place for place, part in enumerate(folded) for _ in part]  # Folding makes "ss" of "ß".
    mentions = list(re.finditer(r"[\s_.-]*".join(map(re.escape, words)), "".join(folded)))
    result = letters
    for found in reversed(mentions):
        start = origins[found.start()]
        end = origins[found.end() - 1] + 1
        starts_inside = start > 0 and _is_inside_word(letters[start - 1], letters[start])
        ends_inside = end < len(letters) and _is_inside_word(letters[end - 1], letters[end])
        if not (starts_inside or ends_inside):
            result = result[:start] + ERASED + result[end:]
    return text if result == letters else result
