"""A speaker network. The bundled one and a downloaded one differ only in the file."""

from pathlib import Path

import numpy as np

from ava_engine.errors import BadInput
from ava_engine.frontend.logmel import FULL_SCALE, LOG_FLOOR, Taper
from ava_engine.frontend.windows import Windows
from ava_engine.inference import OnnxModel, on_all_cores
from ava_engine.values import Floats

_SPEECH_LEVEL = 19.2  # The log of the mean band power of speech at about -26 dBFS.
_WINDOWS_A_TASK = 8


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


class SpeakerNetwork:
    def __init__(self, source: Path | bytes, name: str) -> None:
        self._name = name
        self._model = OnnxModel(source, name)
        if len(self._model.inputs) != 1 or self._model.metadata.get("sample_rate", "16000") != "16000":
            raise BadInput(f"{name} is not a 16 kHz 3D-Speaker or WeSpeaker model.")
        self.is_ours = self._model.metadata.get("framework") == "ava"
        is_wespeaker = self._model.inputs == ["feats"]
        self.stride = 2 if self.is_ours else 3
        """Windows between runs. Neighbours say nearly the same, and a published network costs several of ours."""
        self.taper: Taper = "hamming" if is_wespeaker else "povey"
        # 3D-Speaker computes its features from samples in ±1, where quiet bands reach Kaldi's floor.
        self._floor = LOG_FLOOR if is_wespeaker else LOG_FLOOR + 2 * float(np.log(FULL_SCALE))

    def _features(self, batch: Floats) -> Floats:
        if self.is_ours:
            return batch
        # At one level the floor falls in the same place, so quiet and loud audio score alike.
        batch = batch - np.log(np.exp(batch).mean(axis=(1, 2), keepdims=True)) + _SPEECH_LEVEL
        batch = np.maximum(batch, self._floor)
        centred: Floats = batch - batch.mean(axis=1, keepdims=True)
        return centred

    def _embed_few(self, windows: Windows) -> Floats:
        batch = self._features(windows.stack())
        if not self.is_ours:
            return self._model(batch)
        # An int8 network scales by the largest value in its batch, so a window must run alone.
        return np.concatenate([self._model(window[None]) for window in batch])

    def embed(self, windows: Windows) -> Floats:
        """[windows, dimensions], of unit length."""
        tasks = [windows.pick(slice(at, at + _WINDOWS_A_TASK)) for at in range(0, len(windows), _WINDOWS_A_TASK)]
        embeddings = np.concatenate(on_all_cores(self._embed_few, tasks))
        if embeddings.ndim != 2:
            raise BadInput(f"{self._name} does not give one embedding for a window.")
        return unit(embeddings)
