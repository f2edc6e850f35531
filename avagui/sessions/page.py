"""The list of sessions, and the way to each thing that a tester does with them."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QCloseEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTableWidget

from ava_engine.devices.sources import Microphone
from ava_engine.pipeline import Pipeline
from ava_engine.runtime.records import Session, SessionEntry, Tape, Track
from ava_engine.runtime.sessions import changes, evaluate
from ava_engine.runtime.sessions.recording import Recording
from ava_engine.runtime.sessions.review import session_pipeline
from ava_engine.runtime.workspace import Access
from ava_engine.values import RATE_HZ, Progress
from avagui.guard import Guard
from avagui.sessions.exchange import ask_to_export, ask_to_import
from avagui.sessions.recorder import Recorder
from avagui.sessions.results import Results
from avagui.sessions.review import Review
from avagui.sessions.setup import NewSession, Participants
from avagui.shell import Shell
from avagui.widgets.dialogs import Busy, ask, choose_path
from avagui.widgets.kit import button, fill, label, table
from avagui.widgets.layout import column, holding, row
from avagui.words import clock, moment, tr


def _whole(entries: list[SessionEntry]) -> list[Session]:
    return [entry.session for entry in entries if entry.session and not entry.damage]


def _cells(entry: SessionEntry) -> tuple[str, str, str, str]:
    length = tr("Damaged") if entry.damage else clock(entry.length_samples / RATE_HZ)
    if entry.session is None:
        return entry.id, "", length, ""
    return entry.session.title, moment(entry.session.at), length, ", ".join(entry.session.participants)


class SessionsPage(QStackedWidget):
    def __init__(self, shell: Shell, guard: Guard) -> None:
        super().__init__()
        self._shell = shell
        self._guard = guard
        self._entries: list[SessionEntry] = []
        self.sessions: list[Session] = []
        """Those that are not damaged."""
        self.table = table(tr("Sessions"), (tr("Title"), tr("Recorded"), tr("Length"), tr("Participants")))
        self.table.setSelectionMode(QTableWidget.SelectionMode.MultiSelection)
        self.table.itemSelectionChanged.connect(self._enable)
        self._record = button(tr("Record"), self._set_up, "primary")
        self._hint = label(role="muted")
        participants = button(tr("Participants"), lambda: shell.with_store(lambda: Participants(self, shell)))
        folder = button(
            tr("Evaluate a folder"),
            lambda: choose_path(self, tr("Evaluate a folder"), self.evaluate_folder, folder=True),
        )
        self._review = button(tr("Review"), self.review)
        self._salvage = button(tr("Salvage"), self._ask_to_salvage)
        self._delete = button(tr("Delete"), self._ask_to_delete, "danger")
        self._for_many = (
            button(tr("Evaluate"), self._evaluate),
            button(tr("Export"), lambda: ask_to_export(self, shell, self._chosen() or self.sessions)),
        )
        top = row(
            self._record,
            button(tr("Import"), lambda: shell.with_store(lambda: ask_to_import(self, shell))),
            participants,
            None,
            folder,
            spacing=8,
        )
        bottom = row(self._review, *self._for_many, None, self._salvage, self._delete, spacing=8)
        self.addWidget(holding(column(top, self.table, self._hint, bottom)))
        shell.changed.connect(self._reload)
        self._loaded([])

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def hideEvent(self, event: QHideEvent) -> None:
        """A review pauses protection, so it must not stay open behind another tab."""
        if isinstance(screen := self.currentWidget(), Review) and not event.spontaneous():
            screen.finished.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        if isinstance(screen := self.currentWidget(), Recorder):
            screen.recording.stop()
            screen.recording.join()

    def _reload(self) -> None:
        if self._shell.workspace.is_open and self.isVisible() and not self.currentIndex():
            self._shell.run(self._shell.workspace.sessions.scan, self._loaded)

    def _loaded(self, entries: list[SessionEntry]) -> None:
        if [one.id for one in entries] != [one.id for one in self._entries]:
            self.table.clearSelection()
        self._entries = entries
        self.sessions = _whole(entries)
        fill(self.table, [_cells(entry) for entry in entries])
        if len(self.sessions) < len(entries):
            self._hint.setText(tr("A damaged session can be deleted. Salvage keeps what can still be read of it."))
        elif entries:
            self._hint.setText(tr("Tap sessions to choose them. With none chosen, Evaluate and Export take all."))
        else:
            self._hint.setText(tr("Record who speaks when, or import labelled audio, and see how well AVA did."))
        self._enable()

    def _chosen_entries(self) -> list[SessionEntry]:
        rows = (index.row() for index in self.table.selectionModel().selectedRows())
        return [self._entries[at] for at in rows if at < len(self._entries)]

    def _chosen(self) -> list[Session]:
        return _whole(self._chosen_entries())

    def _enable(self) -> None:
        chosen = self._chosen_entries()
        are_whole = not any(entry.damage for entry in chosen)
        self._record.setEnabled(bool(self._shell.profiles))
        self._review.setEnabled(len(chosen) == 1 and are_whole)
        self._salvage.setVisible(len(self.sessions) < len(self._entries))
        self._salvage.setEnabled(bool(chosen) and all(entry.damage and entry.session for entry in chosen))
        self._delete.setEnabled(bool(chosen))
        for one in self._for_many:
            one.setEnabled(bool(self.sessions) and are_whole)

    def _enter(self, screen: Recorder | Review | Results, after: Callable[[], object] = lambda: None) -> None:
        def leave(error: str = "") -> None:
            self.removeWidget(screen)
            screen.deleteLater()
            after()
            self._reload()
            if error:
                self._shell.notice.emit(tr(error))

        screen.finished.connect(leave)
        self.setCurrentIndex(self.addWidget(screen))

    def _set_up(self) -> None:
        self._shell.with_access(
            tr("Record a session"),
            lambda access: NewSession(self, self._shell, access, lambda one: self.record(access, one)),
        )

    def record(self, access: Access, session: Session) -> None:
        workspace, profile = access.workspace, next(one for one in self._shell.profiles if one.id == session.profile)

        def begin(pipeline: Pipeline) -> None:
            self._guard.hold(access)
            recording = Recording(workspace, session, Microphone(self._shell.settings.microphone), pipeline)
            self._enter(Recorder(recording), self._guard.release)

        self._shell.run(lambda: session_pipeline(workspace, profile, session.preset), begin)

    def review(self) -> None:
        stored, store = self._chosen()[0], self._shell.workspace.sessions

        def read() -> tuple[Session, Tape, Track]:
            session, tape = store.open(stored)
            return session, tape, tape.track()

        def begin(access: Access) -> None:
            def show(found: tuple[Session, Tape, Track]) -> None:
                self._guard.hold(access)  # Playing other people's voices would lock the device.
                self._enter(Review(self._shell, access, *found), self._guard.release)

            self._shell.run(read, show)

        self._shell.with_access(tr("Review a session"), begin)

    def _show_results(self, work: Callable[[Progress], evaluate.Evaluation]) -> None:
        Busy(self, tr("Evaluate"), work, lambda found: self._enter(Results(self._shell, found)))

    def _evaluate(self) -> None:
        sessions = self._chosen() or self.sessions
        self._show_results(
            lambda progress: evaluate.evaluate_sessions(self._shell.workspace, sessions, "fused", None, progress)
        )

    def evaluate_folder(self, folder: Path) -> None:
        self._show_results(
            lambda progress: evaluate.evaluate_folder(self._shell.workspace, folder, "fused", None, progress)
        )

    def _ask_to_salvage(self) -> None:
        chosen = self._chosen_entries()

        def work(access: Access, progress: Progress) -> None:
            for entry in chosen:
                changes.salvage(access, entry.id)

        text = tr("Audio that cannot be read becomes silence, and a lost end is given up. It cannot be undone.")
        ask(self, tr("Salvage"), text, tr("Salvage"), lambda: self._shell.change_slowly(tr("Salvage"), work))

    def _ask_to_delete(self) -> None:
        chosen = self._chosen_entries()

        def erase(access: Access) -> None:
            changes.delete_sessions(access, [entry.id for entry in chosen])

        titles = ", ".join(_cells(entry)[0] for entry in chosen)
        text = tr("This erases the audio and labels of: {list}. It cannot be undone.").format(list=titles)
        ask(self, tr("Delete"), text, tr("Delete"), lambda: self._shell.change(tr("Delete"), erase), role="danger")
