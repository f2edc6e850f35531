"""Chooses a microphone by name."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ava_engine.devices.audio_process import better_microphone, microphones
from avagui.bridge import Job
from avagui.widgets.kit import button, choice, label, offer, tell
from avagui.widgets.layout import column, row
from avagui.words import tr


class MicrophoneChoice(QWidget):
    def __init__(self, current: Callable[[], str], chosen: Callable[[str], object]) -> None:
        super().__init__()
        self._current = current
        self._names: list[str] = []
        self._advised_on: str | None = None
        self._box = choice(tr("Microphone"), {}, chosen)
        self.advice = label()
        self.advice.hide()
        self.setLayout(column(row(self._box, button(tr("Refresh"), self._search), grow=self._box), self.advice))

    def show_current(self, names: list[str] | None = None) -> None:
        if names is not None:
            self._names = names
        current = self._current()
        options = {"": tr("The system's default"), **{name: name for name in self._names}}
        options.setdefault(current, tr("{name} (not connected)").format(name=current))
        offer(self._box, options, current)
        if names is not None or self._advised_on not in (None, current):
            self._advised_on = current
            advise = partial(self._advise, current)
            Job(self, lambda _: better_microphone(current), advise, lambda _: advise(""))

    def _advise(self, asked_about: str, built_in: str) -> None:
        if asked_about != self._advised_on:
            return
        text = tr(
            "A Bluetooth headset stays at call quality for as long as AVA listens to it. Choose “{name}” instead, "
            "here or in the system's sound settings."
        )
        tell(self.advice, text.format(name=built_in), "warning")
        self.advice.setVisible(bool(built_in))

    def _search(self) -> None:
        Job(self, lambda _: microphones(), self.show_current, lambda _: self.show_current([]))

    def showEvent(self, event: QShowEvent) -> None:
        self.show_current()
        self._search()
