"""A line of a checklist."""

from PySide6.QtWidgets import QLayout

from avagui.widgets.kit import label, tell
from avagui.widgets.layout import row


def fact(text: str, *, is_done: bool = True) -> QLayout:
    mark = label(role="heading", wraps=False)
    mark.setFixedWidth(20)
    tell(mark, "✓" if is_done else "–", "good" if is_done else "muted")
    sentence = label(text, "" if is_done else "muted")
    return row(mark, sentence, grow=sentence)
