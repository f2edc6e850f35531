"""AVA's icon, a shield with a voice in it, and its other symbols."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPainterPath, QPen, QPixmap

_BLUE = "#0b62c4"


def shield(size: int, colour: str = _BLUE, *, struck: bool = False) -> QImage:
    """`struck` tells "not protecting" apart without relying on colour."""
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    outline = QPainterPath(QPointF(50, 3))
    outline.cubicTo(62, 12, 76, 15, 91, 15)
    outline.cubicTo(93, 60, 80, 84, 50, 98)
    outline.cubicTo(20, 84, 7, 60, 9, 15)
    outline.cubicTo(24, 15, 38, 12, 50, 3)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(size / 100, size / 100)
        painter.fillPath(outline, QColor(colour))
        painter.setPen(QPen(QColor("white"), 7, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        if struck:
            painter.drawLine(35, 33, 65, 63)
            painter.drawLine(65, 33, 35, 63)
        else:
            for left, reach in zip(range(26, 75, 12), (4, 13, 23, 10, 5), strict=True):
                painter.drawLine(left, 48 - reach, left, 48 + reach)
    return image


def app_icon(colour: str = _BLUE, *, struck: bool = False) -> QIcon:
    return QIcon(QPixmap.fromImage(shield(256, colour, struck=struck)))


def draw_padlock(painter: QPainter, place: QRectF, colour: QColor) -> None:
    painter.save()
    painter.translate(place.topLeft())
    painter.scale(place.width() / 100, place.height() / 100)
    shackle = QPainterPath(QPointF(28, 46))
    shackle.arcTo(28, 6, 44, 44, 180, -180)
    shackle.lineTo(72, 46)
    painter.strokePath(shackle, QPen(colour, 11))
    body = QPainterPath()
    body.addRoundedRect(12, 44, 76, 56, 11, 11)
    body.addRoundedRect(44, 60, 12, 24, 6, 6)
    painter.fillPath(body, colour)
    painter.restore()


@cache
def keyboard_icon() -> QIcon:
    """In a grey that shows on light and dark."""
    picture = QPixmap(96, 96)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("#7d89a1"), 7, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawRoundedRect(5, 20, 86, 56, 10, 10)
        for left in range(21, 80, 18):
            painter.drawPoint(left, 35)
            painter.drawPoint(left, 48)
        painter.drawLine(30, 62, 66, 62)
    return QIcon(picture)
