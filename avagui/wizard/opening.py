"""The first two steps: consent, and the microphone check."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ava_engine.enrollment.review import sound_problem
from ava_engine.enrollment.takes import CONSENT_TEXT
from ava_engine.names import LONGEST_NAME
from ava_engine.runtime.workspace import Access
from ava_engine.values import Floats
from avagui.shell import Shell
from avagui.widgets.audio_input import AudioInput
from avagui.widgets.kit import button, check, field, label, tell
from avagui.widgets.layout import card, column, row
from avagui.widgets.microphones import MicrophoneChoice
from avagui.words import tr


class ConsentStep(QWidget):
    agreed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.consent = field(tr("Your name")), check(tr("I agree"), lambda _: self._refresh())
        self.name.setMaxLength(LONGEST_NAME)
        self.free_speech, self.message = check(tr("I would rather talk freely than read")), label()
        self._next = button(tr("Continue"), self.agreed.emit, "primary")
        self.name.textChanged.connect(self._refresh)
        self.name.returnPressed.connect(self._next.click)
        plan = tr(
            "You will read a short passage, say a pass-phrase of your own, and say some digits. "
            "It takes about five minutes."
        )
        parts = (
            label(plan, "muted"),
            self.name,
            card(label(tr(CONSENT_TEXT)), self.consent),
            self.free_speech,
            self.message,
        )
        self.setLayout(column(*parts, None, row(None, self._next)))
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.name.setFocus()

    def _refresh(self) -> None:
        self._next.setEnabled(bool(self.name.text().strip()) and self.consent.isChecked())


class MicrophoneStep(QWidget):
    passed = Signal()

    def __init__(self, shell: Shell, access: Access) -> None:
        super().__init__()
        self._shell, self._access = shell, access
        self.audio_input, self.message = AudioInput(), label(role="heading", centred=True)
        self.audio_input.recorded.connect(self._heard)
        self._next = button(tr("Continue"), self.passed.emit, "primary")
        self._next.setEnabled(False)
        prompt = label(tr("Sit as you usually do, and say a few words."), "prompt", centred=True)
        chooser = MicrophoneChoice(lambda: shell.settings.microphone, self._choose)
        middle = card(None, prompt, self.message, None, self.audio_input)
        self.setLayout(column(chooser, middle, row(None, self._next), grow=middle))

    def showEvent(self, event: QShowEvent) -> None:
        self._listen()

    def _listen(self) -> None:
        self.audio_input.listen(self._shell.settings.microphone)

    def _choose(self, name: str) -> None:
        self._next.setEnabled(False)
        tell(self.message, "")
        self._shell.run(
            lambda: self._access.change_settings(microphone=name), lambda _: self._shell.refresh(self._listen)
        )

    def _heard(self, samples: Floats) -> None:
        problem = sound_problem(samples)
        tell(self.message, *((tr(problem), "bad") if problem else (tr("✓ That sounds good."), "good")))
        self._next.setEnabled(not problem)
        self._next.setFocus()
