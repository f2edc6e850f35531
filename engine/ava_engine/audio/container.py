"""Opens audio files through FFmpeg (PyAV). Everything else goes through `decode`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av

from ava_engine.audio.framing import ends_early
from ava_engine.audio.playing import Player, cut_off
from ava_engine.errors import BadInput
from ava_engine.values import AudioBlock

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
    with _opened(path) as (container, track):
        return _stated_s(container, track)


def read_blocks(path: Path) -> Iterator[AudioBlock]:
    with _opened(path) as (container, track):
        player = Player(path, container, track)
        yield from player.blocks()
        # FLAC states its length in samples, and no size.
        if container.format.name == "flac" and player.seconds < _stated_s(container, track) - _SHORTFALL_S:
            raise cut_off(path)
        if not player.seconds:
            raise BadInput(f"{path} holds no samples.")


def holds_audio(path: Path) -> bool:
    try:
        with _opened(path, must_be_whole=False) as (_, track):
            return track.codec_context.sample_rate > 0
    except BadInput:
        return False
