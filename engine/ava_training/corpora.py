"""Finds the public training corpora under one folder, in their published layouts, and decodes them once."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy.ndimage import uniform_filter1d

from ava_engine.arrays import pack, unpack
from ava_engine.values import HOP_SAMPLES, RATE_HZ, WINDOW_FRAMES, Floats, Ints

SPECTRUM_BINS = 129
# dev-clean and test-clean are for evaluation and dev-other for calibration, so only these may train.
_LIBRISPEECH_TRAINING = re.compile(r"train-(clean|other)|test-other")


def read(path: Path) -> Floats:
    """Mono samples at 16 kHz."""
    samples, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
    resampled: Floats = soxr.resample(samples.mean(axis=1), rate_hz, RATE_HZ)
    return resampled


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def find_speech(root: Path) -> Iterator[tuple[str, str, Path]]:
    """(speaker, recording, file) for LibriSpeech, speechocean762, AN4 and Common Voice."""
    librispeech = {
        path.name: path
        for path in sorted(root.rglob("*-*-*.flac"))
        if _LIBRISPEECH_TRAINING.search(path.relative_to(root).as_posix())
    }
    for name, path in librispeech.items():
        reader, chapter, _ = name.split("-")
        yield f"librispeech-{reader}", chapter, path
    for path in sorted(root.rglob("SPEAKER*/*.WAV")):
        yield f"speechocean-{path.parent.name}", "", path
    for path in sorted(root.rglob("an4*_clstk/*/*.wav")):
        yield f"an4-{path.parent.name}", "", path
    for table in sorted([*root.rglob("validated.tsv"), *root.rglob("other.tsv")]):
        for row in read_table(table):
            if (clip := table.parent / "clips" / row["path"]).is_file():
                # Clips are numbered as they arrive, so those that are far apart come from other sittings.
                yield f"commonvoice-{row['client_id'][:16]}", clip.stem[:-4], clip


def find_noise(root: Path, speech_folder: Path) -> list[Path]:
    return sorted(root.rglob("0?? - */*.ogg")) + sorted((speech_folder / "noise").glob("*.opus"))


def speech_centres(clean: Floats) -> Ints:
    """Frames, 50 ms apart, at the middle of a window that is mostly speech. For clean recordings only."""
    power = np.square(clean[: len(clean) // HOP_SAMPLES * HOP_SAMPLES]).reshape(-1, HOP_SAMPLES).mean(axis=1)
    level = uniform_filter1d(np.log(power + 1e-10), 21, mode="nearest")
    quiet, loud = np.percentile(level, [5, 95])
    speech = level > max(quiet + 0.35 * (loud - quiet), loud - 7)
    share = uniform_filter1d(speech.astype(float), WINDOW_FRAMES, mode="constant")
    frames = np.arange(WINDOW_FRAMES // 2 + 2, len(speech) - WINDOW_FRAMES // 2 - 2, 5)
    return np.compress(speech[frames] & (share[frames] >= 0.5), frames)


@dataclass(frozen=True)
class Recording:
    """One speaker at one sitting."""

    centres: Ints
    """The samples to centre a crop on."""
    spectrum: Floats
    """The long-term log power in each of `SPECTRUM_BINS`."""


@dataclass(frozen=True)
class _Index:
    speakers: list[list[Recording]]


@dataclass(frozen=True)
class Corpus:
    samples: Ints
    """Every clip end to end, in 16 bits."""
    speakers: list[list[Recording]]

    @classmethod
    def load(cls, root: Path, work: Path) -> "Corpus":
        audio = work / "corpus.s16"
        index = work / "recordings.npz"
        if not index.exists():
            index.write_bytes(pack(_decode(root, audio)))
        return cls(np.memmap(audio, np.int16, "r"), unpack(_Index, index.read_bytes()).speakers)


def _long_term_spectrum(clip: Floats) -> Floats:
    size = 2 * (SPECTRUM_BINS - 1)
    frames = clip[: len(clip) // size * size].reshape(-1, size)
    power = np.abs(np.fft.rfft(frames * np.hanning(size))) ** 2
    spectrum: Floats = np.log(power.mean(axis=0) / power.mean() + 1e-7).astype(np.float32)
    return spectrum


def _decode(root: Path, audio: Path) -> _Index:
    clips: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
    margin = np.zeros(RATE_HZ, np.int16)  # Keeps a crop from reaching into the next speaker's clip.
    with audio.open("wb") as file:
        file.write(margin.tobytes())
        for speaker, recording, path in find_speech(root):
            clip = read(path)
            if len(clip) > RATE_HZ and len(found := speech_centres(clip)):
                centres = file.tell() // 2 + found * HOP_SAMPLES
                clips[speaker][recording].append(Recording(centres, _long_term_spectrum(clip)))
                file.write((clip * (30000 / np.abs(clip).max())).astype(np.int16).tobytes() + margin.tobytes())
    if not clips:
        raise SystemExit(f"No known corpus was found under {root}.")
    return _Index([[_joined(parts) for parts in recordings.values()] for recordings in clips.values()])


def _joined(clips: list[Recording]) -> Recording:
    centres = np.concatenate([clip.centres for clip in clips])
    return Recording(centres, np.mean([clip.spectrum for clip in clips], axis=0))
