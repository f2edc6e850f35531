"""Presenter mode: full screen, readable from the back of a hall, and with nothing written to the store."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtGui import QCloseEvent, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from ava_engine.assets import prompts
from ava_engine.devices.sources import Microphone
from ava_engine.enrollment.recorder import TakeRecorder
from ava_engine.enrollment.review import sound_problem
from ava_engine.enrollment.train import train_voice
from ava_engine.pipeline import Decision, Pipeline
from ava_engine.runtime import demo
from ava_engine.runtime.live import Ended, LiveSession, explain
from ava_engine.runtime.models.catalog import current_models
from ava_engine.scoring.models import Models
from ava_engine.scoring.voice import Voice
from ava_engine.values import RATE_HZ, Floats, State
from avagui.bridge import Job, SessionPoller
from avagui.shell import Shell
from avagui.widgets.audio_input import AudioInput
from avagui.widgets.kit import bar, button, label, tell
from avagui.widgets.layout import Beside, card, column, holding, narrow, row
from avagui.widgets.meters import Dial
from avagui.widgets.timeline import Timeline
from avagui.words import state_name, state_tone, tr

VOLUNTEER_S = 18
_PIECE_S = 3


class Stage(QWidget):
    """A volunteer's voice is only ever in this window's memory. A lock here is a picture of one, never the system's."""

    closed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window, Qt.WindowType.Window)
        self.setWindowTitle(tr("AVA on stage"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._shell, self._poller, self._turn = shell, SessionPoller(self, self._deliver), 0
        self._voice: Voice | None = None
        self._takes: list[Floats] | None = None
        self._uses_samples = self.is_frozen = False
        self._takeover_s = 0.0
        self.headline, self.advice, self.audio_input = (
            label(role="huge", centred=True),
            label(role="prompt", centred=True),
            AudioInput(),
        )
        self._progress, self._dial, self._timeline = bar(tr("Progress")), Dial(), Timeline()
        self.state, self.delay, self._note = (
            label(role="stage", centred=True),
            label(role="huge", centred=True),
            label(role="muted", centred=True),
        )
        self.audio_input.recorded.connect(self._recorded)
        self._screens, both = QStackedWidget(), Beside(card(self._dial), card(self._timeline), (2, 3))
        self._screens.addWidget(
            holding(
                column(None, narrow(self.headline, self.advice, self._progress, self.audio_input, widest=1100), None)
            )
        )
        self._screens.addWidget(holding(column(self.state, both, grow=both)))
        tell(locked := label(role="stage", centred=True), tr("Locked"), "bad")
        self._screens.addWidget(card(None, locked, self.delay, None))
        keys = {
            "E": (tr("Enroll"), self.enroll),
            "R": (tr("Reset"), self.reset),
            "F": (tr("Freeze"), self.freeze),
            "S": (tr("Picture"), self.save_picture),
            "V": (tr("Samples"), self.use_samples),
            "Esc": (tr("Leave"), self.close),
        }
        for key, (_, action) in keys.items():
            QShortcut(key, self, action)
        buttons = row(
            None, *(button(f"{key} {text}", action, "tab") for key, (text, action) in keys.items()), None, spacing=0
        )
        self.setLayout(layout := column(self._screens, self._note, buttons, grow=self._screens, spacing=4))
        layout.setContentsMargins(16, 16, 16, 8)
        self.showFullScreen()
        self.reset()

    def _prepare(self, headline: str, advice: str) -> None:
        self._poller.stop()
        self._turn, self._takes = self._turn + 1, None
        self._screens.setCurrentIndex(0)
        self._progress.hide()
        tell(self.headline, headline)
        tell(self.advice, advice)

    def reset(self) -> None:
        self.is_frozen = False
        if self._voice is None:
            self._prepare(tr("Sound check"), tr("Say a sentence from where the volunteer will stand."))
            self.audio_input.listen(self._shell.settings.microphone)
            return
        name = demo.OWNER_NAME if self._uses_samples else tr("Volunteer")
        pipeline = Pipeline(
            self._models, {name: self._voice}, replace(self._shell.settings.policy(), silence_limit_s=None)
        )

        self._timeline.clear()
        self._dial.rest()
        tell(self.state, state_name("listening"), state_tone("listening"))
        self._note.setText(
            tr("Synthetic sample voices")
            if self._uses_samples
            else tr("The volunteer's voice is erased when you leave.")
        )
        self._screens.setCurrentIndex(1)
        self._takeover_s = 0.0
        self._poller.start(
            LiveSession(
                demo.handover() if self._uses_samples else Microphone(self._shell.settings.microphone), pipeline
            )
        )

    def enroll(self) -> None:
        self._voice, self._uses_samples = None, False
        self._prepare(tr("Volunteer, read this aloud"), " ".join(prompts("rainbow")[:3]))
        self._note.setText(tr("By reading you agree that AVA learns your voice for this talk. It is never saved."))
        self._takes = []
        self._progress.setValue(0)
        self._progress.show()
        self.audio_input.listen(self._shell.settings.microphone, TakeRecorder(longest_s=_PIECE_S))

    def use_samples(self) -> None:
        self._voice, self._uses_samples = None, True
        self._train(None)

    def _recorded(self, samples: Floats) -> None:
        if self._takes is None:
            problem = sound_problem(samples)
            tell(
                self.advice,
                *(
                    (tr(problem), "bad")
                    if problem
                    else (tr("✓ The microphone and the room are fine. Press E to enroll a volunteer."), "good")
                ),
            )
            return
        self._takes.append(samples)
        seconds = sum(map(len, self._takes)) / RATE_HZ
        self._progress.setValue(round(1000 * min(1, seconds / VOLUNTEER_S)))
        if seconds >= VOLUNTEER_S:
            self._train(np.concatenate(self._takes))

    def _train(self, samples: Floats | None) -> None:
        self.audio_input.stop()
        self._prepare(tr("Learning the voice…"), "")
        turn = self._turn

        def work(_: object) -> tuple[Models, Voice]:
            models = current_models(self._shell.workspace)
            voice = train_voice(models, [demo.sample_voice(demo.OWNER, "enroll") if samples is None else samples])
            return models, replace(voice, checked_in=True)  # Enrolled a moment ago, in this room.

        def done(trained: tuple[Models, Voice]) -> None:
            if turn == self._turn:
                self._models, self._voice = trained
                self.reset()

        Job(self, work, done, lambda error: tell(self.advice, tr(explain(error)), "bad"))

    def freeze(self) -> None:
        if self.is_frozen:
            self.reset()
        elif self._voice:
            self.is_frozen = True
            self._poller.stop()
            self._screens.setCurrentIndex(1)
            self._note.setText(tr("Frozen. F goes on."))

    def save_picture(self) -> None:
        folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation))
        path = (folder if folder.is_dir() else Path.home()) / time.strftime("AVA %Y-%m-%d %H.%M.%S.png")
        self._note.setText(
            (tr("Saved {path}") if self.grab().save(str(path)) else tr("Could not save {path}")).format(path=path)
        )

    def _deliver(self, events: list[object]) -> None:
        self._timeline.follow(events)
        for event in events:
            if isinstance(event, Ended) and event.error:
                self._note.setText(tr(event.error))
            elif isinstance(event, Decision):
                self._dial.follow(event)
                tell(self.state, state_name(event.status.state), state_tone(event.status.state))
                if (event.llr is None and event.status.suspicion < 0.1) or not event.status.suspicion:
                    self._takeover_s = event.time_s - 0.5  # The middle of the last window with nothing against it.
                if event.status.state is State.LOCKED:
                    self._locked(event)
                    return

    def _locked(self, decision: Decision) -> None:
        self._poller.stop()
        seconds = decision.time_s - (demo.TAKEOVER_S if self._uses_samples else self._takeover_s)
        text = (
            tr("{seconds:.1f} s after the takeover")
            if self._uses_samples
            else tr("about {seconds:.1f} s after the takeover")
        )
        self.delay.setText(tr(decision.status.reason) if decision.llr is None else text.format(seconds=seconds))
        self._screens.setCurrentIndex(2)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._poller.stop()
        self._voice = self._takes = None
        self.closed.emit()
