"""The models card of the settings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ava_engine.runtime.models import catalog, changes
from ava_engine.runtime.workspace import Access
from ava_engine.values import Progress
from avagui.shell import Shell
from avagui.widgets.dialogs import choose_path
from avagui.widgets.kit import button, label, tell
from avagui.widgets.layout import column, holding, row
from avagui.words import tr


def install(shell: Shell, name: str) -> None:
    title = tr("Install {name}").format(name=name)
    shell.change_slowly(title, lambda access, progress: changes.install_model(access, name, progress))


def change_models(shell: Shell, change: Callable[[Access, str, Progress], None], name: str) -> None:
    shell.change_slowly(tr("Change models"), lambda access, progress: change(access, name, progress))


def _title(name: str) -> str:
    """A model that was added from a file goes by the file's name."""
    titles = {
        "bundled": tr("Standard voice model"),
        "campplus": tr("Better voice model"),
        "whisper-tiny": tr("Better passphrase model"),
    }
    return titles.get(name, name)


class ModelList(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._rows = QWidget()
        self._shown: list[catalog.ModelInfo] = []
        add = button(
            tr("Add an ONNX file"),
            lambda: choose_path(self, tr("Add a speaker model"), self._add, kinds="ONNX (*.onnx)"),
        )
        self._layout = column(self._rows, row(add, None))
        self.setLayout(self._layout)
        shell.changed.connect(self._refresh)
        self._refresh()

    def _add(self, path: Path) -> None:
        title = tr("Add a speaker model")
        self._shell.change_slowly(title, lambda access, progress: changes.add_model(access, path, progress))

    def _state(self, model: catalog.ModelInfo) -> QWidget:
        if not model.installed:
            text = tr("Download {size} MB").format(size=round(model.download_bytes / 1e6))
            return button(text, partial(install, self._shell, model.name))
        if not model.in_use:
            return button(tr("Use"), partial(change_models, self._shell, changes.use_model, model.name))
        mark = label(wraps=False)
        tell(mark, tr("In use"), "good")
        return mark

    def _row(self, model: catalog.ModelInfo) -> QWidget:
        about = column(label(_title(model.name), "strong"), label(tr(model.about), "muted"), spacing=0)
        controls = [self._state(model)]
        if model.is_removable:
            remove = partial(change_models, self._shell, changes.remove_model, model.name)
            controls.append(button(tr("Remove"), remove, "danger"))
        return holding(row(about, *controls, grow=about))

    def _refresh(self) -> None:
        found = catalog.list_models(self._shell.workspace)
        if found == self._shown:
            return
        self._shown = found
        old = self._rows
        self._rows = holding(column(*map(self._row, found)))
        self._layout.replaceWidget(old, self._rows)
        old.hide()
        old.deleteLater()
