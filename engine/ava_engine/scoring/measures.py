"""What a scorer finds in some windows, before calibration."""

from dataclasses import dataclass
from typing import Protocol

from ava_engine.frontend.windows import Windows
from ava_engine.values import Floats


@dataclass(frozen=True)
class Measures:
    values: Floats
    """[voices, windows, measures], for calibration to weigh."""
    embeddings: Floats | None = None
    """[windows, dimensions], of unit length, from a scorer that has them."""
    similarities: Floats | None = None
    """[voices, windows]: each embedding's cosine to the voice's nearest voiceprint."""


class Measurer(Protocol):
    """One scorer, set up for some voices."""

    stride: int
    """Windows between runs."""

    def measure(self, windows: Windows) -> Measures: ...
