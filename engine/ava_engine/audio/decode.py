"""Reads audio files through FFmpeg (PyAV), a block at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from ava_engine.audio.resample import resampled
from ava_engine.errors import BadInput
from ava_engine.values import AudioBlock, Floats

SUFFIXES = frozenset(".wav .flac .mp3 .ogg .oga .opus .m4a .mp4 .aac .aif .aiff .caf .webm .wma .amr .3gp".split())
RATES_HZ = range(8000, 384001)
_BLOCK_S = 10
_SHORTFALL_S = 0.25
# FFmpeg also reads playlists, which would make it open other files and addresses.
_OPTIONS = {"format_whitelist": "wav,w64,flac,mp3,ogg,mov,aac,aiff,caf,matroska,asf,amr,au,nistsphere"}


@contextmanager
def _opened(path: Path) -> Iterator[av.AudioStream]:
    try:
        with path.open("rb") as file:
            if not (magic := file.read(4)):
                raise BadInput(f"{path} is empty.")
            is_big_endian = magic == b"RIFX"
            if _ends_early(file):
                raise _cut_off(path)
            file.seek(0)
            with av.open(file, "r", options=_OPTIONS) as container:
                if not container.streams.audio or container.streams.audio[0].codec_context is None:
                    raise BadInput(f"{path} holds no audio that AVA can decode.")
                if is_big_endian and container.streams.audio[0].codec_context.name.endswith("le"):
                    raise BadInput(f"{path} is a big-endian WAV of a kind that FFmpeg misreads.")
                yield container.streams.audio[0]
    except (av.FFmpegError, ValueError) as error:
        raise BadInput(f"{path} is not an audio file, or it is damaged or cut off.") from error
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error


def _cut_off(path: Path) -> BadInput:
    return BadInput(f"{path} is cut off: it ends before its audio does.")


def _ends_early(file: BinaryIO) -> bool:
    """FFmpeg takes a truncated WAV or Ogg file for a shorter recording, so their own framing is checked."""
    size = file.seek(0, 2)
    file.seek(0)
    head = file.read(8)
    if head.startswith(b"RIFF"):
        # Writers to a pipe put a size near 2 or 4 GiB, and some writers miscount the header.
        return size + 64 < int.from_bytes(head[4:], "little") < 0x7FFF0000
    if head.startswith(b"OggS"):
        file.seek(max(0, size - 65536))
        page = file.read().rpartition(b"OggS\0")[2]
        return len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]])
    return False


def _stated_s(stream: av.AudioStream) -> float:
    return float(stream.duration * stream.time_base) if stream.duration and stream.time_base else 0.0


def duration_s(path: Path) -> float:
    """From the header, so only an estimate for some formats; 0 where there is none."""
    with _opened(path) as stream:
        return _stated_s(stream)


def _frames(stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    to_float = av.AudioResampler(format="flt", frame_size=_BLOCK_S * stream.codec_context.sample_rate)
    container = stream.container
    assert isinstance(container, av.container.InputContainer)
    for frame in container.decode(stream):
        frame.pts = None
        yield from to_float.resample(frame)
    yield from to_float.resample(None)


def read_blocks(path: Path) -> Iterator[AudioBlock]:
    """The channels' mean, at the file's own rate."""
    with _opened(path) as stream:
        rate_hz = stream.codec_context.sample_rate
        if rate_hz not in RATES_HZ:
            raise BadInput(f"{path} is sampled at {rate_hz} Hz, and AVA needs 8 to 384 kHz.")
        seconds = 0.0
        for frame in _frames(stream):
            channels = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1)
            if not np.isfinite(channels).all():
                raise BadInput(f"{path} holds samples that are not numbers (NaN or infinite).")
            seconds += frame.samples / frame.rate
            yield AudioBlock(channels @ np.full(channels.shape[1], 1 / channels.shape[1], np.float32), frame.rate)
        # An MP3's length is stated only by the header that also gives its start; otherwise FFmpeg guesses it.
        kind = stream.container.format.name
        is_stated = kind == "flac" or "m4a" in kind or (kind == "mp3" and bool(stream.start_time))
        if is_stated and seconds < _stated_s(stream) - _SHORTFALL_S:
            raise _cut_off(path)
        if not seconds:
            raise BadInput(f"{path} holds no samples.")


def read_audio(path: Path, *, longest_s: float) -> Floats:
    """The whole recording at 16 kHz. One that is too long is refused as soon as that shows."""

    def within_limit() -> Iterator[AudioBlock]:
        seconds = 0.0
        for block in read_blocks(path):
            seconds += len(block.samples) / block.rate_hz
            if seconds > longest_s:
                raise BadInput(f"{path} is longer than the limit of {longest_s:.0f} seconds.")
            yield block

    return resampled(within_limit())


def audio_files(folder: Path) -> list[Path]:
    """Every audio file under a folder, without the hidden files that systems leave beside them."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES and path.is_file())
    return sorted(path for path in found if not path.name.startswith("."))
