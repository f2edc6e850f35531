"""The bundled phone network: which speech sound each step holds, whoever made it, or that it holds none."""

from dataclasses import dataclass
from functools import cache

from ava_engine.assets import asset
from ava_engine.inference import OnnxModel
from ava_engine.passphrase.whisper import in_chunks
from ava_engine.values import Floats


@dataclass(frozen=True)
class Phones:
    vectors: Floats
    """[steps, dimensions]"""
    silence: Floats
    """[steps]: the chance that a step is a pause or a noise."""


@cache
def _network() -> OnnxModel:
    return OnnxModel(asset("models", "phones.onnx"), "The bundled phone network")


def hear_phones(log_mel: Floats) -> Phones:
    """From Whisper's log-mel."""
    output = in_chunks(lambda chunk: _network()(chunk[None])[0], log_mel)
    return Phones(vectors=output[:, :-1], silence=output[:, -1])
