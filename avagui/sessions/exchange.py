"""The dialogs that import and export sessions."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ava_engine.evaluation.formats.finding import SUFFIXES, BadLabels, NoLabels
from ava_engine.evaluation.formats.rows import Choices
from ava_engine.runtime.records import Session
from ava_engine.runtime.sessions import exporting, importing
from ava_engine.runtime.workspace import Access
from ava_engine.values import Progress
from avagui.bridge import Job
from avagui.sessions.preview import ImportPreview
from avagui.shell import Shell
from avagui.widgets.dialogs import Sheet, audio_filter, choose_path
from avagui.widgets.kit import button, choice, label
from avagui.words import tr


def _store(shell: Shell, audio: Path, labels: Path, choices: Choices) -> None:
    notes: list[str] = []

    def work(access: Access, progress: Progress) -> None:
        notes.extend(importing.import_session(access, audio, labels, progress, choices).notes)

    def tell_notes() -> None:
        if notes:
            shell.notice.emit(" ".join(map(tr, notes)))

    shell.change_slowly(tr("Import"), work, tell_notes)


def ask_to_import(page: QWidget, shell: Shell) -> None:
    def with_audio(audio: Path) -> None:
        def with_labels(labels: Path) -> None:
            ImportPreview(page, shell, audio, labels, lambda choices: _store(shell, audio, labels, choices))

        def not_found(error: Exception) -> None:
            if isinstance(error, NoLabels | BadLabels):
                kinds = f"{tr('Labels')} ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
                choose_path(page, tr("Choose its labels"), with_labels, kinds=kinds)
            else:
                shell.fail(error)

        Job(page, lambda _: importing.find_labels(audio), with_labels, not_found)

    choose_path(page, tr("Choose a recording"), with_audio, kinds=audio_filter())


def ask_to_export(page: QWidget, shell: Shell, sessions: list[Session]) -> None:
    sheet = Sheet(page, tr("Export"))
    kinds = {
        "audacity": "Audacity",
        "rttm": "RTTM",
        "textgrid": "Praat TextGrid",
        "textgrid-short": tr("Praat TextGrid, short"),
        "csv": "CSV",
        "eaf": "ELAN",
        "vtt": "WebVTT",
    }
    box = choice(tr("Label format"), kinds)

    def choose_folder() -> None:
        kind = box.currentData()

        def write(folder: Path) -> None:
            def work(access: Access, progress: Progress) -> None:
                exporting.export_sessions(access, sessions, folder, kind, progress)

            shell.change_slowly(
                tr("Export"), work, lambda: shell.notice.emit(tr("Exported to {path}.").format(path=folder))
            )

        sheet.accept()
        choose_path(page, tr("Name a new folder"), write, save_as="AVA export")

    sheet.present(label(tr(exporting.UNENCRYPTED)), box, actions=[button(tr("Export"), choose_folder, "primary")])
