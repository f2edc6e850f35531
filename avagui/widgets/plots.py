"""What the pyqtgraph views share: themed rows of plots, and log-mel frames as a picture."""

import os
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from ava_engine.frontend.logmel import CENTRES_HZ, EMPHASIS
from ava_engine.values import BANDS, Floats
from avagui import theme
from avagui.widgets.layout import column
from avagui.words import tr

# Qt would scale each frame's pictures on a pool of threads, and waking them costs more than the scaling.
os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")

LLR_RANGE = 10
FINE_ROWS = 3 * BANDS
AXIS_WIDTH = 68
_LABEL_SLACK_LLR = 0.3  # Laying out the axis for every small move would cost more than the plot.
_DARKEST, _BRIGHTEST = 11.0, 26.0
_TILT = (0.35 * np.log(EMPHASIS)).astype(np.float32)  # Undoes some pre-emphasis, or the voice's low harmonics vanish.

_MAGMA = ("#000004", "#1c1044", "#4f127b", "#812581", "#b5367a", "#e55064", "#fb8761", "#fec287", "#fcfdbf")
"""Even steps of Smith and van der Walt's colour map (CC0), whose lightness rises evenly."""
_INK = ("#ffffff", "#cfe2ee", "#9ccadd", "#62aed0", "#3a8bc2", "#3164ad", "#30408f", "#261f63", "#100a2e")
"""For a light background, with lightness that falls evenly."""


_FINE_AT = np.linspace(0, BANDS - 1, FINE_ROWS)[:, None]
_TO_FINE = np.maximum(0, 1 - np.abs(_FINE_AT - np.arange(BANDS))).astype(np.float32)


def as_fine_picture(frames: Floats) -> NDArray[np.uint8]:
    """[FINE_ROWS, frames], interpolated between the bands."""
    picture: NDArray[np.uint8] = (_TO_FINE @ as_picture(frames)).round().astype(np.uint8)
    return picture


def as_picture(frames: Floats) -> NDArray[np.uint8]:
    """[BANDS, frames]"""
    picture: NDArray[np.uint8] = (
        ((frames - _TILT - _DARKEST) * (255 / (_BRIGHTEST - _DARKEST))).clip(0, 255).astype(np.uint8)
    )
    return picture.T


def faint(colour: str, alpha: int = 60) -> QColor:
    made = QColor(colour)
    made.setAlpha(alpha)
    return made


def pen(colour: str, *, dashed: bool = False) -> Any:
    """One pixel wide: wider pens cost several times the processor."""
    return pg.mkPen(colour, width=1, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)


def shades(*colours: str) -> NDArray[np.uint8]:
    table: NDArray[np.uint8] = pg.ColorMap(None, [QColor(colour) for colour in colours]).getLookupTable(
        nPts=256, alpha=False
    )
    return table


def spectrogram_shades() -> NDArray[np.uint8]:
    """Silence is the theme's background, and louder sound stands further from it."""
    background = theme.current.colours.window
    from_background = _MAGMA if QColor(background).lightnessF() < 0.5 else _INK
    return shades(background, *from_background[1:])


class _SmoothImage(pg.ImageItem):  # type: ignore[misc]
    def paint(self, painter: QPainter, *others: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *others)


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """Qt asks for its outline several times a frame, and pyqtgraph would work it out each time."""

    _outline: QRectF | None = None

    def boundingRect(self) -> QRectF:
        if self._outline is None:
            self._outline = super().boundingRect()
        return self._outline

    def resizeEvent(self, event: object = None) -> None:
        self._outline = None
        super().resizeEvent(event)

    def setStyle(self, **style: object) -> None:
        self._outline = None
        super().setStyle(**style)


class Plots(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.canvas = pg.GraphicsLayoutWidget()
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # It fills its own background, so the cards behind it need not be drawn for every frame.
        self.canvas.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.canvas.ci.setContentsMargins(0, 6, 16, 0)
        self.rows = column(self.canvas, grow=self.canvas, spacing=4)
        self.setLayout(self.rows)
        self._plots: list[Any] = []
        self._spectrograms: list[Any] = []
        self._threshold = pg.PlotCurveItem(connect="finite")
        theme.current.changed.connect(self.recolour)

    def add_plot(
        self,
        row: int,
        y_range: tuple[float, float],
        ticks: dict[float, str],
        *,
        stretch: int = 0,
        height: int = 0,
        col: int = 0,
    ) -> Any:
        plot = self.canvas.addPlot(
            row, col, enableMenu=False, axisItems={side: _Axis(side) for side in ("left", "bottom")}
        )
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.hideAxis("bottom")
        plot.setYRange(*y_range, padding=0)
        plot.getAxis("left").setTicks([list(ticks.items())])
        plot.getAxis("left").setWidth(AXIS_WIDTH)
        plot.getAxis("left").setStyle(tickLength=0, hideOverlappingLabels=False)
        self.canvas.ci.layout.setRowStretchFactor(row, stretch)
        if height:
            plot.setFixedHeight(height)
        self._plots.append(plot)
        return plot

    def add_image(self, plot: Any, *, is_spectrogram: bool = False) -> Any:
        image = (_SmoothImage if is_spectrogram else pg.ImageItem)(axisOrder="row-major")
        plot.addItem(image)
        if is_spectrogram:
            self._spectrograms.append(image)
        return image

    def add_frequency_plot(self, row: int, stretch: int) -> Any:
        ticks = {float(np.searchsorted(CENTRES_HZ, 1000 * khz)): f"{khz} kHz" for khz in (0.3, 1, 2, 4)}
        return self.add_plot(row, (0, BANDS), ticks, stretch=stretch)

    def add_llr_plot(self, row: int, stretch: int) -> Any:
        plot = self.add_plot(row, (-LLR_RANGE, LLR_RANGE), {}, stretch=stretch)
        plot.showAxis("bottom")
        self._llr_plot = plot
        plot.addItem(self._threshold, ignoreBounds=True)
        self._label_threshold(0)
        return plot

    def show_threshold(self, times_s: Floats, llr: Floats) -> None:
        """NaN where there is none. Its label stands beside the first that there is."""
        self._threshold.setData(times_s, llr)
        known = llr[np.isfinite(llr)]
        if len(known) and abs(known[0] - self._labelled_at) > _LABEL_SLACK_LLR:
            self._label_threshold(float(known[0]))

    def _label_threshold(self, llr: float) -> None:
        self._labelled_at = llr
        self._llr_plot.getAxis("left").setTicks([[(-8, "LLR −8"), (llr, tr("Threshold")), (8, "LLR +8")]])

    def recolour(self) -> None:
        colours = theme.current.colours
        self.canvas.setBackground(colours.card)
        self._threshold.setPen(pen(colours.muted))
        font = self.font()
        font.setPixelSize(12)
        for axis in (plot.getAxis(side) for plot in self._plots for side in ("left", "bottom")):
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setTickFont(font)
        for image in self._spectrograms:
            image.setLookupTable(spectrogram_shades())
