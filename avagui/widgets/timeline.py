"""The last ten seconds on one time axis: the spectrogram, what was speech or was set aside, and the LLR."""

import time
from collections import deque
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsItem

from ava_engine.pipeline import Decision, Heard
from ava_engine.values import BANDS, FRAMES_PER_S, HOP_SAMPLES, RATE_HZ, STEP_S, Flags, Floats, SetAside
from avagui import theme
from avagui.widgets.legend import Legend, Placeholder, set_aside_colours
from avagui.widgets.picture import Picture
from avagui.widgets.plots import AXIS_WIDTH, FINE_ROWS, LLR_RANGE, Plots, as_fine_picture, pen, spectrogram_shades
from avagui.words import tr

SPAN_S = 10
_COLUMNS = SPAN_S * FRAMES_PER_S
_STEPS = round(SPAN_S / STEP_S)
_TIMES_S = (np.arange(-_STEPS, 0) + 0.5) * STEP_S
_HEIGHTS = np.linspace(-LLR_RANGE, LLR_RANGE, 200)[:, None]
_FURTHEST_AHEAD_S = 0.1
_CATCH_UP_S = 0.001
_PARTS = ("neural", "hmm")
_KEPT_BLOCKS = 300
"""While it is hidden, the sound waits to be drawn. Blocks are 40 ms or longer."""
_STRIP_ROWS = 4
_SPEECH = 1
_SET_ASIDE = {why: _SPEECH + 1 + place for place, why in enumerate(SetAside)}
"""Places in the strip's palette."""


def _palette(*colours: str) -> NDArray[np.uint8]:
    table = np.zeros((256, 3), np.uint8)
    table[: len(colours)] = [QColor(colour).toTuple()[:3] for colour in colours]  # type: ignore[index]
    return table


