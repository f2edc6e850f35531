"""Trains a background model on the user's own audio, for another language or microphone."""

import random
from collections.abc import Iterator
from pathlib import Path

from ava_engine.audio.decode import audio_files, read_blocks
from ava_engine.errors import BadInput, Refused
from ava_engine.frontend.analysis import Analyser
from ava_engine.runtime.models.catalog import CUSTOM_BACKGROUND
from ava_engine.runtime.models.changes import use_background
from ava_engine.runtime.workspace import Access
from ava_engine.scoring.background import Method, sample_clips, train_background
from ava_engine.values import Floats, Progress, part_of

MOST_STRETCHES = 400
"""Ten-second stretches kept, at random, however much audio there is. That bounds memory and time."""
_WINDOWS_A_COMPONENT = 1
_LEAST_WINDOWS = 200


def _stretches(files: list[Path], progress: Progress) -> Iterator[Floats]:
    for done, path in enumerate(files):
        analyser = Analyser()
        for block in read_blocks(path):
            progress("Finding the speech", done / len(files))
            if (found := analyser.push(block)).speech.any():
                yield sample_clips(found.windows.pick(found.speech))


def train_custom_background(access: Access, folder: Path, method: Method, progress: Progress) -> None:
    files = audio_files(folder)
    if not files:
        raise BadInput(f"There are no audio files in {folder}.")
    vault = access.workspace.open()
    generator = random.Random(0)
    kept: list[Floats] = []
    for seen, stretch in enumerate(_stretches(files, part_of(progress, 0, 0.5))):
        if seen < MOST_STRETCHES:
            kept.append(stretch)
        elif (place := generator.randrange(seen + 1)) < MOST_STRETCHES:
            kept[place] = stretch
    needed = max(_LEAST_WINDOWS, _WINDOWS_A_COMPONENT * method.states * method.mixtures)
    if sum(map(len, kept)) < needed:
        raise Refused(f"There is too little speech in {folder}: a model of this size needs about {needed} seconds.")
    vault.write(CUSTOM_BACKGROUND, train_background(kept, method, part_of(progress, 0.5, 0.9)))
    use_background(access, "custom", part_of(progress, 0.9, 1))
