"""Starts Qt, keeps to a single instance for each home, and shows the main window."""

import ctypes
import hashlib
import logging
import os
import sys
import time
from types import TracebackType

from PySide6.QtCore import QEvent, QLockFile
from PySide6.QtNetwork import QLocalServer, QLocalSocket
from PySide6.QtWidgets import QApplication, QMessageBox

from ava_engine.devices.logout import mac_is_logging_out
from ava_engine.errors import AvaError
from ava_engine.runtime.workspace import Workspace
from avagui import theme
from avagui.dock import on_dock_click
from avagui.icon import app_icon
from avagui.window import MainWindow, open_demo
from avagui.words import tr

_LOGOUT_TAKES_S = 120
"""From the session manager's warning to its order to quit, while other programs ask about unsaved work."""


def _log_fault(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    logging.getLogger(__name__).error("Uncaught", exc_info=(kind, error, trace))
    if sys.stderr:  # A windowed build has none.
        sys.__excepthook__(kind, error, trace)


class Application(QApplication):
    """A request to quit, such as the Dock's, needs the PIN as the window's own does. A logout is never held up."""

    def __init__(self) -> None:
        self.main_window: MainWindow | None = None
        self._logout_ends_s = 0.0
        super().__init__(sys.argv[:1])
        self.commitDataRequest.connect(self.note_logout)

    def note_logout(self) -> None:
        self._logout_ends_s = time.monotonic() + _LOGOUT_TAKES_S

    def _is_logging_out(self) -> bool:
        if sys.platform == "darwin":
            return mac_is_logging_out(ctypes.CDLL("/usr/lib/libobjc.A.dylib"))
        return time.monotonic() < self._logout_ends_s

    def event(self, event: QEvent) -> bool:
        window = self.main_window
        if event.type() != QEvent.Type.Quit or window is None:
            return super().event(event)
        if window.may_quit or self._is_logging_out():
            window.leave()
            return super().event(event)
        event.ignore()
        window.quit()
        return True

    def run_window(self, window: MainWindow) -> int:
        self.main_window = window
        if sys.platform == "darwin":
            on_dock_click(self, window.present)
        window.closed.connect(lambda: self.exit(0))
        self.aboutToQuit.connect(window.guard.shut_down)  # Windows ends a session with no Quit event.
        return self.exec()


def run(*, demo: bool, in_tray: bool) -> int:
    application = Application()
    application.setApplicationName("AVA")
    application.setDesktopFileName("ava")
    application.setWindowIcon(app_icon())
    sys.excepthook = _log_fault
    if demo:
        theme.apply("system")
        return application.run_window(open_demo())
    workspace = Workspace(password=os.environ.get("AVA_PASSWORD") or None)
    try:
        workspace.start_log()
        theme.apply(workspace.settings.theme)
    except AvaError as error:
        QMessageBox.critical(None, "AVA", tr(str(error)))
        return error.exit_status
    address = "ava-" + hashlib.sha256(bytes(workspace.home.folder.resolve())).hexdigest()[:16]
    instance = QLockFile(str(workspace.home.folder / "app.lock"))
    instance.setStaleLockTime(0)
    if not instance.tryLock(0) and instance.error() == QLockFile.LockError.LockFailedError:
        (socket := QLocalSocket()).connectToServer(address)  # The running instance shows its window.
        socket.waitForConnected(1000)
        return 0
    application.setQuitOnLastWindowClosed(False)
    window, server = MainWindow(workspace), QLocalServer()
    QLocalServer.removeServer(address)
    server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
    server.newConnection.connect(lambda: server.nextPendingConnection().deleteLater())
    server.newConnection.connect(window.present)
    server.listen(address)
    if not (in_tray and window.tray):
        window.show()
    return application.run_window(window)
