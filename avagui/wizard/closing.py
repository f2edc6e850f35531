"""The steps after the takes: the PIN, training, and a try-out on new speech."""

import secrets
from collections.abc import Callable

from PySide6.QtCore import Signal

from ava_engine.devices.sources import Microphone
from ava_engine.enrollment.script import harvard_sentences
from ava_engine.errors import Cancelled
from ava_engine.pipeline import Decision, Event, Pipeline
from ava_engine.runtime.live import Ended, LiveSession, explain
from ava_engine.runtime.people.guided import try_out_pipeline
from ava_engine.runtime.records import Profile
from ava_engine.runtime.workspace import Access
from ava_engine.values import Progress, State
from avagui.bridge import Job, SessionPoller
from avagui.shell import Shell
from avagui.widgets.kit import button, label, tell
from avagui.widgets.layout import card, column, narrow, scrolling
from avagui.widgets.meters import Dial
from avagui.widgets.pin import NewPin
from avagui.widgets.ring import VoiceRing
from avagui.wizard.step import Step
from avagui.words import tr

_SURE_PERCENT = 50
_DOUBTFUL_PERCENT = 20


class PinStep(Step):
    finished = Signal()

    def __init__(self, access: Access) -> None:
        super().__init__(tr("Choose a PIN"), tr("A voice can only lock this device. The PIN unlocks it."))
        new_pin = NewPin(access.set_pin)
        new_pin.finished.connect(self.finished)
        self.arrange(scrolling(column(None, narrow(card(new_pin), widest=460), None, None)))


class TrainingStep(Step):
    trained = Signal(object)
    abandoned = Signal()

    def __init__(self, work: Callable[[Progress], Profile]) -> None:
        super().__init__(
            tr("Learning your voice"), tr("This takes a few seconds, and all of it happens on this device.")
        )
        self._has_failed = False
        self._ring = VoiceRing(largest=220)
        self._stage = label(role="lead", centred=True)
        self._cancel = button(tr("Cancel"), self._leave)
        self.arrange(card(None, self._ring, self._stage, None), left=[self._cancel])
        self._show_progress("", 0)
        self._job = Job(self, work, self.trained.emit, self._failed, self._show_progress)

    def _show_progress(self, stage: str, fraction: float) -> None:
        self._ring.show_progress([fraction], figure=f"{fraction:.0%}")
        self._stage.setText(tr(stage) if stage else "")

    def _leave(self) -> None:
        if self._has_failed:
            self.abandoned.emit()
        else:
            self._job.cancel()

    def _failed(self, error: Exception) -> None:
        self._has_failed = True
        if isinstance(error, Cancelled):
            self.abandoned.emit()
            return
        self._ring.show_progress([0], figure="!")
        self.purpose.setText(tr("Your recordings are kept. Go back to redo any of them."))
        tell(self._stage, tr(explain(error)), "bad")
        self._cancel.setText(tr("Back"))


class TryOutStep(Step):
    finished = Signal()

    def __init__(self, shell: Shell, profile: Profile) -> None:
        super().__init__(tr("Try it out"), tr("Say something new, or let someone else speak. Nothing locks here."))
        self._shell = shell
        self.dial = Dial()
        self.dial.setMaximumHeight(340)
        self.verdict = label(role="title", centred=True)
        self.verdict.setMinimumHeight(36)
        sentences = [prompt.text for prompt in harvard_sentences(secrets.randbits(32), count=2)]
        suggestion = label("\n".join(sentences), "prompt", centred=True)
        onward = button(tr("Continue"), self.finished.emit, "primary")
        self.arrange(card(None, suggestion, None, self.dial, self.verdict, None, grow=self.dial), right=[onward])
        self.setFocusProxy(onward)
        self._poller = SessionPoller(self, self._deliver)
        Job(self, lambda _: try_out_pipeline(shell.workspace, profile), self._listen, shell.fail)

    def _listen(self, pipeline: Pipeline) -> None:
        self._poller.start(LiveSession(Microphone(self._shell.settings.microphone), pipeline))

    def _deliver(self, events: list[Event | Ended]) -> None:
        for event in events:
            if isinstance(event, Ended):
                tell(self.verdict, tr(event.error), "bad")
            elif isinstance(event, Decision):
                self.dial.follow(event)
                self._show_verdict(event)

    def _show_verdict(self, decision: Decision) -> None:
        """It goes by the dial, so that the two never disagree."""
        percent = self.dial.percent
        if decision.status.state is State.DEAF:
            tell(self.verdict, tr(decision.status.reason), "bad")
        elif percent is not None and percent >= _SURE_PERCENT:
            tell(self.verdict, tr("That is {name}.").format(name=decision.profile), "good")
        elif percent is not None and percent < _DOUBTFUL_PERCENT:
            tell(self.verdict, tr("That sounds like someone else."), "warning")
        else:
            tell(self.verdict, "")
