"""The demo within the window: synthetic voices in a throwaway home, and only a picture of the lock."""

from contextlib import ExitStack, closing

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ava_engine.runtime import demo
from ava_engine.runtime.live import explain
from ava_engine.runtime.protection.controller import Controller
from ava_engine.runtime.protection.events import Listened, StatusChanged
from ava_engine.runtime.protection.status import ProtectionState
from ava_engine.runtime.records import Profile
from avagui.bridge import FRAME_MS, Job
from avagui.live.meter import LiveMeter
from avagui.lock.screen import LockScreen
from avagui.widgets.kit import bar, button, label, tell
from avagui.widgets.layout import Steps, card, column, narrow, row
from avagui.words import tr


class DemoScreen(QWidget):
    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        cleanup = ExitStack()
        self.destroyed.connect(lambda: cleanup.close())
        workspace = cleanup.enter_context(demo.throwaway_workspace())
        self._controller = cleanup.enter_context(closing(Controller(workspace)))
        self._controller.events.subscribe(StatusChanged, self._follow)
        self._controller.events.subscribe(Listened, lambda listened: self._meter.follow(listened.events))
        self._profile: Profile | None = None
        self._picture = LockScreen()
        self._meter = LiveMeter(self._picture)
        self._story = label(tr("Enrolling a synthetic voice…"), "muted")
        self._progress = bar(tr("Progress"))
        waiting = card(None, narrow(self._progress, widest=420), None)
        self._steps = Steps(waiting, self._meter)
        self._again = button(tr("Play again"), self._play, "primary")
        self._again.hide()
        heading = column(label(tr("A takeover, with synthetic voices"), "title"), self._story, spacing=2)
        top = row(heading, self._again, button(tr("Close"), self.finished.emit), grow=heading)
        self.setLayout(column(top, self._steps, grow=self._steps))
        timer = QTimer(self, interval=FRAME_MS)
        timer.timeout.connect(self._controller.tick)
        timer.start()
        Job(
            self,
            lambda progress: demo.enroll_sample_voice(workspace, progress),
            self._enrolled,
            lambda error: tell(self._story, tr(explain(error)), "bad"),
            lambda _, share: self._progress.setValue(round(1000 * share)),
        )

    def _enrolled(self, profile: Profile) -> None:
        self._profile = profile
        self._steps.go_to(self._meter)
        self._play()

    def _play(self) -> None:
        if self._profile:
            self._controller.rehearse(demo.handover(), self._profile)

    def _follow(self, changed: StatusChanged) -> None:
        status = changed.status
        owner = tr(demo.OWNER_NAME)
        self._meter.show_status(status, owner)
        self._picture.show_status(status, owner)
        self._again.setHidden(status.is_playing)
        stories = {
            ProtectionState.COVERED: tr("Every screen would now look like this. The owner's voice would lift it."),
            ProtectionState.LOCKED: tr("The owner did not speak up, so it would lock. This lock is only a picture."),
        }
        opening = tr("The owner speaks for {seconds} s. Then someone else takes over.").format(seconds=demo.TAKEOVER_S)
        self._story.setText(stories.get(status.state, opening))
