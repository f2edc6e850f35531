"""The people who are enrolled, the owner first."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from avagui.guard import Guard
from avagui.profiles import actions
from avagui.profiles.card import ProfileCard, damaged_card
from avagui.shell import Shell
from avagui.widgets.kit import button, label
from avagui.widgets.layout import card, column, holding, row, scrolling
from avagui.words import tr

_WIDEST_PX = 980


class ProfilesPage(QWidget):
    def __init__(self, shell: Shell, guard: Guard, enroll: Callable[[], object]) -> None:
        super().__init__()
        self._shell = shell
        self._guard = guard
        self._others = column()
        self.cards: dict[str, ProfileCard] = {}
        self._cards = column()
        title = label(tr("Profiles"), "title", wraps=False)
        header = row(
            title,
            button(tr("Import"), partial(actions.import_profile, shell)),
            button(tr("Enroll someone"), enroll, "primary"),
            grow=title,
        )
        page = holding(column(header, self._cards, self._others, None), widest=_WIDEST_PX)
        self.setLayout(scrolling(row(page)))
        shell.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        shell = self._shell
        profiles = sorted(shell.profiles, key=lambda profile: profile != shell.owner)
        for profile_id in self.cards.keys() - {profile.id for profile in profiles}:
            _discard(self.cards.pop(profile_id))
        for place, profile in enumerate(profiles):
            if profile.id not in self.cards:
                self.cards[profile.id] = ProfileCard(shell, self._guard, profile, is_open=place == 0)
            self._cards.insertWidget(place, self.cards[profile.id])
            self.cards[profile.id].show_profile(profile)
        self._show_others()

    def _show_others(self) -> None:
        """Damaged profiles, or a word of explanation where there is nothing at all."""
        shell = self._shell
        while item := self._others.takeAt(0):
            _discard(item.widget())
        for profile_id in shell.damaged:
            self._others.addWidget(damaged_card(shell, profile_id))
        if not (shell.profiles or shell.damaged):
            advice = tr("Enrolling takes about two minutes. A profile exported on another device can be imported.")
            empty = card(
                None,
                label(tr("Nobody is enrolled"), "heading", centred=True),
                label(advice, "muted", centred=True),
                None,
            )
            empty.setMinimumHeight(240)
            self._others.addWidget(empty)


def _discard(widget: QWidget | None) -> None:
    if widget:
        widget.hide()
        widget.deleteLater()
