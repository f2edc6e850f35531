"""The first screen, until someone is enrolled."""

from collections.abc import Callable

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QWidget

from ava_engine.runtime.models.catalog import list_models
from avagui.icon import shield
from avagui.shell import Shell
from avagui.views.models import install
from avagui.widgets.kit import button, label
from avagui.widgets.layout import card, column, narrow, row, scrolling
from avagui.words import tr

_RECOMMENDED = "campplus"


class Welcome(QWidget):
    def __init__(
        self, shell: Shell, enroll: Callable[[], object], demo: Callable[[], object], stage: Callable[[], object]
    ) -> None:
        super().__init__()
        self._shell = shell
        (picture := QPixmap.fromImage(shield(176))).setDevicePixelRatio(2)
        (mark := label(centred=True)).setPixmap(picture)
        pitch = tr(
            "AVA learns your voice, listens while you work, and locks this device when someone else speaks. "
            "Your voice never leaves it."
        )
        self._enroll = button(tr("Enroll my voice"), enroll, "primary")
        actions = row(None, self._enroll, button(tr("Watch the demo"), demo), button(tr("Present"), stage), None)
        advice = label(
            tr("Recommended: the CAM++ speaker model (28 MB) makes fewer mistakes. AVA also works without it.")
        )
        self._offer = card(row(advice, button(tr("Download"), lambda: install(shell, _RECOMMENDED)), grow=advice))
        parts = (
            mark,
            label(tr("Active Voice Authentication"), "title", centred=True),
            label(pitch, "muted", centred=True),
        )
        self.setLayout(scrolling(column(None, narrow(*parts, actions, label(), self._offer, widest=540), None)))
        self.setFocusProxy(self._enroll)
        shell.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self._offer.setHidden(
            any(model.installed for model in list_models(self._shell.workspace) if model.name == _RECOMMENDED)
        )
        self._enroll.setText(
            tr("Go on enrolling") if self._shell.workspace.home.has("draft") else tr("Enroll my voice")
        )
