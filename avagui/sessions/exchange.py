"""The dialogs that import and export sessions."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ava_engine.evaluation.formats import SUFFIXES
from ava_engine.runtime.records import Session
from ava_engine.runtime.sessions import exchange
from ava_engine.runtime.workspace import Access
from ava_engine.values import Progress
from avagui.shell import Shell
from avagui.widgets.dialogs import Sheet, ask, audio_filter, choose_path
from avagui.widgets.kit import button, choice, label
from avagui.words import tr


def ask_to_import(page: QWidget, shell: Shell) -> None:
    def store(audio: Path, labels: Path) -> None:
        def work(access: Access, progress: Progress) -> None:
            exchange.import_session(access, audio, labels, progress)

        text = tr("Has everyone in this recording agreed that their voice is kept and scored?")
        ask(page, tr("Import"), text, tr("They have"), lambda: shell.change_slowly(tr("Import"), work))

    def with_labels(audio: Path) -> None:
        beside = [
            path for path in audio.parent.iterdir() if path.stem == audio.stem and path.suffix.lower() in SUFFIXES
        ]
        if len(beside) == 1:
            store(audio, beside[0])
        else:
            choose_path(
                page,
                tr("Choose its labels"),
                lambda labels: store(audio, labels),
                kinds=f"{tr('Labels')} (*.txt *.rttm *.TextGrid *.csv)",
            )

    choose_path(page, tr("Choose a recording"), with_labels, kinds=audio_filter())


def ask_to_export(page: QWidget, shell: Shell, sessions: list[Session]) -> None:
    sheet = Sheet(page, tr("Export"))
    kinds = {
        "audacity": "Audacity",
        "rttm": "RTTM",
        "textgrid": "Praat TextGrid",
        "textgrid-short": tr("Praat TextGrid, short"),
        "csv": "CSV",
    }
    box = choice(tr("Label format"), kinds)

    def choose_folder() -> None:
        kind = box.currentData()

        def write(folder: Path) -> None:
            def work(access: Access, progress: Progress) -> None:
                exchange.export_sessions(access, sessions, folder, kind, progress)

            shell.change_slowly(
                tr("Export"), work, lambda: shell.notice.emit(tr("Exported to {path}.").format(path=folder))
            )

        sheet.accept()
        choose_path(page, tr("Name a new folder"), write, save_as="AVA export")

    sheet.present(label(tr(exchange.UNENCRYPTED)), box, actions=[button(tr("Export"), choose_folder, "primary")])
