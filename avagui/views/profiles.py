"""The people who are enrolled, and what is stored of each."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ava_engine.names import folder_name
from ava_engine.runtime.people import erasure, roles, transfer
from ava_engine.runtime.records import Profile
from ava_engine.runtime.workspace import Access
from avagui.bridge import Job
from avagui.guard import Guard
from avagui.shell import Shell
from avagui.views.more_speech import add_speech, record_digits
from avagui.widgets.dialogs import ask, choose_path
from avagui.widgets.kit import button, check, field, label, listing, relist, tell
from avagui.widgets.layout import Beside, card, column, holding, row, scrolling
from avagui.words import moment, tr


class ProfilesPage(QWidget):
    def __init__(self, shell: Shell, guard: Guard, enroll: Callable[[], object]) -> None:
        super().__init__()
        self._shell = shell
        self.people, self._name, self.stored = listing(tr("Profiles")), label(role="title"), label(role="muted")
        self.people.currentRowChanged.connect(self._show)
        self._trusted = check(tr("Trusted: may speak without causing a lock"), self._trust)
        self._erase = button(tr("Erase everything"), self._ask_to_erase, "danger")
        more = button(tr("Add speech"), lambda: add_speech(shell, guard, self._chosen) if self._chosen else None)
        digits = button(
            tr("Record the digits"), lambda: record_digits(shell, guard, self._chosen) if self._chosen else None
        )
        manage = row(button(tr("Rename"), self._rename), button(tr("Export"), self._export))
        self._actions = holding(column(self._trusted, row(more, digits), manage))
        self._import = button(
            tr("Import"),
            lambda: choose_path(self, tr("Import a profile"), self._import_from, kinds=f"AVA (*{transfer.SUFFIX})"),
        )
        left = holding(column(self.people, row(button(tr("Enroll someone"), enroll, "primary"), self._import)))
        self.setLayout(
            column(
                Beside(left, card(scrolling(column(self._name, self.stored, None, self._actions, self._erase))), (2, 4))
            )
        )
        shell.changed.connect(self._refresh)
        self._refresh()

    @property
    def _chosen(self) -> Profile | None:
        return dict(enumerate(self._shell.profiles)).get(self.people.currentRow())

    def _refresh(self) -> None:
        relist(
            self.people,
            [*(one.name for one in self._shell.profiles), *(tr("Damaged profile") for _ in self._shell.damaged)],
        )
        self._show()

    def _show(self) -> None:
        profile = self._chosen
        self._actions.setHidden(profile is None)
        self._erase.setHidden(not self.people.count())
        self._name.setText(self.people.currentItem().text() if self.people.count() else tr("Nobody is enrolled"))
        if profile:
            self._trusted.setChecked(profile.trusted)
            Job(
                self,
                lambda _: self._describe(profile),
                lambda text: tell(self.stored, text) if profile == self._chosen else None,
                self._shell.fail,
            )
        elif self.people.count():
            tell(self.stored, str(self._shell.damaged[self._damaged_id()]), "bad")
        else:
            tell(
                self.stored,
                tr("Enrolling takes about five minutes. A profile exported on another device can be imported."),
            )

    def _damaged_id(self) -> str:
        return list(self._shell.damaged)[self.people.currentRow() - len(self._shell.profiles)]

    def _describe(self, profile: Profile) -> str:
        store = self._shell.workspace.profiles
        profile = store.reread(profile)
        kinds, check_in = (
            Counter(take.kind for take in store.takes(profile)),
            store.check_in(profile),
        )
        names = {
            "reading": tr("read"),
            "free": tr("free speech"),
            "phrase": tr("pass-phrase"),
            "digits": tr("digits"),
            "file": tr("from files"),
        }
        lines = [
            tr("Speech: {seconds:.0f} s").format(seconds=profile.speech_s),
            tr("Recordings: {list}").format(
                list=", ".join(f"{count} {names.get(kind, kind)}" for kind, count in kinds.items())
            ),
            tr("Microphones: {list}").format(list=", ".join(profile.microphones) or tr("not known")),
            tr("Checked in: {when}").format(when=moment(check_in.at) if check_in else tr("no")),
            tr("On this device, encrypted: {size:.1f} MB").format(size=store.size_bytes(profile) / 1e6),
            "",
            tr("Consent, {when}: “{text}”").format(when=moment(profile.consent.at), text=profile.consent.text),
        ]
        return "\n".join(lines)

    def _trust(self, trusted: bool) -> None:
        if profile := self._chosen:
            self._shell.change(tr("Change who is trusted"), lambda access: roles.trust(access, profile, trusted))

    def _rename(self) -> None:
        if profile := self._chosen:
            (name := field(tr("Name"))).setText(profile.name)
            ask(
                self,
                tr("Rename"),
                "",
                tr("Rename"),
                lambda text: self._shell.change(tr("Rename"), lambda access: roles.rename(access, profile, text)),
                name,
            )

    def _export(self) -> None:
        if not (profile := self._chosen):
            return

        def save(password: str, again: str) -> None:
            def write(path: Path) -> None:
                done = partial(self._shell.notice.emit, tr("Exported to {path}.").format(path=path))
                self._shell.change(
                    tr("Export a profile"),
                    lambda access: transfer.export_profile(access, profile, path, password, overwrite=True),
                    done,
                )

            if password == again:
                choose_path(self, tr("Export a profile"), write, save_as=folder_name(profile.name) + transfer.SUFFIX)
            else:
                self._shell.notice.emit(tr("The two passwords differ."))

        fields = field(tr("Password"), secret=True), field(tr("Password again"), secret=True)
        ask(
            self,
            tr("Export a profile"),
            tr("The file is encrypted under this password, of 8 characters or more."),
            tr("Export"),
            save,
            *fields,
        )

    def _import_from(self, path: Path) -> None:
        def read(password: str) -> None:
            self._shell.change_slowly(
                tr("Import a profile"),
                lambda access, progress: transfer.import_profile(access, path, password, progress),
            )

        def begin() -> None:
            ask(
                self,
                tr("Import a profile"),
                tr("Enter the file's password."),
                tr("Import"),
                read,
                field(tr("Password"), secret=True),
            )

        self._shell.with_store(begin)

    def _ask_to_erase(self) -> None:
        profile = self._chosen
        profile_id = profile.id if profile else self._damaged_id()

        def erase(access: Access) -> None:
            for note in erasure.erase(access, profile_id):
                self._shell.notice.emit(tr(note))

        text = tr(
            "This erases their recordings, model, check-in and pass-phrase, and removes a participant "
            "of the same name from every recorded session. It cannot be undone."
        )
        title = tr("Erase {name}?").format(name=self._name.text())
        ask(self, title, text, tr("Erase"), lambda: self._shell.change(tr("Erase a profile"), erase), role="danger")
