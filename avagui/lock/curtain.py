"""The curtain: a window over every screen, for a cover or a lock. It is weaker than the system's own lock."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from ava_engine.runtime.protection.status import ProtectionState, ProtectionStatus, SystemLockState
from avagui.lock.keypad import AfterUnlock, Keypad
from avagui.lock.screen import LockScreen
from avagui.shell import Shell
from avagui.words import tr

_KEEP_UP_MS = 400


class CurtainWindow(LockScreen):
    def __init__(self, keypad: QWidget | None = None) -> None:
        super().__init__(keypad)
        self.setWindowFlags(Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint)
        self.is_lifted = False

    def fill(self, screen: QScreen) -> None:
        if not self.isFullScreen() or self.isMinimized() or self.screen() is not screen:
            self.setScreen(screen)
            self.setGeometry(screen.geometry())
            self.showFullScreen()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.is_lifted)


class Curtain(QObject):
    def __init__(self, shell: Shell, after_unlock: Callable[[AfterUnlock, bool], None]) -> None:
        """`after_unlock` is told what was chosen with the PIN, and whether a mute had caused the lock."""
        super().__init__()
        self._shell = shell
        self._after_unlock = after_unlock
        self._status = ProtectionStatus()
        self._holds_keyboard = False
        self.keypad = Keypad(shell)
        self.windows = [CurtainWindow(self.keypad)]
        self._timer = QTimer(self, interval=_KEEP_UP_MS)
        self._timer.timeout.connect(self._keep_up)
        self._timer.start()

    def show_status(self, status: ProtectionStatus) -> None:
        self._status = status
        self._keep_up()

    def _keep_up(self) -> None:
        """Again and again, because screens come and go and other windows rise."""
        status, owner = self._status, self._shell.owner
        is_locked = status.state is ProtectionState.LOCKED
        screens = QGuiApplication.screens()
        self.windows += [CurtainWindow() for _ in screens[len(self.windows) :]]
        self.keypad.show_status(status)
        for window, screen in zip(self.windows, screens, strict=False):
            window.setWindowTitle(tr("AVA has locked this device") if is_locked else tr("AVA has covered this device"))
            window.show_status(status, owner.name if owner else "")
            window.fill(screen)
            if not self._shell.is_opening:  # The keyring may be asking for its own password.
                window.raise_()
        for spare in self.windows[len(screens) :]:
            spare.hide()
        # The system's locker could not take a keyboard that is already held.
        is_systems_turn = status.system_lock in (SystemLockState.ASKING, SystemLockState.CONFIRMED)
        self._hold_keyboard(not (is_systems_turn or self._shell.is_opening))

    def _hold_keyboard(self, holds: bool) -> None:
        first = self.windows[0]
        if holds:
            first.activateWindow()
        if holds or self._holds_keyboard:
            first.windowHandle().setKeyboardGrabEnabled(holds)
        self._holds_keyboard = holds

    def lift(self) -> None:
        self._timer.stop()
        self._hold_keyboard(False)
        for window in self.windows:
            window.is_lifted = True
            window.close()
            window.deleteLater()
        choice, was_muted = self.keypad.take_choice(), self._status.is_muted
        QTimer.singleShot(0, self._shell, lambda: self._after_unlock(choice, was_muted))
