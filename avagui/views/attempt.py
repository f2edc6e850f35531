"""One attempt at a phrase or a challenge, with its two verdicts."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from ava_engine.enrollment.recorder import TakeRecorder
from ava_engine.runtime.passphrases import VOICE_LLR, Examiner, Verdict, read_aloud
from ava_engine.runtime.records import Phrase
from ava_engine.values import Floats
from avagui.bridge import Job
from avagui.guard import Guard
from avagui.shell import Shell
from avagui.views.check_in import ANSWER_S
from avagui.widgets.alignment import AlignmentView
from avagui.widgets.audio_input import AudioInput, Player
from avagui.widgets.kit import button, check, label, tell
from avagui.widgets.layout import column, row
from avagui.words import spaced_digits, tr


class AttemptPanel(QWidget):
    judged = Signal(object)

    def __init__(self, shell: Shell, guard: Guard) -> None:
        super().__init__()
        self._shell, self._guard, self._player = shell, guard, Player(self, shell.fail)
        self._phrase: Phrase | None = None
        self._turn = 0
        self.prompt, self.audio_input, self._view = label(role="title", centred=True), AudioInput(), AlignmentView()
        self.words, self.voice = label(role="heading", centred=True), label(role="heading", centred=True)
        self._scores = label(role="muted", centred=True), label(role="muted", centred=True)
        self._speak, self.aloud = button(tr("Speak"), self._begin, "primary"), check(tr("Read aloud"))
        self.setFocusProxy(self._speak)
        self.audio_input.recorded.connect(self._recorded)
        verdicts = row(
            *(
                column(verdict, score, None, spacing=0)
                for verdict, score in zip((self.words, self.voice), self._scores, strict=True)
            )
        )
        self.setLayout(
            column(
                self.prompt,
                row(self._speak, self.aloud, self.audio_input, grow=self.audio_input),
                verdicts,
                self._view,
                grow=self._view,
                spacing=8,
            )
        )

    def choose(self, phrase: Phrase | None, title: str) -> None:
        """No phrase means a random challenge."""
        self._phrase, self._turn = phrase, self._turn + 1
        self.audio_input.stop()
        self._player.stop()
        self.prompt.setText(title)
        # A synthetic voice from the speakers is not the owner's, and would lock the device.
        self.aloud.setHidden(phrase is not None or self._guard.is_on)
        self._speak.setEnabled(self._shell.owner is not None)
        self._show(None)

    def _begin(self) -> None:
        if not (owner := self._shell.owner):
            return
        self.choose(self._phrase, self.prompt.text())
        turn, phrase = self._turn, self._phrase
        Job(
            self,
            lambda _: Examiner(self._shell.workspace, owner, phrase),
            lambda made: self._ready(made) if turn == self._turn else None,
            self._shell.fail,
        )

    def _ready(self, examiner: Examiner) -> None:
        self._examiner, challenge = examiner, examiner.challenge

        def listen() -> None:
            if self.isVisible():
                recorder = TakeRecorder(least_s=ANSWER_S, pause_s=0.4) if challenge else TakeRecorder()
                self.audio_input.listen(self._shell.settings.microphone, recorder)

        if challenge:
            self.prompt.setText(spaced_digits(challenge.digits))
        if challenge and self.aloud.isChecked() and not self._guard.is_on:
            self._player.play(
                lambda: read_aloud(challenge), listen
            )  # Capture starts after it, so AVA cannot answer itself.
        else:
            listen()

    def _recorded(self, samples: Floats) -> None:
        self.audio_input.stop()
        turn = self._turn
        Job(
            self,
            lambda _: self._examiner.examine(samples),
            lambda found: self._show(found) if turn == self._turn else None,
            self._shell.fail,
        )

    def _show(self, verdict: Verdict | None) -> None:
        self._view.show_verdict(verdict)
        if verdict is None:
            for target, text in zip(
                (self.words, self.voice, *self._scores), (tr("Words"), tr("Voice"), "–", "–"), strict=True
            ):
                tell(target, text, "muted")
            return

        def figures(target: QLabel, score: float | None, threshold: float, reason: str = "") -> None:
            text = (
                ""
                if score is None
                else tr("{score:.2f}, needs {threshold:.2f}").format(score=score, threshold=threshold)
            )
            target.setText("\n".join(filter(None, (text, reason and tr(reason)))))

        words = verdict.words
        tell(self.words, *((tr("✓ Right words"), "good") if words.is_match else (tr("✗ Wrong words"), "bad")))
        tell(self.voice, *((tr("✓ Right voice"), "good") if verdict.right_voice else (tr("✗ Wrong voice"), "bad")))
        figures(self._scores[0], words.score, words.threshold, words.reason)
        figures(
            self._scores[1],
            verdict.voice_llr,
            VOICE_LLR,
            tr("Too little speech to tell.") if verdict.voice_llr is None else "",
        )
        self.judged.emit(verdict)
