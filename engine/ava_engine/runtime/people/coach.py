"""Judges each enrollment take against the ones before it."""

import numpy as np

from ava_engine.enrollment.review import is_another_voice, sound_problem
from ava_engine.enrollment.script import Prompt
from ava_engine.enrollment.takes import Take
from ava_engine.enrollment.train import windows_of
from ava_engine.errors import Refused
from ava_engine.passphrase.utterance import utterance
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.passphrases import matcher_for, method_for
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import STEP_S, Floats

_KNOWN_AFTER_WINDOWS = 25
_WINDOWS_A_TAKE = 60


class Coach:
    """Keeps the accepted takes by their place in the script. Use it from one thread at a time."""

    def __init__(self, workspace: Workspace, takes: dict[int, Take] | None = None) -> None:
        self._workspace, self._models = workspace, current_models(workspace)
        self.takes: dict[int, Take] = {}
        self._speech_s: dict[int, float] = {}
        self._projected: dict[int, Floats] = {}
        for place, take in (takes or {}).items():
            self._hear(place, take, is_checked=False)

    @property
    def speech_s(self) -> float:
        return sum(list(self._speech_s.values()))

    def _hear(self, place: int, take: Take, *, is_checked: bool) -> None:
        windows = windows_of(self._models, [take.samples])
        if len(windows):
            sample = windows.thin(_WINDOWS_A_TAKE if is_checked else _KNOWN_AFTER_WINDOWS)
            projected = self._models.backend.space.project(self._models.network.embed(sample))
            earlier = [rows for other, rows in self._projected.items() if other != place]
            is_known = is_checked and sum(map(len, earlier)) >= _KNOWN_AFTER_WINDOWS
            if is_known and is_another_voice(self._models, np.concatenate(earlier), projected, sample):
                raise Refused("That sounded like a different voice. Only the person enrolling should speak.")
            self._projected[place] = projected
        self.takes[place], self._speech_s[place] = take, len(windows) * STEP_S

    def accept(self, place: int, prompt: Prompt, samples: Floats, microphone: str = "") -> Take:
        """Raises `Refused`, in plain words, if the take should be made again."""
        if not (said := utterance(samples)).seconds:
            raise Refused("No speech was heard. Please try again.")
        if problem := sound_problem(samples):
            raise Refused(problem)
        if said.seconds < 0.6 * prompt.least_s:
            raise Refused("That was too short. Please say all of it.")
        others = [take for other, take in sorted(self.takes.items()) if take.kind == "phrase" and other < place]
        if prompt.kind == "phrase" and others:
            references = [utterance(take.samples) for take in (others[0], others[-1])]
            if not matcher_for(method_for(self._workspace), references).match(said).is_match:
                raise Refused("That was not the same pass-phrase. Say the same words, or go back to choose others.")
        self._hear(place, take := Take.of(samples, prompt.kind, prompt.text, microphone), is_checked=True)
        return take
