"""Whisper-tiny's encoder in numpy, run on a phrase's own length and not padded to 30 seconds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ava_engine.assets import asset
from ava_engine.values import FRAME_SAMPLES, HOP_SAMPLES, RATE_HZ, Floats

LAYERS = 4
FRAMES_A_STEP = 2
STEP_SAMPLES = FRAMES_A_STEP * HOP_SAMPLES
STEP_S = STEP_SAMPLES / RATE_HZ
"""Every method gives one vector a step."""
_CHUNK_STEPS = 225
_CONTEXT_STEPS = 25
_HEADS = 6
_PREFIX = "model.encoder."


@dataclass(frozen=True)
class EncoderWeights:
    arrays: dict[str, Floats]
    """In half precision, which is all that the published file holds."""


def encoder_weights(safetensors: Path) -> EncoderWeights:
    from safetensors import safe_open

    with safe_open(safetensors, "np") as file:
        names = [name for name in file.keys() if name.startswith(_PREFIX)]  # noqa: SIM118 - not a dict
        return EncoderWeights({name.removeprefix(_PREFIX): file.get_tensor(name).astype(np.float16) for name in names})


@cache
def _bands() -> Floats:
    bands: Floats = np.load(asset("models", "whisper-bands.npy"))
    return bands


def whisper_log_mel(samples: Floats) -> Floats:
    """[frames, 80], as Whisper was trained on."""
    frames = sliding_window_view(np.pad(samples, FRAME_SAMPLES // 2, "reflect"), FRAME_SAMPLES)[::HOP_SAMPLES][:-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(FRAME_SAMPLES + 1)[:-1])) ** 2
    level = np.log10(np.maximum(power @ _bands().T, 1e-10))
    scaled: Floats = (np.maximum(level, level.max() - 8) + 4) / 4
    return scaled.astype(np.float32)


def in_chunks(encode: Callable[[Floats], Floats], log_mel: Floats) -> Floats:
    """A few seconds at a time, so that a long phrase is heard as a short one is, and in time linear in its length."""
    steps = len(log_mel) // FRAMES_A_STEP
    pieces = []
    for own in np.array_split(np.arange(steps), -(-steps // _CHUNK_STEPS)):
        start = max(0, own[0] - _CONTEXT_STEPS)
        end = own[-1] + 1 + _CONTEXT_STEPS
        pieces.append(encode(log_mel[start * FRAMES_A_STEP : end * FRAMES_A_STEP])[own - start])
    return np.concatenate(pieces)


def _gelu(x: Floats) -> Floats:
    smooth: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return smooth


class Encoder:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}

    def _linear(self, name: str, x: Floats) -> Floats:
        weight = self._weights[f"{name}.weight"]
        result: Floats = x @ weight.reshape(len(weight), -1).T + self._weights.get(f"{name}.bias", 0)
        return result

    def _convolve(self, name: str, x: Floats, stride: int) -> Floats:
        triples = sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, axis=0)[::stride]
        return _gelu(self._linear(name, triples.reshape(len(triples), -1)))

    def _norm(self, name: str, x: Floats) -> Floats:
        standard = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
        result: Floats = standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return result

    def _attend(self, name: str, x: Floats) -> Floats:
        query, key, value = (
            self._linear(f"{name}.{part}_proj", x).reshape(len(x), _HEADS, -1).transpose(1, 0, 2) for part in "qkv"
        )
        logits = query @ key.transpose(0, 2, 1) * query.shape[2] ** -0.5
        weights = np.exp(np.maximum(logits - logits.max(axis=2, keepdims=True), -60))
        mixed = weights @ value / weights.sum(axis=2, keepdims=True)
        return self._linear(f"{name}.out_proj", mixed.transpose(1, 0, 2).reshape(len(x), -1))

    def encode(self, log_mel: Floats) -> Floats:
        """[frames, 80] -> [frames / 2, 384]"""
        x = self._convolve("conv2", self._convolve("conv1", log_mel, 1), 2)
        x = x + self._weights["embed_positions.weight"][: len(x)]
        for layer in (f"layers.{index}" for index in range(LAYERS)):
            x = x + self._attend(f"{layer}.self_attn", self._norm(f"{layer}.self_attn_layer_norm", x))
            x = x + self._linear(
                f"{layer}.fc2", _gelu(self._linear(f"{layer}.fc1", self._norm(f"{layer}.final_layer_norm", x)))
            )
        return self._norm("layer_norm", x)
