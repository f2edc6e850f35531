"""A published network with the bundled one beside it.

Published networks remove each band's mean from a window and the bundled one does not, so they err on different windows.
"""

from pathlib import Path

import numpy as np

from ava_engine.assets import asset
from ava_engine.embedding.network import SpeakerNetwork
from ava_engine.frontend.windows import Windows
from ava_engine.values import Floats

BUNDLED_DIMENSIONS = 192


class Ensemble:
    def __init__(self, source: Path | bytes, name: str) -> None:
        """One of AVA's own networks stays alone."""
        first = SpeakerNetwork(source, name)
        self.stride = first.stride
        self.taper = first.taper
        self.has_partner = not first.is_ours
        self._networks = [first]
        if self.has_partner:
            self._networks.append(SpeakerNetwork(asset("models", "speaker.onnx"), "The bundled speaker model"))

    def embed(self, windows: Windows) -> Floats:
        """[windows, dimensions]: each network's embedding at unit length, and the partner's last."""
        return np.concatenate([network.embed(windows) for network in self._networks], axis=1)


def partner_scale(dimensions: int, share: float) -> Floats:
    """[dimensions] factors that give the partner this share of a cosine."""
    shares = np.full(dimensions, 1 - share, np.float32)
    shares[-BUNDLED_DIMENSIONS:] = share
    return np.sqrt(shares)
