"""A picture in a plot, for views that draw many frames a second."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QGraphicsItem

_CHANNEL_PLACES = np.array([1 << 16, 1 << 8, 1], np.uint32)
_OPAQUE = np.uint32(0xFF000000)


class Picture(QGraphicsItem):
    """It keeps its pixels in the screen's own format, which Qt scales several times faster than an `ImageItem`'s."""

    def __init__(self, place: QRectF, *, rows: int, columns: int) -> None:
        """`place` is in the plot's units, and row 0 is at the bottom."""
        super().__init__()
        self._place = place
        self._palette = np.zeros(256, np.uint32)
        self._shades = np.zeros((rows, columns), np.uint8)
        self._pixels = np.zeros((rows, columns), np.uint32)

    def set_palette(self, colours: NDArray[np.uint8]) -> None:
        """[256, 3]: red, green and blue for each shade."""
        self._palette = colours @ _CHANNEL_PLACES | _OPAQUE
        self.draw(self._shades)

    def draw(self, shades: NDArray[np.uint8]) -> None:
        """Replaces as many columns, at the right."""
        last = np.s_[:, -shades.shape[1] :]
        self._shades[last] = shades
        self._pixels[last] = self._palette.take(shades)
        self.update()

    def scroll_by(self, columns: int) -> None:
        """To the left, with shade 0 coming in."""
        for layer, blank in ((self._shades, 0), (self._pixels, self._palette[0])):
            layer[:, :-columns] = layer[:, columns:]
            layer[:, -columns:] = blank
        self.update()

    def clear(self) -> None:
        self.draw(np.zeros_like(self._shades))

    def boundingRect(self) -> QRectF:
        return self._place

    def paint(self, painter: QPainter, *_: object) -> None:
        rows, columns = self._pixels.shape
        painter.drawImage(self._place, QImage(self._pixels.data, columns, rows, QImage.Format.Format_RGB32))
