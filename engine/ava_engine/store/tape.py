"""A session's audio and live decisions: sealed records that are only ever appended, so a crash costs the last one."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ava_engine.audio.resample import from_pcm
from ava_engine.pipeline import Decision
from ava_engine.store.sealing import OVERHEAD_BYTES, Damaged, seal, unseal
from ava_engine.store.vault import Vault
from ava_engine.values import RATE_HZ, Floats, State

RECORD_SAMPLES = RATE_HZ // 2
STATES = list(State)
ROW = np.dtype([("end", "<i8"), ("llr", "<f4"), ("threshold", "<f4"), ("state", "u1"), ("gap", "<i4")])
"""One decision. `llr` is NaN without speech; `gap` counts the samples of a dropout that ends at `end`."""
Track = NDArray[Any]

_RECORD_BYTES = 2 * RECORD_SAMPLES + OVERHEAD_BYTES


def as_track(decisions: Iterable[Decision]) -> Track:
    rows = (
        (one.end_sample, np.nan if one.llr is None else one.llr, one.threshold, STATES.index(one.status.state), 0)
        for one in decisions
    )
    return np.fromiter(rows, ROW)


class TapeWriter:
    def __init__(self, vault: Vault, folder: str) -> None:
        self._key, self._folder = vault.key, folder
        (path := vault.home.folder / folder).mkdir(mode=0o700, parents=True, exist_ok=True)
        self._audio, self._track = ((path / name).open("wb", buffering=0) for name in ("audio.ava", "track.ava"))
        self._pending, self._rows, self._audio_records, self._track_records = b"", b"", 0, 0

    def append(self, pcm: bytes, track: Track | None = None) -> None:
        """Raises OSError when the disk is full."""
        self._rows += b"" if track is None else track.tobytes()
        self._pending += pcm
        self._flush(len(self._pending) // (2 * RECORD_SAMPLES) * 2 * RECORD_SAMPLES)

    def _flush(self, size: int) -> None:
        for at in range(0, size, 2 * RECORD_SAMPLES):
            name = f"{self._folder}/audio.ava#{self._audio_records}"
            self._write(self._audio, seal(self._key, name, self._pending[at : at + 2 * RECORD_SAMPLES]))
            self._audio_records += 1
        self._pending = self._pending[size:]
        if self._rows and (size or not self._pending):
            sealed = seal(self._key, f"{self._folder}/track.ava#{self._track_records}", self._rows)
            self._write(self._track, len(sealed).to_bytes(4, "little") + sealed)
            self._rows, self._track_records = b"", self._track_records + 1

    @staticmethod
    def _write(file: Any, data: bytes) -> None:
        while data:  # An unbuffered write may be short; the next one then raises the reason.
            data = data[file.write(data) :]

    def close(self, *, flush: bool = True) -> None:
        with self._audio, self._track:
            if flush:
                self._flush(len(self._pending))
                os.fsync(self._audio.fileno())
                os.fsync(self._track.fileno())


class Tape:
    def __init__(self, vault: Vault, folder: str) -> None:
        self._key, self._folder, self._path = vault.key, folder, vault.home.folder / folder
        whole, rest = divmod((self._path / "audio.ava").stat().st_size, _RECORD_BYTES)
        self.length_samples = whole * RECORD_SAMPLES
        with suppress(Damaged):  # The record that was being written when the recording was cut short.
            self.length_samples += len(next(self.records([whole]))) if rest else 0

    def records(self, numbers: Sequence[int]) -> Iterator[Floats]:
        with (self._path / "audio.ava").open("rb", buffering=0) as file:
            for number in numbers:
                file.seek(number * _RECORD_BYTES)
                yield from_pcm(unseal(self._key, f"{self._folder}/audio.ava#{number}", file.read(_RECORD_BYTES)))

    def read(self, start: int, end: int) -> Floats:
        start, end = max(start, 0), min(end, self.length_samples)
        first = start // RECORD_SAMPLES
        found = [np.empty(0, np.float32), *self.records(range(first, -(-end // RECORD_SAMPLES)))]
        return np.concatenate(found)[start - first * RECORD_SAMPLES :][: max(0, end - start)]

    def pieces(self, start: int = 0, end: int | None = None) -> Iterator[Floats]:
        end = self.length_samples if end is None else min(end, self.length_samples)
        return (self.read(at, min(at + 10 * RATE_HZ, end)) for at in range(start, end, 10 * RATE_HZ))

    def track(self) -> Track:
        data, at, records = (self._path / "track.ava").read_bytes(), 0, list[bytes]()
        while at + 4 <= len(data) and (end := at + 4 + int.from_bytes(data[at : at + 4], "little")) <= len(data):
            records.append(unseal(self._key, f"{self._folder}/track.ava#{len(records)}", data[at + 4 : end]))
            at = end
        rows = np.frombuffer(b"".join(records), ROW)
        return rows[rows["end"] <= self.length_samples]