class Timeline(Plots):
    """Everything is drawn at the time when it became known, so a decision stands at its window's end."""

    def __init__(self) -> None:
        super().__init__(tr("Spectrogram, speech activity and score over the last ten seconds"))
        spectrum = self.add_frequency_plot(0, stretch=5)
        strip = self.add_plot(1, (0, 1), {0.5: tr("Speech")}, height=22)
        scores = self.add_llr_plot(2, stretch=5)
        scores.getAxis("bottom").setTicks([[(-at, f"−{at} s" if at else tr("now")) for at in range(0, SPAN_S, 2)]])
        scores.getAxis("bottom").setStyle(hideOverlappingLabels=False)
        for plot in (spectrum, strip, scores):
            plot.setXRange(-SPAN_S, 0, padding=0)
            for side in ("left", "bottom"):  # Or their text would be drawn again in every frame.
                plot.getAxis(side).setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        # Smoothing would double the cost of a frame, so the spectrogram has fine rows instead.
        self._sound = Picture(QRectF(-SPAN_S, 0, SPAN_S, BANDS), rows=FINE_ROWS, columns=_COLUMNS)
        self._strip = Picture(QRectF(-SPAN_S, 0, SPAN_S, 1), rows=_STRIP_ROWS, columns=_STEPS)
        self._bars = Picture(QRectF(-SPAN_S, -LLR_RANGE, SPAN_S, 2 * LLR_RANGE), rows=len(_HEIGHTS), columns=_STEPS)
        for plot, picture in ((spectrum, self._sound), (strip, self._strip), (scores, self._bars)):
            plot.addItem(picture, ignoreBounds=True)
        self._curves = {name: pg.PlotCurveItem(connect="finite") for name in _PARTS}
        for item in self._curves.values():
            scores.addItem(item)
        self._parts_legend = pg.LegendItem(offset=(8, -4), colCount=2)
        self._parts_legend.setParentItem(scores.getViewBox())
        for name, text in zip(_PARTS, (tr("network"), tr("HMM")), strict=True):
            self._parts_legend.addItem(self._curves[name], text)
        self._bars.setZValue(-1)
        legend = Legend()
        legend.setIndent(AXIS_WIDTH)
        self.rows.addWidget(legend)
        self._placeholder = Placeholder(self)
        self._decisions: deque[Decision] = deque(maxlen=_STEPS + 1)
        self._undrawn: deque[Heard] = deque(maxlen=_KEPT_BLOCKS)
        self.show_parts(False)
        self.clear()
        self.recolour()

    def clear(self) -> None:
        self._sound.clear()
        self._undrawn.clear()
        self._now = 0
        self._scrolled_to = 0
        self._decisions.clear()
        self._ahead_s = 0.0
        self._followed_at = time.monotonic()
        self._placeholder.show()
        self._redraw()

    def show_parts(self, shown: bool) -> None:
        self._shows_parts = shown
        for item in (self._parts_legend, *self._curves.values()):
            item.setVisible(shown)
        if shown:
            self._redraw()

    def recolour(self) -> None:
        super().recolour()
        colours = theme.current.colours
        set_aside = set_aside_colours()
        self._sound.set_palette(spectrogram_shades())
        self._strip.set_palette(_palette(colours.window, colours.accent, *(set_aside[why] for why in SetAside)))
        self._parts_legend.setLabelTextColor(colours.muted)
        for (_, text), colour in zip(self._parts_legend.items, (colours.accent, colours.warning), strict=True):
            text.setText(text.text, color=colour)
        self._curves["neural"].setPen(pen(colours.accent))
        self._curves["hmm"].setPen(pen(colours.warning, dashed=True))
        self._bars.set_palette(_palette(colours.card, colours.good, colours.bad, colours.line))

    def follow(self, events: Sequence[object]) -> None:
        before = self._now
        for event in events:
            if isinstance(event, Heard | Decision):
                self._now = max(self._now, event.end_sample)
            if isinstance(event, Heard):
                self._undrawn.append(event)
        decisions = [event for event in events if isinstance(event, Decision)]
        self._decisions.extend(decisions)
        if self._now:
            self._placeholder.hide()
        # Sound arrives in bursts. Scrolling by the clock, a little ahead of it, keeps the motion even.
        now = time.monotonic()
        ahead_s = self._ahead_s + now - self._followed_at - (self._now - before) / RATE_HZ
        self._ahead_s = min(max(ahead_s - _CATCH_UP_S, 0.0), _FURTHEST_AHEAD_S)
        self._followed_at = now
        if self.isVisible():
            self._redraw(with_decisions=bool(decisions))

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._placeholder.setGeometry(self.rect())

    def _scroll_to(self, end_sample: int) -> None:
        shift = end_sample // HOP_SAMPLES - self._scrolled_to // HOP_SAMPLES
        if shift > 0:
            self._sound.scroll_by(shift)
            self._scrolled_to = end_sample

    def _redraw(self, *, with_decisions: bool = True) -> None:
        while self._undrawn:
            heard = self._undrawn.popleft()
            self._scroll_to(heard.end_sample)
            self._sound.draw(as_fine_picture(heard.frames[-_COLUMNS:]))
        self._scroll_to(self._now)
        self._sound.setX(-self._ahead_s)
        latest = self._decisions[-1].end_sample if self._decisions else self._now
        if with_decisions:
            self._redraw_decisions(latest)
        curves = self._curves.values() if self._shows_parts else ()
        for item in (self._strip, self._bars, self._threshold, *curves):  # Otherwise they only slide.
            item.setX((latest - self._now) / RATE_HZ - self._ahead_s)

    def _redraw_decisions(self, latest: int) -> None:
        llr = np.full(_STEPS, np.nan)
        traces = {name: np.full(_STEPS, np.nan) for name in _PARTS if self._shows_parts}
        threshold = np.full(_STEPS, np.nan)
        kinds = np.zeros(_STEPS, np.uint8)
        for one in self._decisions:
            step = _STEPS - 1 - round((latest - one.end_sample) / RATE_HZ / STEP_S)
            if step < 0:
                continue
            threshold[step] = one.threshold
            kinds[step] = _SET_ASIDE[one.set_aside] if one.set_aside else _SPEECH * (one.llr is not None)
            if one.llr is not None:
                llr[step] = one.llr
                for name, trace in traces.items():
                    trace[step] = one.traces.get(name, np.nan)
        if self._decisions:
            threshold[: np.isfinite(threshold).argmax()] = self._decisions[0].threshold
        self.show_threshold(_TIMES_S, threshold)
        # What was set aside is drawn thinner, so that it does not differ from speech by colour alone.
        edge = kinds * (kinds == _SPEECH)
        self._strip.draw(np.stack([edge, kinds, kinds, edge]))
        self._redraw_bars(llr, threshold, is_set_aside=kinds > _SPEECH)
        for name, trace in traces.items():
            self._curves[name].setData(_TIMES_S, trace)

    def _redraw_bars(self, llr: Floats, threshold: Floats, *, is_set_aside: Flags) -> None:
        """Bars from the threshold, drawn as a picture: that costs far less than a filled curve."""
        is_bar = (np.minimum(llr, threshold) <= _HEIGHTS) & (np.maximum(llr, threshold) > _HEIGHTS)
        colour = np.select([is_set_aside, llr < threshold], [3, 2], default=1).astype(np.uint8)
        self._bars.draw(is_bar * colour)
