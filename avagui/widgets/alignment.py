"""An attempt as a spectrogram, with what is wrong in it marked: under its reference, or over the digits asked."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from ava_engine.passphrase.match import Comparison, HeardDigit
from ava_engine.passphrase.utterance import Utterance
from ava_engine.passphrase.whisper import STEP_S
from ava_engine.values import BANDS, RATE_HZ, Floats, Ints
from avagui import theme
from avagui.widgets.plots import Plots, as_picture, faint, pen
from avagui.words import tr

_CELLS_A_THREAD = 8
_LEAST_LABELLED_STEPS = 8
"""A digit that was not said is squeezed into a step or two, where its label would cover its neighbour's."""


def _length_s(said: Utterance) -> float:
    return len(said.samples) / RATE_HZ


class _MarkedSpectrograms(Plots):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setMinimumHeight(130)
        self._marks: list[tuple[Any, Any]] = []

    def _draw(self, image: Any, said: Utterance) -> None:
        image.setImage(as_picture(said.frames), autoLevels=False, rect=QRectF(0, 0, _length_s(said), BANDS))

    def _clear_marks(self) -> None:
        for plot, mark in self._marks:
            plot.removeItem(mark)
        self._marks = []

    def _mark(self, plot: Any, steps: Ints) -> None:
        if len(steps):
            mark = pg.LinearRegionItem((steps[0] * STEP_S, (steps[-1] + 1) * STEP_S), movable=False)
            plot.addItem(mark)
            self._marks.append((plot, mark))
            self.recolour()

    def recolour(self) -> None:
        super().recolour()
        colour = theme.current.colours.bad
        for _, mark in self._marks:
            mark.setBrush(faint(colour, 80))
            for edge in mark.lines:
                edge.setPen(pen(colour))


class AlignmentView(_MarkedSpectrograms):
    def __init__(self) -> None:
        super().__init__(tr("The reference and the attempt as spectrograms, and how they align"))
        self._reference = self.add_plot(0, (0, BANDS), {BANDS / 2: tr("Phrase")}, stretch=3)
        self._between = self.add_plot(1, (0, 1), {}, stretch=1)
        self._attempt = self.add_plot(2, (0, BANDS), {BANDS / 2: tr("You")}, stretch=3)
        self._reference_image = self.add_image(self._reference, is_spectrogram=True)
        self._attempt_image = self.add_image(self._attempt, is_spectrogram=True)
        self._threads = pg.PlotCurveItem(connect="pairs")
        self._wrong_threads = pg.PlotCurveItem(connect="pairs")
        self._between.addItem(self._threads)
        self._between.addItem(self._wrong_threads)
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        self._threads.setPen(pen(theme.current.colours.muted))
        self._wrong_threads.setPen(pen(theme.current.colours.bad))

    def show_comparison(self, comparison: Comparison, attempt: Utterance, *, is_match: bool) -> None:
        for plot in (self._reference, self._between, self._attempt):
            plot.setXRange(0, max(_length_s(comparison.reference), _length_s(attempt)), padding=0)
        self._draw(self._reference_image, comparison.reference)
        self._draw(self._attempt_image, attempt)
        wrong = comparison.path[slice(0) if is_match else comparison.worst]
        self._threads.setData(*_threads(comparison.path[::_CELLS_A_THREAD]))
        self._wrong_threads.setData(*_threads(wrong))
        self._clear_marks()
        self._mark(self._reference, wrong[:, 0])
        self._mark(self._attempt, wrong[:, 1])


def _threads(cells: Ints) -> tuple[Floats, Floats]:
    """The ends of a line from the reference above to the attempt below, for each cell."""
    return cells.ravel() * STEP_S, np.tile([1.0, 0.0], len(cells))


class DigitsView(_MarkedSpectrograms):
    def __init__(self) -> None:
        super().__init__(tr("The answer as a spectrogram, and where each digit was heard"))
        self._attempt = self.add_plot(0, (0, BANDS), {BANDS / 2: tr("You")}, stretch=1)
        self._attempt.showAxis("bottom")
        self._attempt.getAxis("bottom").setStyle(tickLength=0, hideOverlappingLabels=False)
        self._image = self.add_image(self._attempt, is_spectrogram=True)
        self.recolour()

    def show_digits(self, digits: tuple[HeardDigit, ...], attempt: Utterance) -> None:
        self._attempt.setXRange(0, _length_s(attempt), padding=0)
        self._draw(self._image, attempt)
        self._clear_marks()
        ticks = []
        for digit in digits:
            if len(digit.steps) >= _LEAST_LABELLED_STEPS:
                ticks.append((digit.steps.mean() * STEP_S, f"{digit.asked} {'✓' if digit.is_right else '✗'}"))
            if not digit.is_right:
                self._mark(self._attempt, digit.steps)
        self._attempt.getAxis("bottom").setTicks([ticks])
