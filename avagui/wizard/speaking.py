"""The takes: each is judged at once, and the next prompt follows by itself."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from ava_engine.enrollment.recorder import Level
from ava_engine.runtime.live import explain
from ava_engine.runtime.people.guided import GuidedEnrollment
from ava_engine.values import Floats
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.widgets.audio_input import AudioInput, Player
from avagui.widgets.kit import button, label, tell
from avagui.widgets.layout import card
from avagui.widgets.prompter import Prompter
from avagui.widgets.ring import VoiceRing
from avagui.wizard.step import Step
from avagui.wizard.wording import wording_of
from avagui.words import tr

_USUAL_SPEECH_S = {"free": 10.0, "phrase": 2.5, "lively": 5.0}
"""For the progress of a take that has no words to follow."""
_ALMOST = 0.97
"""A take is whole only once it is accepted."""


class SpeakingStep(Step):
    finished = Signal()
    backed_out = Signal()
    moved = Signal()

    def __init__(self, shell: Shell, enrollment: GuidedEnrollment) -> None:
        super().__init__()
        self._shell = shell
        self._enrollment = enrollment
        self._player = Player(self, shell.fail)
        self._is_judging = False
        self._share_said = 0.0
        self.script = enrollment.script
        self.place = self._open_place()
        self.prompter = Prompter()
        self.feedback = label(role="heading", centred=True)
        self.feedback.setMinimumHeight(46)
        self._count = label(role="muted", centred=True)
        self._ring = VoiceRing(largest=150)
        self.audio_input = AudioInput(self._ring)
        self.audio_input.recorded.connect(self._recorded)
        self.audio_input.heard.connect(self._follow)
        self._back = button(tr("Back"), self._go_back)
        self._forward = button(tr("Next"), lambda: self._go(self.place + 1))
        self._hear = button(tr("Hear it"), self._play)
        self._redo = button(tr("Redo"), lambda: self._go(self.place, again=True))
        self._restart = button(tr("Start this step again"), self._start_step_again)
        self._finish = button(tr("Finish early"), self.finished.emit, "quiet")
        stand = card(self._count, self.prompter, self.audio_input, self.feedback, grow=self.prompter)
        self.arrange(
            stand, left=[self._back, self._forward, self._hear, self._redo, self._restart], right=[self._finish]
        )

    @property
    def kind(self) -> str:
        return self.script[self.place].kind

    def shares_of(self, kind: str) -> list[float]:
        """How far each take of one kind has come."""
        takes = self._enrollment.takes
        return [
            self._share_said if place == self.place else float(place in takes)
            for place in self._enrollment.places_of(kind)
        ]

    def _open_place(self) -> int:
        place = self._enrollment.next_place
        return len(self.script) - 1 if place is None else place

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._go(self.place)

    def _go(self, place: int, *, again: bool = False) -> None:
        self.place = place
        is_review = place in self._enrollment.takes and not again
        self._player.stop()
        self._show_prompt()
        self._show_buttons(is_review=is_review)
        self._show_progress(float(is_review), is_ticked=is_review)
        tell(self.feedback, tr("Recorded") if is_review else "", "good")
        if is_review:
            self.audio_input.stop()
            return
        if not self.audio_input.is_listening:
            self.audio_input.listen(self._shell.settings.microphone)
        self.audio_input.recorder.expect(self.script[place])

    def _show_prompt(self) -> None:
        wording = wording_of(self.kind)
        places = self._enrollment.places_of(self.kind)
        number = places.index(self.place)
        self.title.setText(wording.title)
        self.purpose.setText(wording.purpose)
        self._count.setText(tr("{number} of {count}").format(number=number + 1, count=len(places)))
        self.prompter.show_prompt(self.script[self.place], instead=wording.request(number))

    def _show_buttons(self, *, is_review: bool) -> None:
        is_complete = self._enrollment.next_place is None
        self.setFocus()  # Or the focus would hop on from a button that is hidden.
        self._forward.setVisible(self.place in self._enrollment.takes and self.place + 1 < len(self.script))
        self._hear.setVisible(is_review)
        self._redo.setVisible(is_review)
        self._restart.hide()
        self._finish.setText(tr("Finish") if is_complete else tr("Finish early"))
        self._finish.setShortcut("Ctrl+Return")  # Setting the text clears it.
        self._finish.setVisible(self._enrollment.can_finish)

    def _show_progress(self, share_said: float, *, is_ticked: bool = False) -> None:
        self._share_said = share_said
        self._ring.show_progress(self.shares_of(self.kind), is_ticked=is_ticked)
        self.moved.emit()

    def _follow(self, level: Level) -> None:
        """Only speech moves the progress."""
        if self._is_judging:
            return
        self.prompter.follow(level)
        has_words = bool(self.script[self.place].text)
        share = self.prompter.share_read if has_words else level.speech_s / _USUAL_SPEECH_S[self.kind]
        if min(share, _ALMOST) != self._share_said:
            self._show_progress(min(share, _ALMOST))

    def _go_back(self) -> None:
        if self.place:
            self._go(self.place - 1)
        else:
            self.backed_out.emit()

    def _play(self) -> None:
        take = self._enrollment.takes[self.place]
        self._player.play(lambda: take.samples)

    def _start_step_again(self) -> None:
        kind = self.kind
        self._set_judging(True)
        Job(self, lambda _: self._enrollment.start_part_again(kind), self._go_on, self._refused)

    def _set_judging(self, is_judging: bool) -> None:
        self._is_judging = is_judging
        for control in (self._back, self._forward, self._restart, self._finish):
            control.blockSignals(is_judging)  # For a moment only, in which greying them would flicker.

    def _recorded(self, samples: Floats) -> None:
        if self._is_judging:
            return
        self._set_judging(True)
        self.prompter.mark_all()
        tell(self.feedback, "")
        place = self.place
        microphone = self.audio_input.microphone
        Job(self, lambda _: self._enrollment.record(place, samples, microphone), self._accepted, self._refused)

    def _accepted(self, _: object) -> None:
        self.prompter.learn_pace()
        self._go_on()

    def _go_on(self, _: object = None) -> None:
        self._set_judging(False)
        if self._enrollment.next_place is None:
            self.finished.emit()
        elif self.isVisible():
            self._go(self._open_place())

    def _refused(self, error: Exception) -> None:
        """The fault may lie in an earlier take, which this one was held against."""
        self._set_judging(False)
        self.prompter.mark(0)
        self._show_progress(0)
        self._restart.setVisible(self.place != self._enrollment.places_of(self.kind)[0])
        tell(self.feedback, tr(explain(error)), "bad")
