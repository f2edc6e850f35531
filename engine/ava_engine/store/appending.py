"""Files that are only ever appended to. Each record is sealed under the file's name and its own number."""

import io

from ava_engine.errors import BadInput
from ava_engine.store.sealing import seal, unseal
from ava_engine.store.vault import Vault

_LENGTH_BYTES = 4


class RecordWriter:
    def __init__(self, vault: Vault, name: str) -> None:
        self._key = vault.key
        self._name = name
        self._count = 0
        self.file = io.FileIO(vault.home.folder / name, "w")

    def append(self, plain: bytes, *, with_length: bool) -> None:
        """Records that vary in size need their length. Raises OSError when the disk is full."""
        data = seal(self._key, f"{self._name}#{self._count}", plain)
        if with_length:
            data = len(data).to_bytes(_LENGTH_BYTES, "little") + data
        while data:  # An unbuffered write may be short; the next one then raises the reason.
            data = data[self.file.write(data) :]
        self._count += 1


def open_record(vault: Vault, name: str, number: int, sealed: bytes) -> bytes | None:
    """None if it is damaged."""
    try:
        return unseal(vault.key, f"{name}#{number}", sealed)
    except BadInput:
        return None


def read_records(vault: Vault, name: str) -> tuple[bytes, int]:
    """Of records with a length: their contents up to the first that is damaged, and the file's bytes up to there."""
    path = vault.home.folder / name
    data = path.read_bytes() if path.is_file() else b""
    records: list[bytes] = []
    position = 0
    while position < len(data):
        start = position + _LENGTH_BYTES
        end = start + int.from_bytes(data[position:start], "little")
        record = open_record(vault, name, len(records), data[start:end])
        if record is None:
            break
        records.append(record)
        position = end
    return b"".join(records), position
