"""Reads audio files, a block at a time. FFmpeg is loaded with the first: an app that only listens never needs it."""

from collections.abc import Iterator
from pathlib import Path

from ava_engine.audio.resample import resampled
from ava_engine.errors import BadInput
from ava_engine.values import AudioBlock, Floats

SUFFIXES = frozenset(
    ".wav .w64 .rf64 .flac .mp3 .mp2 .ogg .oga .opus .m4a .m4b .m4v .mp4 .mov .aac .aif .aiff .aifc .caf .webm .weba "
    ".mkv .mka .wma .wmv .asf .amr .awb .3gp .3gpp .3g2 .au .sph .avi".split()
)
"""The usual ones. What a file is called does not matter to reading it."""


def duration_s(path: Path) -> float:
    """From the header, so only an estimate for some formats; 0 where there is none."""
    from ava_engine.audio import container

    return container.duration_s(path)


def read_blocks(path: Path) -> Iterator[AudioBlock]:
    """The default track in mono, at the file's own rate, with silence for the gaps in its timestamps."""
    from ava_engine.audio import container

    return container.read_blocks(path)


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
    from ava_engine.audio import container

    return path.suffix.lower() in SUFFIXES or container.holds_audio(path)


def audio_files(folder: Path) -> list[Path]:
    """Every file under a folder that has an audio suffix or holds audio, without those that systems hide there."""
    visible = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    return sorted(path for path in visible if path.is_file() and _is_audio(path))
