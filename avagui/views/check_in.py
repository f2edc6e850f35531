"""Just after the PIN or the system's login: the owner reads fresh digits, and the profile is adapted to today."""

from collections.abc import Callable

from PySide6.QtCore import QTimer

from ava_engine.errors import OtherVoice, Refused
from ava_engine.runtime.live import explain
from ava_engine.runtime.passphrases import Examiner
from ava_engine.runtime.people import enrolling
from ava_engine.runtime.protection.proofs import FRESH_S
from ava_engine.runtime.records import Profile
from ava_engine.runtime.workspace import Access
from ava_engine.values import Floats
from avagui.bridge import Job
from avagui.shell import Shell
from avagui.widgets.audio_input import AudioInput
from avagui.widgets.kit import button, label, tell
from avagui.widgets.sheet import Sheet
from avagui.words import spaced_digits, tr

_TRIES = 3


class CheckIn(Sheet):
    def __init__(self, shell: Shell, access: Access, profile: Profile, stop: Callable[[], object]) -> None:
        """`stop` is the way out for someone whose microphone is broken. It asks for the PIN."""
        super().__init__(shell.window, tr("Check in"))
        self._shell = shell
        self._access = access
        self._profile = profile
        self._tries = 0
        self._samples: Floats | None = None
        self.digits = label("…", "digits", centred=True, wraps=False)
        self.feedback = label(centred=True)
        self.audio_input = AudioInput()
        self.audio_input.recorded.connect(self._answered)
        self._insist = button(tr("It is me"), self._ask_to_insist, "primary")
        self._insist.hide()
        give_up = button(tr("Stop protecting"), lambda: self._give_up(stop))
        advice = tr(
            "{name}, read these digits aloud, one by one. AVA makes far fewer mistakes once it has heard you today."
        )
        shell.window.show()
        self.setMinimumWidth(560)
        self.present(
            label(advice.format(name=profile.name), "muted"),
            self.digits,
            self.audio_input,
            self.feedback,
            actions=[give_up, self._insist],
            dismiss=tr("Skip"),
        )
        QTimer.singleShot(1000 * FRESH_S, self, self.reject)  # The proof of who is there goes stale.
        self._draw()

    def _give_up(self, stop: Callable[[], object]) -> None:
        self.reject()
        stop()

    def _draw(self) -> None:
        Job(self, lambda _: Examiner(self._access.workspace, self._profile, None), self._ask, self._show_failure)

    def _ask(self, examiner: Examiner) -> None:
        assert examiner.challenge
        self._examiner = examiner
        self.digits.setText(spaced_digits(examiner.challenge.digits))
        self.audio_input.listen(self._shell.settings.microphone, examiner.recorder())

    def _answered(self, samples: Floats) -> None:
        self.audio_input.stop()
        self._insist.hide()
        self._samples = samples
        microphone = self.audio_input.microphone

        def check(_: object) -> None:
            words = self._examiner.examine(samples).words
            if not words.is_match:
                raise Refused(words.reason)
            enrolling.check_in(self._access, self._profile, samples, microphone)

        self._microphone = microphone
        Job(self, check, self._passed, self._refused)

    def _passed(self, _: object) -> None:
        self._shell.notice.emit(tr("Checked in for today."))
        self._shell.refresh(self.accept)

    def _ask_to_insist(self) -> None:
        samples, microphone = self._samples, self._microphone
        self.audio_input.stop()

        def insist(access: Access) -> None:
            assert samples is not None
            Job(
                self,
                lambda _: enrolling.check_in(access, self._profile, samples, microphone, insist=True),
                self._passed,
                self._show_failure,
            )

        self._shell.with_fresh_access(tr("Check in"), insist, self._access)

    def _show_failure(self, error: Exception) -> None:
        tell(self.feedback, tr(explain(error)), "bad")

    def _refused(self, error: Exception) -> None:
        self._show_failure(error)
        self._tries += 1
        can_insist = isinstance(error, OtherVoice)
        self._insist.setVisible(can_insist)
        if self._tries < _TRIES:
            self._draw()
        elif not can_insist:
            self._shell.notice.emit(tr("The check-in did not pass. Protection is on without it."))
            self.reject()
