"""The stage's first screen: whether the microphone and the room will do."""

from PySide6.QtWidgets import QWidget

from ava_engine.enrollment.review import sound_problem
from ava_engine.values import Floats
from avagui.widgets.audio_input import AudioInput
from avagui.widgets.kit import label, tell
from avagui.widgets.layout import column
from avagui.widgets.ring import VoiceRing
from avagui.words import tr


class SoundCheck(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._ring = VoiceRing(largest=380)
        self.audio_input = AudioInput(self._ring)
        self.audio_input.recorded.connect(self._judge)
        self.advice = label(role="prompt", centred=True)
        headline = label(tr("Sound check"), "huge", centred=True)
        self.setLayout(column(None, headline, self.advice, self.audio_input, None, spacing=28))

    def start(self, microphone: str) -> None:
        self._ring.show_progress([0])
        tell(self.advice, tr("Say a sentence from where the volunteer will stand."))
        self.audio_input.listen(microphone)

    def _judge(self, samples: Floats) -> None:
        problem = sound_problem(samples)
        self._ring.show_progress([0 if problem else 1])
        if problem:
            tell(self.advice, tr(problem), "bad")
        else:
            tell(self.advice, tr("The microphone and the room are fine. Press E to enroll a volunteer."), "good")
