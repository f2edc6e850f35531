"""The last ten seconds on one time axis: the spectrogram, what was speech or was set aside, and the LLR."""

import time
from collections import deque
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsItem

from ava_engine.pipeline import Decision, Heard
from ava_engine.values import BANDS, FRAMES_PER_S, HOP_SAMPLES, RATE_HZ, STEP_S, Flags, Floats, Ints, SetAside
from avagui import theme
from avagui.widgets.legend import Legend, Placeholder, set_aside_colours
from avagui.widgets.plots import AXIS_WIDTH, FINE_ROWS, LLR_RANGE, Plots, as_fine_picture, pen
from avagui.words import tr

SPAN_S = 10
_COLUMNS = SPAN_S * FRAMES_PER_S
_STEPS = round(SPAN_S / STEP_S)
_TIMES_S = (np.arange(-_STEPS, 0) + 0.5) * STEP_S
_HEIGHTS = np.linspace(-LLR_RANGE, LLR_RANGE, 200)[:, None]
_FURTHEST_AHEAD_S = 0.1
_CATCH_UP_S = 0.001
_PARTS = ("neural", "hmm")
_SPEECH = 1
_SET_ASIDE = {why: _SPEECH + 1 + place for place, why in enumerate(SetAside)}
"""Places in the strip's palette."""


def _palette(*colours: str) -> Ints:
    table = np.zeros((256, 3), np.uint8)
    table[: len(colours)] = [QColor(colour).toTuple()[:3] for colour in colours]  # type: ignore[index]
    return table


