"""The screen that the audience watches. A cover or a lock changes its banner, and hides nothing."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from ava_engine.devices.sources import Source
from ava_engine.pipeline import Heard
from ava_engine.policy import Status
from ava_engine.runtime.live import Ended, LiveSession
from ava_engine.runtime.stage.cast import Cast
from ava_engine.runtime.stage.show import Moment, Show
from ava_engine.runtime.stage.story import Story
from ava_engine.values import State
from avagui.bridge import SessionPoller
from avagui.stage.banner import Banner
from avagui.stage.chart import Chart
from avagui.stage.legend import Legend
from avagui.stage.progress import LockProgress
from avagui.widgets.layout import Beside, card, column
from avagui.widgets.meters import Dial
from avagui.words import tr


class LiveScreen(QWidget):
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.banner = Banner()
        self.progress = LockProgress()
        self.dial = Dial()
        self.chart = Chart()
        self.story = Story()
        self._legend = Legend()
        self._poller = SessionPoller(self, self._deliver)
        both = Beside(card(self.dial), card(self.chart), (2, 7))
        self.setLayout(column(self.banner, self.progress, both, self._legend, grow=both))

    @property
    def is_running(self) -> bool:
        return self._poller.session is not None

    def start(self, cast: Cast, show: Show, source: Source, story: Story) -> None:
        self.story = story
        self.banner.begin(meter_only=show.meter_only)
        self.progress.has_cover = show.has_cover
        self.progress.follow(Status())
        self.progress.setHidden(show.meter_only)
        self.dial.rest()
        self.chart.clear()
        self._legend.show_people(cast.people)
        self._poller.start(LiveSession(source, show))

    def stop(self) -> None:
        self._poller.stop()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.stop()

    def _deliver(self, events: list[Heard | Moment | Ended]) -> None:
        for event in events:
            if isinstance(event, Heard):
                self.chart.hear(event)
            elif isinstance(event, Moment):
                self._follow(event)
                if event.decision.status.state is State.LOCKED:
                    self.stop()
                    return
            elif isinstance(event, Ended) and event.error:
                self.failed.emit(tr(event.error))

    def _follow(self, moment: Moment) -> None:
        self.story.follow(moment.decision)
        self.banner.follow(moment, self.story)
        self.progress.follow(moment.decision.status)
        self.dial.follow(moment.decision)
        self.chart.follow(moment, self.story.marks)
