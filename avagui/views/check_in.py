"""Just after the PIN or the OS login: the owner reads fresh digits, and the profile is adapted to today."""

from collections.abc import Callable

from PySide6.QtCore import QTimer

from ava_engine.enrollment.recorder import TakeRecorder
from ava_engine.errors import Refused
from ava_engine.runtime.live import explain
from ava_engine.runtime.passphrases import Examiner
from ava_engine.runtime.people import enrolling
from ava_engine.runtime.records import Profile
from ava_engine.runtime.workspace import Access
from ava_engine.values import Floats
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.widgets.audio_input import AudioInput
from avagui.widgets.dialogs import Sheet
from avagui.widgets.kit import button, label, tell
from avagui.words import spaced_digits, tr

_OPEN_MS = 60_000
"""The proof of who is there goes stale."""
_TRIES = 3
ANSWER_S = 2.5


class CheckIn(Sheet):
    def __init__(self, shell: Shell, access: Access, profile: Profile, stop: Callable[[], object]) -> None:
        """`stop` is the way out for someone whose broken microphone would lock the device again and again."""
        super().__init__(shell.window, tr("Check in"))
        self._shell, self._access, self._profile, self._tries = shell, access, profile, 0
        self.digits, self.feedback, self.audio_input = (
            label("…", "huge", centred=True, wraps=False),
            label(centred=True),
            AudioInput(),
        )
        self.audio_input.recorded.connect(self._answered)
        advice = tr(
            "{name}, read these digits aloud, one by one. AVA makes far fewer mistakes once it has heard you today."
        )
        (give_up := button(tr("Stop protecting"), self.reject)).clicked.connect(lambda: stop())
        shell.window.show()
        self.present(
            label(advice.format(name=profile.name), "muted"),
            self.digits,
            self.audio_input,
            self.feedback,
            actions=[give_up],
            dismiss=tr("Skip"),
        )
        QTimer.singleShot(_OPEN_MS, self, self.reject)
        self._draw()

    def _draw(self) -> None:
        Job(self, lambda _: Examiner(self._access.workspace, self._profile, None), self._ask, self._show_failure)

    def _ask(self, examiner: Examiner) -> None:
        assert examiner.challenge
        self._examiner = examiner
        self.digits.setText(spaced_digits(examiner.challenge.digits))
        self.audio_input.listen(self._shell.settings.microphone, TakeRecorder(least_s=ANSWER_S, pause_s=0.4))

    def _answered(self, samples: Floats) -> None:
        microphone = self.audio_input.microphone
        self.audio_input.stop()

        def check(_: object) -> None:
            if not (words := self._examiner.examine(samples).words).is_match:
                raise Refused(words.reason)
            enrolling.check_in(self._access, self._profile, samples, microphone)

        Job(self, check, lambda _: self.accept(), self._refused)

    def _show_failure(self, error: Exception) -> None:
        tell(self.feedback, tr(explain(error)), "bad")

    def _refused(self, error: Exception) -> None:
        self._show_failure(error)
        self._tries += 1
        if self._tries < _TRIES:
            self._draw()
        else:
            self._shell.notice.emit(tr("The check-in did not pass. Protection is on without it."))
            self.reject()
