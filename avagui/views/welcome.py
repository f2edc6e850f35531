"""The first screen, until someone is enrolled."""

from collections.abc import Callable

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from ava_engine.runtime.models.catalog import list_models
from ava_engine.runtime.people.guided import is_under_way
from avagui.icon import shield
from avagui.shell import Shell
from avagui.views.models import install
from avagui.widgets.kit import button, label
from avagui.widgets.layout import card, column, narrow, row, scrolling
from avagui.words import tr

_RECOMMENDED = "campplus"
_MARK_PX = 120


def _mark() -> QLabel:
    picture = QPixmap.fromImage(shield(3 * _MARK_PX))
    picture.setDevicePixelRatio(3)
    mark = label(centred=True)
    mark.setPixmap(picture)
    return mark


class Welcome(QWidget):
    def __init__(
        self, shell: Shell, enroll: Callable[[], object], demo: Callable[[], object], stage: Callable[[], object]
    ) -> None:
        super().__init__()
        self._shell = shell
        self._enroll = button(tr("Enroll my voice"), enroll, "primary")
        self._enroll.setMinimumWidth(260)
        pitch = tr(
            "AVA learns your voice in about two minutes. Then it listens while you work, and locks this device "
            "when someone else takes over. Your voice never leaves it."
        )
        advice = label(tr("A larger voice model makes fewer mistakes. It is a 28 MB download, and optional."), "muted")
        download = button(tr("Download"), lambda: install(shell, _RECOMMENDED))
        self._offer = card(row(advice, download, grow=advice))
        words = column(
            _mark(),
            label(tr("Active Voice Authentication"), "display", centred=True),
            label(pitch, "lead", centred=True),
        )
        actions = column(
            row(None, self._enroll, None),
            row(None, button(tr("Watch the demo"), demo, "quiet"), button(tr("Present"), stage, "quiet"), None),
            spacing=6,
        )
        middle = narrow(column(words, actions, self._offer, spacing=24), widest=560)
        self.setLayout(scrolling(column(None, middle, None)))
        self.setFocusProxy(self._enroll)
        shell.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        workspace = self._shell.workspace
        self._offer.setHidden(any(model.installed for model in list_models(workspace) if model.name == _RECOMMENDED))
        self._enroll.setText(tr("Go on enrolling") if is_under_way(workspace) else tr("Enroll my voice"))
