"""One person's card: who they are to this device, and, once it is opened, what is stored of them."""

from functools import partial

from PySide6.QtCore import QTextBoundaryFinder
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy

from ava_engine.runtime.live import explain
from ava_engine.runtime.people import roles
from ava_engine.runtime.people.summary import Summary, summary_of
from ava_engine.runtime.records import Profile
from avagui.bridge import Job
from avagui.guard import Guard
from avagui.profiles import actions
from avagui.profiles.details import Details
from avagui.shell import Shell
from avagui.views.more_speech import add_speech, record_digits
from avagui.widgets.kit import button, check, label, tell
from avagui.widgets.layout import MARGIN, card, column, holding, row
from avagui.words import tr

_AVATAR_PX = 56


def _initial(name: str) -> str:
    """The first letter with its marks, which may be several code points."""
    length = QTextBoundaryFinder(QTextBoundaryFinder.BoundaryType.Grapheme, name).toNextBoundary()
    return name.encode("utf-16-le")[: 2 * length].decode("utf-16-le").upper()


class ProfileCard(QFrame):
    def __init__(self, shell: Shell, guard: Guard, profile: Profile, *, is_open: bool) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._shell = shell
        self._profile = profile
        self._reads = 0
        self._avatar = label(role="avatar", centred=True, wraps=False)
        self._avatar.setFixedSize(_AVATAR_PX, _AVATAR_PX)
        self._name = label(role="title")
        self._name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.badge = label(role="badge", wraps=False)
        self._meaning = label(role="muted")
        self._toggle = button("", self._toggle_details, "quiet")
        self._toggle.setMinimumWidth(90)
        self._trusted = check(tr("Trusted"), self._trust)
        self._make_owner = button(tr("Make owner"), lambda: actions.make_owner(shell, self._profile))
        self.details = Details(shell)
        who = column(self._name, self._meaning, spacing=0)
        header = row(self._avatar, who, self.badge, self._trusted, self._toggle, grow=who, spacing=14)
        self._body = holding(column(self.details, *self._buttons(guard)))
        self._body.setVisible(is_open)
        self._is_open = is_open
        layout = column(header, self._body, spacing=MARGIN)
        layout.setContentsMargins(20, MARGIN, 20, MARGIN)
        self.setLayout(layout)

    def _buttons(self, guard: Guard) -> list[QLayout]:
        shell = self._shell

        def erase() -> None:
            actions.erase(shell, self._profile.id, tr("Erase {name}?").format(name=self._profile.name))

        teach = row(
            button(tr("Add speech"), lambda: add_speech(shell, guard, self._profile)),
            button(tr("Record the digits"), lambda: record_digits(shell, guard, self._profile)),
            self._make_owner,
            None,
        )
        manage = row(
            button(tr("Rename"), lambda: actions.rename(shell, self._profile)),
            button(tr("Export"), lambda: actions.export_profile(shell, self._profile)),
            None,
            button(tr("Erase everything"), erase, "danger"),
        )
        return [teach, manage]

    def show_profile(self, profile: Profile) -> None:
        self._profile = profile
        is_owner = profile == self._shell.owner
        tell(self._avatar, _initial(profile.name), "owner" if is_owner else "")
        self._name.setText(profile.name)
        self.badge.setText(tr("Owner") if is_owner else "")
        self.badge.setVisible(is_owner)
        self._trusted.setHidden(is_owner)
        self._trusted.setChecked(profile.trusted)
        self._make_owner.setHidden(is_owner)
        if is_owner:
            self._meaning.setText(tr("AVA protects this device for this voice."))
        elif profile.trusted:
            self._meaning.setText(tr("Can speak here without locking this device."))
        else:
            self._meaning.setText(tr("Locks this device, as a stranger does."))
        self._toggle.setText(tr("Less") if self._is_open else tr("More"))
        if self._is_open:
            self._read_details()

    def _toggle_details(self) -> None:
        self._is_open = not self._is_open
        self._body.setVisible(self._is_open)
        self.show_profile(self._profile)

    def _read_details(self) -> None:
        self._reads += 1
        number = self._reads
        profile = self._profile

        def done(summary: Summary) -> None:
            if number == self._reads:  # An earlier read can finish later.
                self.details.show_summary(profile, summary)

        def failed(error: Exception) -> None:
            self.details.show_fault(tr(explain(error)))

        Job(self, lambda _: summary_of(self._shell.workspace, profile), done, failed)

    def _trust(self, trusted: bool) -> None:
        self._shell.change(tr("Change who is trusted"), lambda access: roles.trust(access, self._profile, trusted))


def damaged_card(shell: Shell, profile_id: str) -> QFrame:
    advice = label()
    tell(advice, tr("Its file cannot be read. Erase it, and enroll that person again."), "bad")
    words = column(label(tr("Damaged profile"), "heading"), advice, spacing=2)
    erase = partial(actions.erase, shell, profile_id, tr("Erase the damaged profile?"))
    return card(row(words, button(tr("Erase everything"), erase, "danger"), grow=words))
