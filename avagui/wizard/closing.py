"""The last two steps: training, and a try-out on new speech."""

import secrets
from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ava_engine.devices.sources import Microphone
from ava_engine.enrollment.script import harvard_sentences
from ava_engine.errors import Cancelled
from ava_engine.pipeline import Decision
from ava_engine.runtime.live import Ended, LiveSession, explain
from ava_engine.runtime.protection.session import OwnerPipeline
from ava_engine.runtime.records import Profile
from ava_engine.values import Progress
from avagui.bridge import Job, SessionPoller
from avagui.shell import Shell
from avagui.widgets.kit import bar, button, label, tell
from avagui.widgets.layout import card, column, row
from avagui.widgets.meters import Dial
from avagui.words import tr


class TrainingStep(QWidget):
    trained = Signal(object)
    abandoned = Signal()

    def __init__(self, work: Callable[[Progress], Profile]) -> None:
        super().__init__()
        self._bar, self.stages, self._message, self._seen = (
            bar(tr("Progress")),
            label(role="heading"),
            label(),
            list[str](),
        )
        self._job: Job[Profile] | None = Job(self, work, self.trained.emit, self._failed, self._progress)
        self._cancel = button(tr("Cancel"), lambda: self._job.cancel() if self._job else self.abandoned.emit())
        middle = card(self._bar, label(), self.stages, self._message, None)
        self.setLayout(column(middle, row(None, self._cancel), grow=middle))

    def _progress(self, stage: str, fraction: float) -> None:
        self._bar.setValue(round(1000 * fraction))
        self._seen += [stage] * (stage not in self._seen)
        self.stages.setText("\n\n".join([*(f"✓  {tr(one)}" for one in self._seen[:-1]), f"…  {tr(stage)}"]))

    def _failed(self, error: Exception) -> None:
        self._job = None
        if isinstance(error, Cancelled):
            self.abandoned.emit()
        tell(self._message, tr(explain(error)), "bad")
        self._cancel.setText(tr("Back"))


class TryOutStep(QWidget):
    finished = Signal(bool)
    """Whether to start protecting."""

    def __init__(self, shell: Shell, profile: Profile) -> None:
        super().__init__()
        self.dial, self.verdict = Dial(), label(role="heading", centred=True)
        sentences = " ".join(prompt.text for prompt in harvard_sentences(secrets.randbits(32), 2))
        middle = card(
            label(tr("Say something new, such as:"), "muted", centred=True),
            label(sentences, "prompt", centred=True),
            self.dial,
            self.verdict,
            grow=self.dial,
        )
        done = button(tr("Done"), lambda: self.finished.emit(False))
        start = button(tr("Start protecting"), lambda: self.finished.emit(True), "primary")
        self.setLayout(column(middle, row(None, done, start), grow=middle))
        start.setHidden(shell.settings.protecting or any(one.id != profile.id for one in shell.profiles))
        self.setFocusProxy(done if start.isHidden() else start)
        source = Microphone(shell.settings.microphone)
        SessionPoller(self, self._deliver).start(LiveSession(source, OwnerPipeline(shell.workspace, profile, source)))

    def _deliver(self, events: list[object]) -> None:
        for event in events:
            if isinstance(event, Ended):
                tell(self.verdict, tr(event.error), "bad")
            elif isinstance(event, Decision):
                self.dial.follow(event)
                if event.speaker and (self.dial.percent or 0) >= 50:
                    tell(self.verdict, tr("✓ That is {name}.").format(name=event.speaker), "good")
                elif event.speaker and (self.dial.percent or 0) < 20:
                    tell(self.verdict, tr("That sounds like someone else."), "warning")
