"""Colours and the style sheet, in light and dark. State colours follow Okabe and Ito, and always come with words."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from ava_engine.assets import asset


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    raised: str
    line: str
    text: str
    muted: str
    faint: str
    """For what is disabled."""
    accent: str
    on_accent: str
    tint: str
    good: str
    warning: str
    bad: str


LIGHT = Colours(
    window="#f2f4f9",
    card="#ffffff",
    raised="#e3e8f2",
    line="#d0d7e5",
    text="#18202f",
    muted="#566074",
    faint="#9aa3b5",
    accent="#0b62c4",
    on_accent="#ffffff",
    tint="#dceafb",
    good="#007a5a",
    warning="#9c5f00",
    bad="#c03d00",
)
DARK = Colours(
    window="#0f131c",
    card="#191f2d",
    raised="#262e41",
    line="#343e56",
    text="#edf1f9",
    muted="#9da9c0",
    faint="#566078",
    accent="#62b0ff",
    on_accent="#08111f",
    tint="#16304f",
    good="#35d0a0",
    warning="#f5b83d",
    bad="#ff8455",
)


class _Current(QObject):
    changed = Signal()
    colours = LIGHT
    choice = ""


current = _Current()


def apply(choice: str) -> None:
    """`choice` is system, light or dark."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if not current.choice:
        application.setStyle("Fusion")
        application.styleHints().colorSchemeChanged.connect(lambda: apply(current.choice))
    is_dark = choice == "dark" or (choice == "system" and application.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    colours, is_first = DARK if is_dark else LIGHT, not current.choice
    current.choice = choice
    if colours is current.colours and not is_first:
        return
    current.colours = colours
    application.setPalette(_palette(colours))
    application.setStyleSheet(_style_sheet(colours))
    current.changed.emit()


def darken(widget: QWidget) -> None:
    """For a screen that is dark in either theme."""
    widget.setPalette(_palette(DARK))
    widget.setStyleSheet(f"QLabel, QLineEdit, QPushButton {{ color: {DARK.text}; }}\n{_style_sheet(DARK)}")


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.raised), QColor(colours.window))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText), colours.text),
        ((role.Base,), colours.card),
        ((role.Highlight, role.Accent, role.Link), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
        ((role.PlaceholderText,), colours.muted),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    return palette


def _style_sheet(colours: Colours) -> str:
    template = Template(asset("style", "app.qss").read_text(encoding="utf-8"))
    return template.substitute(asdict(colours), folder=asset("style").as_posix())
