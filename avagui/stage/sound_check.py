"""The stage's first screen: whether the microphone and the room will do, and how the presenter sounds in it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ava_engine.enrollment.recorder import TakeRecorder
from ava_engine.enrollment.review import sound_problem
from ava_engine.errors import Refused
from ava_engine.runtime.stage.cast import Cast, Person
from ava_engine.runtime.stage.voices import stored_voice, voice_in_this_room
from ava_engine.scoring.voice import Voice
from ava_engine.values import Floats
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.widgets.audio_input import AudioInput
from avagui.widgets.kit import label, tell
from avagui.widgets.layout import column
from avagui.widgets.ring import VoiceRing
from avagui.words import isolated, tr

_SENTENCE_S = 3
_LONGEST_S = 8


class SoundCheck(QWidget):
    """It also puts this device's owner on stage, as the presenter."""

    failed = Signal(object)

    def __init__(self, shell: Shell, cast: Cast) -> None:
        super().__init__()
        self._shell = shell
        self._cast = cast
        self._unheard: Person | None = None
        self._ring = VoiceRing(largest=380)
        self.audio_input = AudioInput(self._ring)
        self.audio_input.recorded.connect(self._judge)
        self.advice = label(role="prompt", centred=True)
        headline = label(tr("Sound check"), "huge", centred=True)
        self.setLayout(column(None, headline, self.advice, self.audio_input, None, spacing=28))
        if owner := shell.owner:
            Job(
                self,
                lambda _: stored_voice(shell.workspace, owner),
                lambda voice: self._add_presenter(owner.name, voice),
                self.failed.emit,
            )

    def _add_presenter(self, name: str, voice: Voice) -> None:
        self._unheard = self._cast.add(name, voice, is_volunteer=False)
        self._ask()

    def start(self) -> None:
        self._ring.show_progress([0])
        self._ask()
        self.audio_input.listen(
            self._shell.settings.microphone, TakeRecorder(least_s=_SENTENCE_S, longest_s=_LONGEST_S)
        )

    def _ask(self) -> None:
        if self._unheard:
            request = tr("{name}, say a sentence or two from where you will stand.")
            tell(self.advice, request.format(name=isolated(self._unheard.name)))
        else:
            tell(self.advice, tr("Say a sentence from where the volunteer will stand."))

    def _judge(self, samples: Floats) -> None:
        if problem := sound_problem(samples):
            self._ring.show_progress([0])
            tell(self.advice, tr(problem), "bad")
        elif presenter := self._unheard:
            Job(
                self,
                lambda _: voice_in_this_room(self._shell.workspace, presenter, samples),
                lambda voice: self._heard(presenter, voice),
                self._not_heard,
            )
        else:
            self._approve(tr("The microphone and the room are fine."))

    def _heard(self, presenter: Person, voice: Voice) -> None:
        self._unheard = None
        presenter.voice = voice
        presenter.today = None
        self._approve(tr("The room is fine, and AVA knows your voice here."))

    def _not_heard(self, error: Exception) -> None:
        if isinstance(error, Refused):
            tell(self.advice, tr("The room is fine. Say a little more, so that AVA knows your voice here."), "warning")
        else:
            self.failed.emit(error)

    def _approve(self, verdict: str) -> None:
        self._ring.show_progress([1])
        tell(self.advice, verdict + "\n" + tr("Press E to enroll a volunteer."), "good")
