"""The stage's sizes, which grow with the screen, and its people's colours and roles."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, qGray
from PySide6.QtWidgets import QWidget

from ava_engine.runtime.stage.cast import Person, Role
from avagui import theme
from avagui.words import tr

_PEOPLE = ("#0072b2", "#cc79a7", "#f0e442", "#56b4e9", "#6a4fc9", "#e69f00")
"""Mostly Okabe and Ito's, without the green and the red that stand for the verdict."""
_UNKNOWN = "#667085"
_MID_GREY = 128
_FULL_SIZE = QSize(1400, 1080)
_LABEL_PX = {"stage": 104, "huge": 64, "prompt": 42, "lead": 30, "muted": 24}
_SMALLEST_PX = 14


def scale_for(size: QSize) -> float:
    """1 on a projector of 1920 × 1080."""
    return min(size.width() / _FULL_SIZE.width(), size.height() / _FULL_SIZE.height())


def scaled(size_px: int, scale: float) -> int:
    return max(_SMALLEST_PX, round(size_px * scale))


def text_px(widget: QWidget, size_px: int) -> int:
    """For text that a widget paints itself."""
    return scaled(size_px, scale_for(widget.window().size()))


def style_sheet(scale: float) -> str:
    colours = theme.current.colours
    labels = (f'QLabel[role="{role}"] {{ font-size: {scaled(size, scale)}px; }}' for role, size in _LABEL_PX.items())
    return f"""
        {" ".join(labels)}
        QPushButton, QLineEdit {{ font-size: {scaled(28, scale)}px; min-height: {max(40, round(60 * scale))}px; }}
        QPushButton[role="tab"] {{ font-size: {scaled(22, scale)}px; min-height: 40px; }}
        QPushButton[role="tab"]:checked {{ background: {colours.accent}; color: {colours.on_accent}; }}
        QFrame[role="banner"] {{ border-radius: 14px; }}
        QFrame[alarm="warning"] {{ background: {colours.warning}; }}
        QFrame[alarm="bad"] {{ background: {colours.bad}; }}
        QLabel[tone="alarm"] {{ color: {colours.on_accent}; }}
    """


def colour_of(person: Person | None) -> QColor:
    return QColor(_PEOPLE[person.number] if person else _UNKNOWN)


def ink_on(background: QColor) -> QColor:
    return QColor("black" if qGray(background.rgb()) > _MID_GREY else "white")


def role_name(role: Role) -> str:
    return {Role.OWNER: tr("Owner"), Role.STRANGER: tr("Stranger"), Role.BYSTANDER: tr("Bystander")}[role]
