"""What every page of the wizard has: a title, its purpose in a sentence, a body and a row of buttons."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from avagui.widgets.kit import label
from avagui.widgets.layout import Part, column, row


class Step(QWidget):
    def __init__(self, title: str = "", purpose: str = "") -> None:
        super().__init__()
        self.title = label(title, "display", centred=True)
        self.purpose = label(purpose, "lead", centred=True)

    def arrange(self, body: Part, *, left: Sequence[QWidget] = (), right: Sequence[QWidget] = ()) -> None:
        buttons = row(*left, None, *right, spacing=8)
        heading = column(self.title, self.purpose, spacing=4)
        heading.setContentsMargins(0, 0, 0, 6)
        self.setLayout(column(heading, body, buttons, grow=body))
