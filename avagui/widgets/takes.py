"""A dialog that records one take for each of a few prompts."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from ava_engine.enrollment.recorder import TakeRecorder
from ava_engine.enrollment.review import sound_problem
from ava_engine.enrollment.script import Prompt
from ava_engine.values import Floats
from avagui.widgets.audio_input import AudioInput
from avagui.widgets.dialogs import Sheet
from avagui.widgets.kit import label, tell
from avagui.words import tr


class RecordTakes(Sheet):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        advice: str,
        prompts: Sequence[Prompt],
        microphone: str,
        then: Callable[[list[Floats], str], object],
    ) -> None:
        """`then` gets the takes and the name of the microphone that heard them."""
        super().__init__(parent, title)
        self._prompts, self._then, self._takes = prompts, then, list[Floats]()
        self.prompt, self._feedback, self.audio_input = (
            label(role="prompt", centred=True),
            label(centred=True),
            AudioInput(),
        )
        self.prompt.setMinimumHeight(110)
        self.audio_input.recorded.connect(self._recorded)
        self.present(label(advice, "muted"), self.prompt, self.audio_input, self._feedback)
        self.audio_input.listen(microphone, TakeRecorder())
        self._ask()

    def _ask(self) -> None:
        prompt = self._prompts[len(self._takes)]
        self.prompt.setText(prompt.text or tr("Speak now"))
        self.audio_input.recorder.least_s = prompt.least_s
        count = tr("{number} of {count}").format(number=len(self._takes) + 1, count=len(self._prompts))
        tell(self._feedback, count if len(self._prompts) > 1 else "", "muted")

    def _recorded(self, samples: Floats) -> None:
        if problem := sound_problem(samples):
            tell(self._feedback, tr(problem), "bad")
            return
        self._takes.append(samples)
        if len(self._takes) < len(self._prompts):
            self._ask()
        else:
            self.accept()
            self._then(self._takes, self.audio_input.microphone)
