"""A session being recorded: the cue, the last ten seconds, and a key for each speaker."""

from collections import Counter
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QGridLayout, QWidget

from ava_engine.pipeline import Decision, Event
from ava_engine.runtime.live import Ended
from ava_engine.runtime.sessions.recording import Recording, cues
from ava_engine.values import RATE_HZ, State
from avagui.bridge import SessionPoller
from avagui.widgets.kit import button, label, tell
from avagui.widgets.layout import card, column, holding, row
from avagui.widgets.timeline import Timeline
from avagui.words import clock, tr


class Recorder(QWidget):
    finished = Signal(str)
    """Why it stopped by itself, or nothing."""

    def __init__(self, recording: Recording) -> None:
        super().__init__()
        self.recording = recording
        self._cues = cues(recording.session)
        self._cue_at = -1
        self._state = State.LISTENING
        self._onsets: Counter[State] = Counter()
        self._status = label(role="heading", wraps=False)
        self._fault = label()
        self.cue = label(role="prompt", centred=True)
        self._timeline = Timeline()
        self._keys = {}
        grid = QGridLayout()
        for place, name in enumerate([*recording.session.participants, ""]):
            key = str(place + 1) if name else "0"
            self._keys[name] = button(f"{key}  {name or tr('Nobody')}", partial(self.mark, name), "speaker")
            self._keys[name].setCheckable(True)
            grid.addWidget(self._keys[name], *divmod(place, 4))
            QShortcut(key, self, partial(self.mark, name))
        QShortcut("Ctrl+Z", self, self.undo)
        QShortcut("N", self, self.next_cue)
        script = holding(row(self.cue, button(tr("Next (N)"), self.next_cue), grow=self.cue))
        top = row(
            self._status,
            self._fault,
            button(tr("Undo"), self.undo),
            button(tr("Stop"), recording.stop, "primary"),
            grow=self._fault,
        )
        charts = card(self._timeline)
        self.setLayout(column(top, script, charts, grid, grow=charts))
        script.setHidden(not self._cues)
        self.cue.setText(tr("Press Next for the first line."))
        self._show_speaker()
        SessionPoller(self, self._deliver).start(recording)

    def _show_speaker(self) -> None:
        for name, key in self._keys.items():
            key.setChecked(name == self.recording.speaker)

    def mark(self, name: str) -> None:
        if name != self.recording.speaker:
            self.recording.mark(name)
        self._show_speaker()

    def undo(self) -> None:
        self.recording.undo()
        self._show_speaker()

    def next_cue(self) -> None:
        """It marks the cue's speaker too."""
        self._cue_at += 1
        if self._cue_at >= len(self._cues):
            self.cue.setText(tr("That is the end of the script."))
            return
        cue = self._cues[self._cue_at]
        self.cue.setText(f"{cue.speaker}: {cue.prompt.text or tr('say your pass-phrase.')}")
        self.mark(cue.speaker)

    def _show_decision(self, decision: Decision) -> None:
        status = decision.status
        self._onsets[status.state] += status.state is not self._state
        self._state = status.state
        if status.state is State.DEAF and status.deaf_s:
            tell(self._fault, tr(status.reason), "bad")
        elif status.state is State.COVERED:
            text = tr("The screens would be covered, and lock in {seconds:.0f} s.")
            tell(self._fault, text.format(seconds=status.cover_left_s), "warning")
        else:
            text = tr("Locking is off. Would-be covers: {covers} · locks: {locks}")
            counts = text.format(covers=self._onsets[State.COVERED], locks=self._onsets[State.LOCKED])
            tell(self._fault, counts, "muted")

    def _deliver(self, events: list[Event | Ended]) -> None:
        self._timeline.follow(events)
        for event in events:
            if isinstance(event, Ended):
                self.finished.emit(event.error)
            elif isinstance(event, Decision):
                self._show_decision(event)
        tell(self._status, f"● {clock(self.recording.position / RATE_HZ)}", "bad")
