"""The models card of the settings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ava_engine.runtime.models import catalog
from ava_engine.runtime.people.voices import retrain_all
from ava_engine.runtime.workspace import Access
from ava_engine.values import Progress, part_of
from avagui.shell import Shell
from avagui.widgets.dialogs import choose_path
from avagui.widgets.kit import button, label, tell
from avagui.widgets.layout import column, holding, row
from avagui.words import tr


def change_models(shell: Shell, title: str, change: Callable[[Access, Progress], object]) -> None:
    def work(access: Access, progress: Progress) -> None:
        change(access, part_of(progress, 0, 0.8))
        retrain_all(access.workspace, part_of(progress, 0.8, 1))

    shell.change_slowly(title, work)


def install(shell: Shell, name: str) -> None:
    change_models(
        shell,
        tr("Install {name}").format(name=name),
        lambda access, progress: catalog.install_model(access, name, progress),
    )


class ModelList(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._rows, self._shown = shell, QWidget(), list[catalog.ModelInfo]()
        add = button(
            tr("Add an ONNX file"),
            lambda: choose_path(self, tr("Add a speaker model"), self._add, kinds="ONNX (*.onnx)"),
        )
        self._layout = column(self._rows, row(add, None))
        self.setLayout(self._layout)
        shell.changed.connect(self._refresh)
        self._refresh()

    def _add(self, path: Path) -> None:
        change_models(
            self._shell, tr("Add a speaker model"), lambda access, progress: catalog.add_model(access, path, progress)
        )

    def _switch(self, action: Callable[[Access, str], None], name: str) -> None:
        change_models(self._shell, tr("Change models"), lambda access, _: action(access, name))

    def _row(self, model: catalog.ModelInfo) -> QWidget:
        about, parts = column(label(model.name), label(tr(model.about), "muted"), spacing=0), list[QWidget]()
        if not model.installed:
            parts.append(
                button(
                    tr("Download {size} MB").format(size=round(model.download_bytes / 1e6)),
                    partial(install, self._shell, model.name),
                )
            )
        elif model.in_use:
            tell(mark := label(wraps=False), tr("In use"), "good")
            parts.append(mark)
        else:
            parts.append(button(tr("Use"), partial(self._switch, catalog.use_model, model.name)))
        if self._shell.workspace.home.has(f"models/{model.name}"):
            parts.append(button(tr("Remove"), partial(self._switch, catalog.remove_model, model.name), "danger"))
        return holding(row(about, *parts, grow=about))

    def _refresh(self) -> None:
        if (found := catalog.list_models(self._shell.workspace)) != self._shown:
            self._shown, old, self._rows = found, self._rows, holding(column(*map(self._row, found)))
            self._layout.replaceWidget(old, self._rows)
            old.hide()
            old.deleteLater()