class Timeline(Plots):
    """Everything is drawn at the time when it became known, so a decision stands at its window's end."""

    def __init__(self) -> None:
        super().__init__(tr("Spectrogram, speech activity and score over the last ten seconds"))
        spectrum, self._image = self.add_spectrogram(0, stretch=5, moves=True)
        strip = self.add_plot(1, (0, 1), {0.5: tr("Speech")}, height=22)
        scores = self.add_llr_plot(2, stretch=5)
        scores.getAxis("bottom").setTicks([[(-at, f"−{at} s" if at else tr("now")) for at in range(0, SPAN_S, 2)]])
        scores.getAxis("bottom").setStyle(hideOverlappingLabels=False)
        for plot in (spectrum, strip, scores):
            plot.setXRange(-SPAN_S, 0, padding=0)
            for side in ("left", "bottom"):  # Or their text would be drawn again in every frame.
                plot.getAxis(side).setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._strip = self.add_image(strip)
        self._curves = {name: pg.PlotCurveItem(connect="finite") for name in _PARTS}
        for item in self._curves.values():
            scores.addItem(item)
        self._parts_legend = pg.LegendItem(offset=(8, -4), colCount=2)
        self._parts_legend.setParentItem(scores.getViewBox())
        for name, text in zip(_PARTS, (tr("network"), tr("HMM")), strict=True):
            self._parts_legend.addItem(self._curves[name], text)
        self._bars = self.add_image(scores)
        self._bars.setZValue(-1)
        legend = Legend()
        legend.setIndent(AXIS_WIDTH)
        self.rows.addWidget(legend)
        self._placeholder = Placeholder(self)
        self._decisions: deque[Decision] = deque(maxlen=_STEPS + 1)
        self.show_parts(False)
        self.clear()
        self._image.setRect(QRectF(-SPAN_S, 0, SPAN_S, BANDS))
        self._strip.setRect(QRectF(-SPAN_S, 0, SPAN_S, 1))
        self._bars.setRect(QRectF(-SPAN_S, -LLR_RANGE, SPAN_S, 2 * LLR_RANGE))
        self.recolour()

    def clear(self) -> None:
        self._picture = np.zeros((FINE_ROWS, _COLUMNS), np.uint8)
        self._now = 0
        self._decisions.clear()
        self._ahead_s = 0.0
        self._followed_at = time.monotonic()
        self._placeholder.show()
        self._redraw()

    def show_parts(self, shown: bool) -> None:
        for item in (self._parts_legend, *self._curves.values()):
            item.setVisible(shown)

    def recolour(self) -> None:
        super().recolour()
        colours = theme.current.colours
        set_aside = set_aside_colours()
        self._strip.setLookupTable(_palette(colours.window, colours.accent, *(set_aside[why] for why in SetAside)))
        self._parts_legend.setLabelTextColor(colours.muted)
        for (_, text), colour in zip(self._parts_legend.items, (colours.accent, colours.warning), strict=True):
            text.setText(text.text, color=colour)
        self._curves["neural"].setPen(pen(colours.accent))
        self._curves["hmm"].setPen(pen(colours.warning, dashed=True))
        self._bars.setLookupTable(_palette(colours.card, colours.good, colours.bad, colours.line))

    def follow(self, events: Sequence[object]) -> None:
        before = self._now
        for event in events:
            if isinstance(event, Heard | Decision):
                self._scroll_to(event.end_sample)
            if isinstance(event, Heard):
                self._picture[:, -len(event.frames) :] = as_fine_picture(event.frames[-_COLUMNS:])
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
            self._redraw(with_sound=bool(events), with_decisions=bool(decisions))

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._placeholder.setGeometry(self.rect())

    def _scroll_to(self, end_sample: int) -> None:
        shift = end_sample // HOP_SAMPLES - self._now // HOP_SAMPLES
        if shift > 0:
            self._picture[:, :-shift] = self._picture[:, shift:]
            self._picture[:, -shift:] = 0
            self._now = end_sample

    def _redraw(self, *, with_sound: bool = True, with_decisions: bool = True) -> None:
        if with_sound:
            self._image.setImage(self._picture, autoLevels=False)
        self._image.setX(-self._ahead_s)
        latest = self._decisions[-1].end_sample if self._decisions else self._now
        if with_decisions:
            self._redraw_decisions(latest)
        for item in (self._strip, self._bars, self._threshold, *self._curves.values()):  # Otherwise they only slide.
            item.setX((latest - self._now) / RATE_HZ - self._ahead_s)

    def _redraw_decisions(self, latest: int) -> None:
        values = np.full((1 + len(_PARTS), _STEPS), np.nan)
        threshold = np.full(_STEPS, np.nan)
        kinds = np.zeros(_STEPS, np.uint8)
        for one in self._decisions:
            step = _STEPS - 1 - round((latest - one.end_sample) / RATE_HZ / STEP_S)
            if step < 0:
                continue
            threshold[step] = one.threshold
            kinds[step] = _SET_ASIDE[one.set_aside] if one.set_aside else _SPEECH * (one.llr is not None)
            if one.llr is not None:
                values[:, step] = one.llr, *(one.traces.get(name, np.nan) for name in _PARTS)
        if self._decisions:
            threshold[: np.isfinite(threshold).argmax()] = self._decisions[0].threshold
        self.show_threshold(_TIMES_S, threshold)
        # What was set aside is drawn thinner, so that it does not differ from speech by colour alone.
        edge = kinds * (kinds == _SPEECH)
        self._strip.setImage(np.stack([edge, kinds, kinds, edge]), autoLevels=False)
        self._redraw_bars(values[0], threshold, is_set_aside=kinds > _SPEECH)
        for name, trace in zip(_PARTS, values[1:], strict=True):
            if self._curves[name].isVisible():
                self._curves[name].setData(_TIMES_S, trace)

    def _redraw_bars(self, llr: Floats, threshold: Floats, *, is_set_aside: Flags) -> None:
        """Bars from the threshold, drawn as a picture: that costs far less than a filled curve."""
        is_bar = (np.minimum(llr, threshold) <= _HEIGHTS) & (np.maximum(llr, threshold) > _HEIGHTS)
        colour = np.select([is_set_aside, llr < threshold], [3, 2], default=1).astype(np.uint8)
        self._bars.setImage(is_bar * colour, autoLevels=False)
