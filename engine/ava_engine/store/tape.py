"""A session's audio and live decisions: sealed records that are only ever appended, so a crash costs the last one."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ava_engine.audio.resample import from_pcm
from ava_engine.pipeline import Decision
from ava_engine.store.appending import RecordWriter, open_record, read_records
from ava_engine.store.sealing import OVERHEAD_BYTES, Damaged
from ava_engine.store.vault import Vault
from ava_engine.values import RATE_HZ, Floats, Ints, State

RECORD_SAMPLES = RATE_HZ // 2
STATES = list(State)
ROW = np.dtype([("end", "<i8"), ("llr", "<f4"), ("threshold", "<f4"), ("state", "u1"), ("gap", "<i4")])
"""One decision. `llr` is NaN without speech; `gap` counts the samples of a dropout that ends at `end`."""
Track = NDArray[Any]

CRASH_LOSS_SAMPLES = 2 * RATE_HZ
"""A crash leaves the audio at most this far behind the decisions and labels."""

_AUDIO = "audio.ava"
_TRACK = "track.ava"
_ECHO = "echo.ava"
_ECHO_STEP = np.dtype([("start", "<i8"), ("value", "u1")])
"""What the echo canceller reported from this sample on. It says how much was removed, and holds none of it."""
_PCM_BYTES = 2 * RECORD_SAMPLES
_RECORD_BYTES = _PCM_BYTES + OVERHEAD_BYTES
_PIECE_SAMPLES = 10 * RATE_HZ


@dataclass(frozen=True)
class Extent:
    """How much a finished tape holds. Each record is sealed alone, so only this shows that the last ones are gone."""

    samples: int
    track_bytes: int
    echo_bytes: int


def as_track(decisions: Iterable[Decision]) -> Track:
    rows = (
        (one.end_sample, np.nan if one.llr is None else one.llr, one.threshold, STATES.index(one.status.state), 0)
        for one in decisions
    )
    return np.fromiter(rows, ROW)


class TapeWriter:
    def __init__(self, vault: Vault, folder: str) -> None:
        (vault.home.folder / folder).mkdir(mode=0o700, parents=True, exist_ok=True)
        self._files = {name: RecordWriter(vault, f"{folder}/{name}") for name in (_AUDIO, _TRACK, _ECHO)}
        self._pending = dict.fromkeys(self._files, b"")
        self._last_echo = 0
        self.length_samples = 0

    def append(self, pcm: bytes, track: Track | None = None, echo: Ints | None = None) -> None:
        """Raises OSError when the disk is full."""
        count = len(pcm) // 2
        if count and (echo is not None or self._last_echo):
            self._note_echo(np.zeros(count, np.uint8) if echo is None else echo)
        self._pending[_AUDIO] += pcm
        self._pending[_TRACK] += b"" if track is None else track.tobytes()
        self.length_samples += count
        if len(self._pending[_AUDIO]) >= _PCM_BYTES:
            self._write(len(self._pending[_AUDIO]) // _PCM_BYTES * _PCM_BYTES)

    def _note_echo(self, echo: Ints) -> None:
        changes = np.flatnonzero(np.diff(echo, prepend=self._last_echo))
        steps = np.empty(len(changes), _ECHO_STEP)
        steps["start"] = self.length_samples + changes
        steps["value"] = echo[changes]
        self._pending[_ECHO] += steps.tobytes()
        self._last_echo = int(echo[-1])

    def _write(self, pcm_bytes: int) -> None:
        pcm = self._pending[_AUDIO]
        for start in range(0, pcm_bytes, _PCM_BYTES):
            self._files[_AUDIO].append(pcm[start : start + _PCM_BYTES], with_length=False)
        self._pending[_AUDIO] = pcm[pcm_bytes:]
        for name in (_TRACK, _ECHO):
            if self._pending[name]:
                self._files[name].append(self._pending[name], with_length=True)
                self._pending[name] = b""

    def sync(self) -> None:
        """What has been written then survives a loss of power."""
        for writer in self._files.values():
            os.fsync(writer.file.fileno())

    def finish(self) -> Extent:
        self._write(len(self._pending[_AUDIO]))
        self.sync()
        return Extent(self.length_samples, self._files[_TRACK].file.tell(), self._files[_ECHO].file.tell())

    def close(self) -> None:
        for writer in self._files.values():
            writer.file.close()


class Tape:
    def __init__(self, vault: Vault, folder: str, extent: Extent | None = None) -> None:
        """Without an extent, the tape ends with the last record that can be read."""
        self._vault = vault
        self._folder = folder
        self._extent = extent
        self.length_samples = extent.samples if extent else self._readable_samples()
        if extent:
            records = -(-extent.samples // RECORD_SAMPLES)
            self._require_size(_AUDIO, 2 * extent.samples + records * OVERHEAD_BYTES)
            self._require_size(_TRACK, extent.track_bytes)
            self._require_size(_ECHO, extent.echo_bytes)

    def damaged(self, file: str = _AUDIO) -> Damaged:
        return Damaged(f"{self._folder}/{file}")

    def _file(self, name: str) -> Path:
        path = self._vault.home.folder / self._folder / name
        if not path.is_file():
            raise self.damaged(name)
        return path

    def _require_size(self, name: str, size_bytes: int) -> None:
        if size_bytes and self._file(name).stat().st_size < size_bytes:
            raise self.damaged(name)

    def _readable_samples(self) -> int:
        count = -(-self._file(_AUDIO).stat().st_size // _RECORD_BYTES)
        numbers = range(count - 1, -1, -1)
        for number, record in zip(numbers, self.records_or_none(numbers), strict=True):
            if record is not None:
                return number * RECORD_SAMPLES + len(record)
        return 0

    def readable_extent(self) -> Extent:
        return Extent(self.length_samples, self._log(_TRACK)[1], self._log(_ECHO)[1])

    def records_or_none(self, numbers: Sequence[int]) -> Iterator[Floats | None]:
        with self._file(_AUDIO).open("rb", buffering=0) as file:
            for number in numbers:
                file.seek(number * _RECORD_BYTES)
                pcm = open_record(self._vault, f"{self._folder}/{_AUDIO}", number, file.read(_RECORD_BYTES))
                yield None if pcm is None else from_pcm(pcm)

    def records(self, numbers: Sequence[int]) -> Iterator[Floats]:
        for record in self.records_or_none(numbers):
            if record is None:
                raise self.damaged()
            yield record

    def read(self, start: int, end: int) -> Floats:
        start = max(start, 0)
        end = min(end, self.length_samples)
        first = start // RECORD_SAMPLES
        found = [np.empty(0, np.float32), *self.records(range(first, -(-end // RECORD_SAMPLES)))]
        return np.concatenate(found)[start - first * RECORD_SAMPLES :][: max(0, end - start)]

    def pieces(self, start: int = 0, end: int | None = None) -> Iterator[Floats]:
        end = self.length_samples if end is None else min(end, self.length_samples)
        return (self.read(at, min(at + _PIECE_SAMPLES, end)) for at in range(start, end, _PIECE_SAMPLES))

    def _log(self, name: str) -> tuple[bytes, int]:
        """Raises `Damaged` for less than the extent promises."""
        data, size_bytes = read_records(self._vault, f"{self._folder}/{name}")
        if self._extent and size_bytes < (self._extent.track_bytes if name == _TRACK else self._extent.echo_bytes):
            raise self.damaged(name)
        return data, size_bytes

    def readable_track(self) -> Track:
        rows = np.frombuffer(self._log(_TRACK)[0], ROW)
        return rows[rows["end"] <= self.length_samples]

    def track(self) -> Track:
        data, size_bytes = self._log(_TRACK)
        rows = np.frombuffer(data, ROW)
        if not self._extent:  # Then only more than a crash would explain is damage.
            if rows["end"].max(initial=0) > self.length_samples + CRASH_LOSS_SAMPLES:
                raise self.damaged()
            if self._file(_TRACK).stat().st_size - size_bytes > _RECORD_BYTES:
                raise self.damaged(_TRACK)
        return rows[rows["end"] <= self.length_samples]

    @cached_property
    def _echo_steps(self) -> tuple[Ints, Ints]:
        steps = np.frombuffer(self._log(_ECHO)[0], _ECHO_STEP)
        return steps["start"].copy(), np.insert(steps["value"], 0, 0)

    def echo(self, start: int, end: int) -> Ints | None:
        """The echo canceller's report for each sample; None where nothing played."""
        starts, values = self._echo_steps
        first, last = np.searchsorted(starts, [start, end - 1], side="right")
        if not values[first : last + 1].any():
            return None
        return np.repeat(values[first : last + 1], np.diff([start, *starts[first:last], end]))

    def verify(self) -> None:
        """Opens every record, and raises `Damaged` if one is."""
        self.track()
        self._log(_ECHO)
        for _ in self.pieces():
            pass
