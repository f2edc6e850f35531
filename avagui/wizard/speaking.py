"""The takes: each is judged at once, and the next prompt follows by itself."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ava_engine.enrollment.recorder import LONGEST_TAKE_S, TakeRecorder
from ava_engine.enrollment.script import Prompt, enrollment_script
from ava_engine.runtime.live import explain
from ava_engine.runtime.people.coach import Coach
from ava_engine.runtime.records import Draft
from ava_engine.values import Floats
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.widgets.audio_input import AudioInput, Player
from avagui.widgets.kit import bar, button, label, tell
from avagui.widgets.layout import card, column, row
from avagui.words import tr

ENOUGH_S = 30
_USUAL_SPEECH_S = {"reading": 8.0, "free": 8.0, "phrase": 2.0, "digits": 1.2}


class SpeakingStep(QWidget):
    finished = Signal()

    def __init__(self, shell: Shell, draft: Draft, coach: Coach) -> None:
        super().__init__()
        self._shell, self.coach, self._player = shell, coach, Player(self, shell.fail)
        self.script = enrollment_script(draft.seed, free_speech=draft.free_speech)
        self.place, self._is_judging = self._next_open(), False
        self.section, self.prompt = label(role="heading"), label(role="prompt", centred=True)
        self.feedback, self._total, self._progress, self.audio_input = (
            label(centred=True),
            label(role="muted", wraps=False),
            bar(tr("Progress")),
            AudioInput(),
        )
        self.audio_input.recorded.connect(self._recorded)
        self.audio_input.heard.connect(self._show_progress)
        self._back, self._forward = (
            button(tr("Back"), lambda: self._go(self.place - 1)),
            button(tr("Next"), lambda: self._go(self.place + 1)),
        )
        self._hear, self._redo = button(tr("Hear it"), self._play), button(tr("Redo"), self._record_again)
        self._finish = button(tr("Finish early"), self.finished.emit)
        middle = card(self.section, None, self.prompt, None, self.feedback, self.audio_input)
        controls = row(self._back, self._forward, self._hear, self._redo, None, self._finish, spacing=8)
        self.setLayout(column(row(self._progress, self._total, grow=self._progress), middle, controls, grow=middle))

    def _next_open(self) -> int:
        return next((place for place in range(len(self.script)) if place not in self.coach.takes), len(self.script) - 1)

    def showEvent(self, event: QShowEvent) -> None:
        self._go(self.place)

    def _words_for(self, prompt: Prompt) -> tuple[str, str]:
        same = [place for place, other in enumerate(self.script) if other.kind == prompt.kind]
        count = tr("{number} of {count}").format(number=same.index(self.place) + 1, count=len(same))
        first_phrase = tr("Think of a pass-phrase of four to eight words, in any language, and say it.")
        section, text = {
            "reading": (tr("Read this aloud"), prompt.text),
            "free": (
                tr("Talk freely"),
                tr("Talk for ten seconds about anything: your day, a meal, a place that you like."),
            ),
            "phrase": (
                tr("Your pass-phrase"),
                first_phrase if self.place == same[0] else tr("Say your pass-phrase again."),
            ),
            "digits": (tr("Say these two digits, one by one"), prompt.text),
        }[prompt.kind]
        return f"{section} · {count}", text

    def _go(self, place: int, *, again: bool = False) -> None:
        self.place, prompt, is_taken = place, self.script[place], place in self.coach.takes
        self._player.stop()
        section, text = self._words_for(prompt)
        self.section.setText(section)
        self.prompt.setText(text)
        self.prompt.setProperty("role", "stage" if prompt.kind == "digits" else "prompt")
        self.prompt.style().polish(self.prompt)
        self._back.setEnabled(place > 0)
        self._forward.setEnabled(is_taken and place + 1 < len(self.script))
        self._hear.setEnabled(is_taken)
        self._redo.setEnabled(is_taken and not again)
        self._finish.setText(tr("Finish") if len(self.coach.takes) == len(self.script) else tr("Finish early"))
        self._finish.setShortcut("Ctrl+Return")  # Setting the text clears it.
        self._finish.setEnabled(self.coach.speech_s >= ENOUGH_S or len(self.coach.takes) == len(self.script))
        self._show_progress(0)
        tell(self.feedback, tr("✓ Recorded") if is_taken and not again else "", "good")
        if is_taken and not again:
            self.audio_input.stop()
            return
        if not self.audio_input.is_listening:
            self.audio_input.listen(self._shell.settings.microphone, TakeRecorder())
        recorder = self.audio_input.recorder
        recorder.least_s, recorder.pause_s = prompt.least_s, 0.4 if prompt.kind in ("reading", "free") else 0.1
        recorder.longest_s = 12 if prompt.kind == "free" else LONGEST_TAKE_S

    def _show_progress(self, speech_now_s: float) -> None:
        """Only speech moves it."""
        usual = [_USUAL_SPEECH_S[prompt.kind] for prompt in self.script]
        done = sum(usual[place] for place in list(self.coach.takes) if place != self.place or not speech_now_s)
        self._progress.setValue(round(1000 * (done + min(speech_now_s, usual[self.place])) / sum(usual)))
        self._total.setText(tr("{seconds:.0f} s of speech").format(seconds=self.coach.speech_s + speech_now_s))

    def _record_again(self) -> None:
        self._go(self.place, again=True)

    def _play(self) -> None:
        self._go(self.place)
        take = self.coach.takes[self.place]
        self._player.play(lambda: take.samples)

    def _recorded(self, samples: Floats) -> None:
        if self._is_judging:
            return
        self._is_judging, place, microphone = True, self.place, self.audio_input.microphone

        def judge(_: object) -> None:
            self._shell.workspace.drafts.save_take(
                place, self.coach.accept(place, self.script[place], samples, microphone)
            )

        Job(self, judge, self._accepted, self._refused)

    def _accepted(self, _: object) -> None:
        self._is_judging = False
        if len(self.coach.takes) == len(self.script):
            self.finished.emit()
        elif self.isVisible():
            self._go(self._next_open())
            tell(self.feedback, tr("✓ Got it"), "good")

    def _refused(self, error: Exception) -> None:
        self._is_judging = False
        tell(self.feedback, tr(explain(error)), "bad")
