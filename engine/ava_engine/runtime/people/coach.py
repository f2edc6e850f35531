"""Judges each enrollment take against the ones before it."""

import numpy as np

from ava_engine.enrollment.review import is_another_voice, sound_problem
from ava_engine.enrollment.script import Prompt
from ava_engine.enrollment.takes import Take
from ava_engine.enrollment.train import windows_of
from ava_engine.errors import Refused
from ava_engine.frontend.windows import Windows
from ava_engine.passphrase.utterance import utterance
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.passphrases import check_digit_take, check_phrase_take
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import STEP_S, Floats

_KNOWN_AFTER_WINDOWS = 25
_WINDOWS_A_TAKE = 60
_LEAST_SHARE_SAID = 0.6


class Coach:
    """Keeps the accepted takes by their place in the script. Use it from one thread at a time."""

    def __init__(self, workspace: Workspace, takes: dict[int, Take] | None = None) -> None:
        self._workspace = workspace
        self._models = current_models(workspace)
        self.takes: dict[int, Take] = {}
        self._speech_s: dict[int, float] = {}
        self._projected: dict[int, Floats] = {}
        for place, take in (takes or {}).items():
            self._hear(place, take, is_checked=False)

    @property
    def speech_s(self) -> float:
        return sum(list(self._speech_s.values()))

    def forget(self, place: int) -> None:
        self.takes.pop(place, None)
        self._speech_s.pop(place, None)
        self._projected.pop(place, None)

    def accept(self, place: int, prompt: Prompt, samples: Floats, microphone: str = "") -> Take:
        """Raises `Refused`, in plain words, if the take should be made again."""
        said = utterance(samples)
        if not said.seconds:
            raise Refused("No speech was heard. Please try again.")
        if problem := sound_problem(samples):
            raise Refused(problem)
        if said.seconds < _LEAST_SHARE_SAID * prompt.least_s:
            raise Refused("That was too short. Please say all of it.")
        earlier = [take for other, take in sorted(self.takes.items()) if take.kind == prompt.kind and other < place]
        if prompt.kind == "phrase":
            check_phrase_take(self._workspace, samples, earlier)
        elif prompt.kind == "digits":
            check_digit_take(prompt.text, samples, earlier)
        take = Take.of(samples, prompt.kind, prompt.text, microphone)
        self._hear(place, take, is_checked=True)
        return take

    def _hear(self, place: int, take: Take, *, is_checked: bool) -> None:
        windows = windows_of(self._models, [take.samples])
        # A lively voice can be as far from the same person's calm one as a stranger's is.
        if len(windows) and take.kind != "lively":
            sample = windows.thin(_WINDOWS_A_TAKE if is_checked else _KNOWN_AFTER_WINDOWS)
            projected = self._models.embed(sample)
            if is_checked:
                self._check_voice(place, projected, sample)
            self._projected[place] = projected
        self.takes[place] = take
        self._speech_s[place] = len(windows) * STEP_S

    def _check_voice(self, place: int, projected: Floats, windows: Windows) -> None:
        earlier = [rows for other, rows in self._projected.items() if other != place]
        is_known = sum(map(len, earlier)) >= _KNOWN_AFTER_WINDOWS
        if is_known and is_another_voice(self._models, np.concatenate(earlier), projected, windows):
            raise Refused("That sounded like a different voice. Only the person enrolling should speak.")
