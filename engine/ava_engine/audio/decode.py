"""Reads audio files through FFmpeg (PyAV), a block at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av

from ava_engine.audio.framing import ends_early
from ava_engine.audio.playing import Player, cut_off
from ava_engine.audio.resample import resampled
from ava_engine.errors import BadInput
from ava_engine.values import AudioBlock, Floats

SUFFIXES = frozenset(
    ".wav .w64 .rf64 .flac .mp3 .mp2 .ogg .oga .opus .m4a .m4b .m4v .mp4 .mov .aac .aif .aiff .aifc .caf .webm .weba "
    ".mkv .mka .wma .wmv .asf .amr .awb .3gp .3gpp .3g2 .au .sph .avi".split()
)
"""The usual ones. What a file is called does not matter to reading it."""
_SHORTFALL_S = 0.25
# FFmpeg also reads playlists, which would make it open other files and addresses.
_OPTIONS = {"format_whitelist": "wav,w64,flac,mp3,ogg,mov,aac,aiff,caf,matroska,asf,amr,au,nistsphere,avi,mpegts"}


def _default_track(container: av.container.InputContainer, path: Path) -> av.AudioStream:
    tracks = [stream for stream in container.streams.audio if stream.codec_context is not None]
    if not tracks:
        raise BadInput(f"{path} holds no audio that AVA can decode.")
    return next((track for track in tracks if track.disposition & av.stream.Disposition.default), tracks[0])


@contextmanager
def _opened(path: Path, *, must_be_whole: bool = True) -> Iterator[tuple[av.container.InputContainer, av.AudioStream]]:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
            if not magic:
                raise BadInput(f"{path} is empty.")
            if must_be_whole and ends_early(file):
                raise cut_off(path)
            file.seek(0)
            with av.open(file, "r", options=_OPTIONS) as container:
                track = _default_track(container, path)
                if magic == b"RIFX" and track.codec_context.name.endswith("le"):
                    raise BadInput(f"{path} is a big-endian WAV of a kind that FFmpeg misreads.")
                yield container, track
    except (av.FFmpegError, ValueError) as error:
        raise BadInput(f"{path} is not an audio file, or it is damaged or cut off.") from error
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error


def _stated_s(container: av.container.InputContainer, track: av.AudioStream) -> float:
    if track.duration and track.time_base:
        return float(track.duration * track.time_base)
    return (container.duration or 0) / av.time_base


def duration_s(path: Path) -> float:
    """From the header, so only an estimate for some formats; 0 where there is none."""
    with _opened(path) as (container, track):
        return _stated_s(container, track)


def read_blocks(path: Path) -> Iterator[AudioBlock]:
    """The default track in mono, at the file's own rate, with silence for the gaps in its timestamps."""
    with _opened(path) as (container, track):
        player = Player(path, container, track)
        yield from player.blocks()
        # FLAC states its length in samples, and no size.
        if container.format.name == "flac" and player.seconds < _stated_s(container, track) - _SHORTFALL_S:
            raise cut_off(path)
        if not player.seconds:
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


def _is_audio(path: Path) -> bool:
    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        with _opened(path, must_be_whole=False) as (_, track):
            return track.codec_context.sample_rate > 0
    except BadInput:
        return False


def audio_files(folder: Path) -> list[Path]:
    """Every file under a folder that has an audio suffix or holds audio, without those that systems hide there."""
    visible = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    return sorted(path for path in visible if path.is_file() and _is_audio(path))
