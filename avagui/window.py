"""The main window: the way in, the tabs, and the screens that take their place for a while."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QShortcut
from PySide6.QtWidgets import QApplication, QButtonGroup, QStackedWidget, QSystemTrayIcon, QWidget

from ava_engine.errors import PasswordNeeded
from ava_engine.runtime import demo
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.values import Progress
from avagui.bridge import Job, collect_garbage_on_this_thread
from avagui.guard import Guard
from avagui.sessions.page import SessionsPage
from avagui.shell import Shell
from avagui.stage.window import Stage
from avagui.tray import Tray
from avagui.views.live import LivePage
from avagui.views.passphrase import PassphrasePage
from avagui.views.profiles import ProfilesPage
from avagui.views.settings import SettingsPage
from avagui.views.unlock import Unlock
from avagui.views.welcome import Welcome
from avagui.widgets.dialogs import Busy
from avagui.widgets.kit import button, label, tell
from avagui.widgets.layout import MARGIN, column, holding, row
from avagui.wizard.wizard import Wizard
from avagui.words import state_name, state_tone, tr

_Screen = TypeVar("_Screen", bound=QWidget)
_NOTICE_MS = 8000
_demos: set["MainWindow"] = set()


class MainWindow(QWidget):
    closed = Signal()

    def __init__(self, workspace: Workspace, *, is_demo: bool = False) -> None:
        super().__init__()
        collect_garbage_on_this_thread()
        self.setWindowTitle(
            tr("AVA demo, with synthetic voices") if is_demo else tr("AVA – Active Voice Authentication")
        )
        self.resize(QApplication.primaryScreen().availableSize().boundedTo(QSize(1120, 720)))
        self.setMinimumSize(580, 540)
        self.shell = Shell(self, workspace, tr("The demo's PIN is {pin}.").format(pin=demo.PIN) if is_demo else "")
        self.guard, self._is_demo, self._may_close = Guard(self.shell), is_demo, False
        self.guard.watch.set_displayed(False)
        self.tray: Tray | None = None
        if not is_demo and QSystemTrayIcon.isSystemTrayAvailable():
            pause = partial(self.guard.pause, 60)
            self.tray = Tray(
                self, self.guard, {tr("Open AVA"): self.present, tr("Pause for an hour"): pause, tr("Quit"): self.quit}
            )
        self._makers: dict[str, Callable[[], QWidget]] = {
            tr("Live"): self._first_page,
            tr("Passphrase"): lambda: PassphrasePage(self.shell, self.guard),
            tr("Profiles"): lambda: ProfilesPage(self.shell, self.guard, self.enroll),
            tr("Sessions"): lambda: SessionsPage(self.shell, self.guard),
            tr("Settings"): lambda: SettingsPage(self.shell, self.guard),
        }
        self.pages: dict[str, QWidget] = {}
        self._tabs, self._stack, self._screens = QButtonGroup(self), QStackedWidget(), QStackedWidget()
        for number, name in enumerate(self._makers):
            (tab := button(name, partial(self.show_page, name), "tab")).setCheckable(True)
            tab.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self._tabs.addButton(tab, number)
            QShortcut(f"Ctrl+{number + 1}", self, tab.click)
        self._chip, self.notice = label(role="chip", wraps=False), label(role="notice")
        self._screens.addWidget(
            holding(column(row(*self._tabs.buttons(), None, self._chip, spacing=2), self._stack, grow=self._stack))
        )
        self.setLayout(layout := column(self._screens, self.notice, grow=self._screens))
        layout.setContentsMargins(MARGIN, 12, MARGIN, MARGIN)
        self.notice.hide()
        self._notice_timer = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        self._notice_timer.timeout.connect(self.notice.hide)
        self.shell.notice.connect(self._notify)
        self.shell.changed.connect(self._follow_profiles)
        self.guard.changed.connect(self._show_state)
        QShortcut("Ctrl+Q", self, self.quit)
        self._show_state()
        if workspace.exists:
            self._open_store()
        else:
            self.show_page(tr("Live"))

    def _open_store(self) -> None:
        screen = self.cover(Unlock(self.shell.workspace))

        def begin() -> None:
            self.uncover()
            self.guard.restore()

        def opened() -> None:
            self.shell.refresh(begin)

        def failed(error: Exception) -> None:
            screen.ask(error)
            if isinstance(error, PasswordNeeded) or self.shell.settings.protecting:
                self.show()

        screen.opened.connect(opened)
        Job(screen, lambda _: self.shell.workspace.open(), lambda _: opened(), failed)

    def _first_page(self) -> QWidget:
        if self.shell.profiles:
            return LivePage(self.shell, self.guard, self.take_the_stage, is_demo=self._is_demo)
        return Welcome(self.shell, self.enroll, open_demo, self.take_the_stage)

    def _follow_profiles(self) -> None:
        first = self.pages.get(tr("Live"))
        if first and isinstance(first, LivePage) != bool(self.shell.profiles):
            self.pages.pop(tr("Live")).deleteLater()
            if self._stack.currentWidget() is first:
                self.show_page(tr("Live"))

    def show_page(self, name: str) -> QWidget:
        """Pages are built when first shown, which keeps the start quick."""
        if name not in self.pages:
            self.pages[name] = self._makers[name]()
            self._stack.addWidget(self.pages[name])
        self._stack.setCurrentWidget(self.pages[name])
        self.pages[name].setFocus()
        self._tabs.button(list(self._makers).index(name)).setChecked(True)
        return self.pages[name]

    def cover(self, screen: _Screen) -> _Screen:
        self._screens.setCurrentIndex(self._screens.addWidget(screen))
        return screen

    def uncover(self) -> None:
        if screen := self._screens.widget(1):
            self._screens.removeWidget(screen)
            screen.deleteLater()
        self.show_page(tr("Live"))

    def _notify(self, text: str) -> None:
        self.notice.setText(text)
        self.notice.show()
        self._notice_timer.start()

    def _show_state(self) -> None:
        state = self.guard.state if self.guard.is_on or self._is_demo else "off"
        text = tr("Protecting") if state in ("listening", "owner") else state_name(state)
        tell(self._chip, f"● {text}", "good" if state in ("listening", "owner") else state_tone(state))

    def enroll(self) -> None:
        def begin(access: Access) -> None:
            def go_on(protect: bool) -> None:
                self.uncover()
                self.guard.release()
                if protect:
                    self.guard.start(access)

            def finished(protect: bool) -> None:
                self.shell.refresh(partial(go_on, protect))

            self.guard.hold(access)
            self.cover(Wizard(self.shell, access)).finished.connect(finished)

        self.shell.with_access(tr("Enroll a voice"), begin)

    def take_the_stage(self) -> None:
        def begin(access: Access) -> None:
            self.guard.hold(access)
            Stage(self.shell).closed.connect(self.guard.release)

        if self.guard.is_on:
            self.shell.with_access(tr("Pause protection to present"), begin)
        else:
            begin(Access(self.shell.workspace))

    def present(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def quit(self) -> None:
        if self.guard.curtain and not self._is_demo:
            return
        if self.guard.is_on and self.shell.workspace.is_open:
            self.shell.with_access(tr("Quit and stop protecting"), lambda _: self.leave())
        else:
            self.leave()

    def leave(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        application = QApplication.instance()
        is_logging_out = isinstance(application, QApplication) and application.isSavingSession()
        is_guarding = self.guard.curtain or (self.guard.is_on and self.shell.workspace.is_open)
        if self._may_close or is_logging_out or not is_guarding:
            self.guard.shut_down()
            for page in self.pages.values():
                page.close()
            self.closed.emit()
            return
        event.ignore()
        if self.tray:
            self.hide()
        else:
            self.quit()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self.guard.watch.set_displayed(event.type() == QEvent.Type.Show)
        elif event.type() == QEvent.Type.WindowActivate and self.shell.workspace.is_open:
            self.shell.refresh()  # The command line may have changed something.
        return super().event(event)


def open_demo() -> MainWindow:
    """A window of its own on a throwaway home."""
    cleanup = ExitStack()
    window = MainWindow(cleanup.enter_context(demo.throwaway_workspace()), is_demo=True)
    _demos.add(window)
    window.closed.connect(cleanup.close)
    window.closed.connect(lambda: _demos.discard(window))
    window.show()

    def prepare(progress: Progress) -> None:
        demo.enroll_sample_voice(window.shell.workspace, progress)
        window.shell.workspace.access().set_pin(demo.PIN)

    Busy(
        window,
        tr("Enrolling a synthetic voice"),
        prepare,
        lambda _: window.shell.refresh(lambda: window.guard.play(demo.handover())),
    )
    return window
