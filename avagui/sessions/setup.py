"""Who takes part, and the notes on a new session."""

import secrets
import time
from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QAbstractItemView, QWidget

from ava_engine.enrollment.takes import CONSENT_TEXT, Consent
from ava_engine.names import name_key
from ava_engine.runtime.people import erasure
from ava_engine.runtime.records import Participant, Session, new_id
from ava_engine.runtime.sessions import changes
from ava_engine.runtime.workspace import Access
from ava_engine.values import Progress
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.widgets.dialogs import Sheet, ask
from avagui.widgets.kit import button, choice, field, label, listing, relist, tell
from avagui.widgets.layout import column, row
from avagui.words import moment, tr

_NUMBER_KEYS = 9


def _ask_to_join(parent: QWidget, shell: Shell, then: Callable[[], object], access: Access | None = None) -> None:
    """Without `access`, the PIN is asked for."""

    def join(pseudonym: str) -> None:
        def add(access: Access) -> None:
            consent = Consent.now(tr(CONSENT_TEXT))
            shell.run(lambda: changes.add_participant(access, pseudonym, consent), lambda _: then())

        if access:
            add(access)
        else:
            shell.with_access(tr("Add a participant"), add, over=parent)

    text = (
        tr("To be scored as an owner, use the name of their profile. The participant says:")
        + f"\n\n“{tr(CONSENT_TEXT)}”"
    )
    ask(parent, tr("Add a participant"), text, tr("They agree"), join, field(tr("Pseudonym")))


class Participants(Sheet):
    def __init__(self, parent: QWidget, shell: Shell) -> None:
        super().__init__(parent, tr("Participants"))
        self._shell = shell
        self._list = listing(tr("Participants"))
        self._people: tuple[Participant, ...] = ()
        add = button(tr("Add"), lambda: _ask_to_join(self, shell, self._reload), "primary")
        self.present(self._list, actions=[button(tr("Erase"), self._erase, "danger"), add], dismiss=tr("Close"))
        self._reload()

    def _reload(self) -> None:
        def show(people: tuple[Participant, ...]) -> None:
            self._people = people
            relist(
                self._list,
                [
                    tr("{name}, consent {when}").format(name=one.pseudonym, when=moment(one.consent.at))
                    for one in people
                ],
            )

        Job(self, lambda _: self._shell.workspace.sessions.participants(), show, self._shell.fail)

    def _erase(self) -> None:
        if not self._people:
            return
        name = self._people[self._list.currentRow()].pseudonym
        shell = self._shell

        def work(access: Access, progress: Progress) -> None:
            for note in erasure.erase_participant(access, name):
                shell.notice.emit(tr(note))

        def erase() -> None:
            self.accept()
            shell.change_slowly(tr("Erase a participant"), work)

        text = tr(
            "Their speech is silenced in every session that they are in, and so is everything there that has no "
            "label. Their name is struck from titles and notes."
        )
        ask(self, tr("Erase {name}?").format(name=name), text, tr("Erase"), erase, role="danger")


class NewSession(Sheet):
    def __init__(self, parent: QWidget, shell: Shell, access: Access, then: Callable[[Session], object]) -> None:
        super().__init__(parent, tr("Record a session"))
        self._shell = shell
        self._then = then
        self._message = label()
        self.title = field(tr("Title"))
        self._device = field(tr("Device"))
        self._room = field(tr("Room"))
        self._distance = field(tr("Distance"))
        self._seed = field(tr("Seed"))
        self.people = listing(tr("Who takes part"))
        self.people.setSelectionMode(QAbstractItemView.SelectionMode.MultiSelection)
        self.people.setMaximumHeight(150)
        scripts = {"free": tr("Free speech"), "paper": tr("The paper's protocol"), "takeovers": tr("Takeovers")}
        self.script = choice(tr("Script"), scripts)
        self._profile = choice(
            tr("Profile to score"), {one.id: tr("Score as {name}").format(name=one.name) for one in shell.profiles}
        )
        self._profile.setCurrentIndex(self._profile.findData(shell.owner.id if shell.owner else ""))
        add = button(tr("Add a participant"), lambda: _ask_to_join(self, shell, self._reload, access))
        notes = column(
            self.title,
            row(self._device, self._room, self._distance),
            row(self._profile, self.script, self._seed),
            spacing=8,
        )
        self._seed.setMaximumWidth(90)
        self.setMinimumWidth(540)
        self.present(
            notes,
            label(tr("Who takes part"), "muted"),
            self.people,
            self._message,
            actions=[add, button(tr("Record"), self._submit, "primary")],
        )
        self._reload()

    def _reload(self) -> None:
        Job(self, lambda _: self._shell.workspace.sessions.participants(), self._list, self._shell.fail)

    def _list(self, people: Sequence[Participant]) -> None:
        relist(self.people, [one.pseudonym for one in people])
        if len(people) <= _NUMBER_KEYS:
            self.people.selectAll()

    def _submit(self) -> None:
        owner = next(one for one in self._shell.profiles if one.id == self._profile.currentData())
        names = [self.people.item(at).text() for at in range(self.people.count()) if self.people.item(at).isSelected()]
        seed = self._seed.text().strip() or str(secrets.randbelow(10_000))
        if not 0 < len(names) <= _NUMBER_KEYS:
            tell(self._message, tr("Choose one to nine participants."), "bad")
        elif not seed.isdecimal():
            tell(self._message, tr("The seed is a whole number."), "bad")
        else:
            names.sort(key=lambda name: name_key(name) != name_key(owner.name))
            session = Session(
                id=new_id(),
                title=self.title.text().strip() or tr("Session"),
                at=time.time(),
                participants=tuple(names),
                device=self._device.text(),
                room=self._room.text(),
                distance=self._distance.text(),
                script=self.script.currentData(),
                seed=int(seed),
                profile=owner.id,
                preset=self._shell.settings.preset,
            )
            self.accept()
            self._then(session)
