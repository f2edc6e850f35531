"""The banner above every page: the one thing that AVA would most like its owner to decide now."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QFrame, QWidget

from ava_engine.runtime.protection.controller import UNLOCK_PAUSE_S
from avagui.guard import Guard
from avagui.shell import Shell
from avagui.views.more_speech import add_speech
from avagui.widgets.kit import button, label
from avagui.widgets.layout import MARGIN, holding, row
from avagui.words import tr


@dataclass(frozen=True)
class _Offer:
    text: str
    actions: dict[str, Callable[[], object]]


class Offers(QFrame):
    def __init__(self, shell: Shell, guard: Guard) -> None:
        super().__init__()
        self.setProperty("role", "offer")
        self._shell = shell
        self._guard = guard
        self._shown: object = None
        self._text = label()
        self._buttons = QWidget()
        self._row = row(self._text, self._buttons, grow=self._text)
        self._row.setContentsMargins(MARGIN, 8, 8, 8)
        self.setLayout(self._row)
        self.hide()
        guard.changed.connect(self._refresh)
        shell.changed.connect(self._refresh)

    def _offer(self) -> _Offer | None:
        guard, owner = self._guard, self._shell.owner
        status = guard.status
        if not status.is_listening or status.hides_screens:
            return None
        if status.is_muted:
            text = tr("Muted for a call? AVA can pause until you unmute. Until then, anyone can use this device.")
            return _Offer(text, {tr("Pause until unmuted"): guard.pause_for_call})
        if status.was_just_unlocked:
            actions: dict[str, Callable[[], object]] = {}
            if status.can_learn:
                actions[tr("That was me")] = guard.that_was_me
            actions[tr("Pause {minutes} min").format(minutes=UNLOCK_PAUSE_S // 60)] = guard.pause_after_unlock
            mistake = tr("If the voice that AVA doubted was your own, it can learn it.")
            return _Offer(mistake if status.can_learn else tr("Welcome back."), actions)
        if status.is_check_in_due:
            text = tr("Time to check in: read eight digits, and AVA makes fewer mistakes today.")
            return _Offer(text, {tr("Check in now"): guard.check_in})
        is_known = not (owner and owner.microphones and status.microphone) or status.microphone in owner.microphones
        if owner and not (is_known or status.is_checked_in):
            text = tr("AVA has not heard you on this microphone, and may cover the screen by mistake.")
            return _Offer(text, {tr("Add 20 s of speech"): lambda: add_speech(self._shell, guard, owner)})
        return None

    def _refresh(self) -> None:
        offer = self._offer()
        shown = offer and (offer.text, list(offer.actions))
        if shown == self._shown:
            return
        self._shown = shown
        self.setVisible(offer is not None)
        if offer:
            self._text.setText(offer.text)
            roles = ["primary", ""]
            buttons = [
                button(text, action, role) for (text, action), role in zip(offer.actions.items(), roles, strict=False)
            ]
            old, self._buttons = self._buttons, holding(row(*buttons, spacing=8))
            self._row.replaceWidget(old, self._buttons)
            old.hide()
            old.deleteLater()
