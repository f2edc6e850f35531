"""Listens for takes and shows the level; and plays sound back."""

import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from ava_engine.devices.audio_process import play
from ava_engine.devices.sources import Microphone
from ava_engine.enrollment.recorder import Level, Recorded, TakeRecorder
from ava_engine.runtime.live import Ended, LiveSession
from ava_engine.values import Floats
from avagui.bridge import Job, SessionPoller
from avagui.widgets.kit import label, tell
from avagui.widgets.layout import column
from avagui.widgets.meters import LevelBar
from avagui.widgets.ring import VoiceRing
from avagui.words import tr

_BLANK_BLOCKS = 130


class AudioInput(QWidget):
    """The microphone is open only between `listen` and `stop`, and never while this is out of sight."""

    recorded = Signal(object)
    heard = Signal(object)
    """The `Level` of each block."""

    def __init__(self, meter: LevelBar | VoiceRing | None = None) -> None:
        super().__init__()
        self.recorder = TakeRecorder()
        self.is_hearing = False
        self._microphone = Microphone()
        self._blank_blocks = 0
        self._level = meter or LevelBar()
        self._status = label(role="muted", centred=True)
        self._poller = SessionPoller(self, self._deliver)
        self.setLayout(column(self._level, self._status, grow=meter, spacing=6))

    @property
    def microphone(self) -> str:
        return self._microphone.name

    @property
    def is_listening(self) -> bool:
        return self._poller.session is not None

    def listen(self, microphone: str, recorder: TakeRecorder | None = None) -> None:
        self.recorder = recorder or TakeRecorder()
        self._microphone = Microphone(microphone)
        self.is_hearing = False
        tell(self._status, tr("Opening the microphone…"))
        self._poller.start(LiveSession(self._microphone, self.recorder))

    def stop(self) -> None:
        self._poller.stop()
        self.is_hearing = False
        self._level.show_level(0, False)
        tell(self._status, "")

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.stop()

    def _deliver(self, events: list[Level | Recorded | Ended]) -> None:
        for event in events:
            if isinstance(event, Ended):
                tell(self._status, tr(event.error), "bad")
            elif not self.is_listening:
                continue
            elif isinstance(event, Recorded):
                self.recorded.emit(event.samples)
            elif isinstance(event, Level):
                self._show(event)

    def _show(self, level: Level) -> None:
        self.is_hearing = not level.fault
        self._blank_blocks = 0 if level.peak else self._blank_blocks + 1
        self._level.show_level(level.peak, level.is_speaking)
        if level.fault:
            tell(self._status, tr(level.fault), "bad")
        elif self._blank_blocks > _BLANK_BLOCKS:
            tell(
                self._status,
                tr("No signal. If you are speaking, the microphone is muted or AVA may not use it."),
                "warning",
            )
        else:
            tell(self._status, tr("Hearing you") if level.is_speaking else tr("Listening"))
        self.heard.emit(level)


class Player(QObject):
    def __init__(self, parent: QObject, failed: Callable[[Exception], object]) -> None:
        super().__init__(parent)
        self._failed = failed
        self._stops = [threading.Event()]
        stops = self._stops
        self.destroyed.connect(lambda: stops[0].set())

    def play(self, read: Callable[[], Floats], then: Callable[[], object] = lambda: None) -> None:
        """`then` follows when the sound has ended or failed, but not if it was stopped."""
        self.stop()
        self._stops[0] = stop = threading.Event()

        def failed(error: Exception) -> None:
            self._failed(error)
            then()

        Job(
            self,
            lambda _: play(read(), stop),
            lambda _: stop.is_set() or then(),
            failed,
        )

    def stop(self) -> None:
        self._stops[0].set()
