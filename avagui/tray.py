"""The tray icon, which shows the state and speaks up while the window is out of sight."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from ava_engine.runtime.protection.status import PauseKind, ProtectionState
from avagui import theme
from avagui.guard import Guard
from avagui.icon import app_icon
from avagui.live.words import caption
from avagui.words import state_tone, tr

_MESSAGE_MS = 8000


class Tray(QSystemTrayIcon):
    def __init__(
        self, window: QWidget, guard: Guard, present: Callable[[], object], leave: Callable[[], object]
    ) -> None:
        super().__init__(window)
        self._window = window
        self._guard = guard
        self._present = present
        self._shown: object = None
        self._on_message_click = present
        self._menu = QMenu(window)
        self._menu.addAction(tr("Open AVA"), present)
        self._learn = self._menu.addAction(tr("That was me"), guard.that_was_me)
        self._check_in = self._menu.addAction(tr("Check in"), lambda: guard.check_in())
        self._call = self._menu.addAction("", guard.pause_for_call)
        self._pause = self._menu.addAction(tr("Pause for an hour"), lambda: guard.pause(60))
        self._resume = self._menu.addAction(tr("Resume"), guard.resume)
        self._menu.addAction(tr("Quit"), leave)
        self.setContextMenu(self._menu)
        self.activated.connect(lambda why: why == self.ActivationReason.Trigger and present())
        self.messageClicked.connect(lambda: self._on_message_click())
        guard.changed.connect(self._follow)
        guard.check_in_due.connect(self._offer_check_in)
        self._follow()
        self.show()

    def say(self, title: str, text: str, on_click: Callable[[], object] | None = None) -> None:
        if not self._window.isActiveWindow():
            self._on_message_click = on_click or self._present
            self.showMessage(title, text, self.icon(), _MESSAGE_MS)

    def _offer_check_in(self) -> None:
        self.say(
            tr("Time to check in"), tr("Read eight digits, and AVA makes fewer mistakes today."), self._guard.check_in
        )

    def _follow(self) -> None:
        status = self._guard.status
        state = status.state if status.is_on or status.hides_screens else ProtectionState.OFF
        said = caption(status, "")
        self.setToolTip(tr("AVA: {state}").format(state=said.headline if status.is_on else tr("Not protecting")))
        can_learn = status.can_learn and status.was_just_unlocked
        self._learn.setVisible(can_learn)
        self._check_in.setVisible(status.is_listening and status.is_check_in_due)
        self._call.setText(tr("Pause until unmuted") if status.is_muted else tr("Pause for a call: no voice will lock"))
        self._call.setVisible(status.is_listening and (status.is_muted or bool(status.playback_problem)))
        self._pause.setVisible(status.is_listening)
        self._resume.setVisible(status.pause not in (None, PauseKind.HOLD))
        is_counting_down = state is ProtectionState.DEAF and status.left_s is not None
        shown = state, is_counting_down, can_learn
        if shown == self._shown:
            return
        had_offered_to_learn = isinstance(self._shown, tuple) and self._shown[-1]
        self._shown = shown
        is_guarding = status.is_protecting or status.hides_screens
        self.setIcon(app_icon(getattr(theme.LIGHT, state_tone(state)), struck=not is_guarding))
        if is_counting_down and status.is_muted:
            text = tr("AVA locks in {seconds} s. Click to pause until you unmute.").format(seconds=status.left_s)
            self.say(tr("Muted for a call?"), text, self._guard.pause_for_call)
        elif is_counting_down or state in (ProtectionState.SUSPECT, ProtectionState.FAULT):
            self.say(said.headline, said.detail)
        elif can_learn and not had_offered_to_learn:
            self.say(tr("Was that you?"), tr("AVA can learn the speech that it doubted."))
