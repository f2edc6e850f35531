"""Voices for the stage. A volunteer's is never stored."""

from dataclasses import replace

import numpy as np

from ava_engine.assets import prompts
from ava_engine.enrollment.review import is_another_voice, sound_problem
from ava_engine.enrollment.script import Prompt
from ava_engine.enrollment.train import train_voice, windows_of
from ava_engine.errors import OtherVoice, Refused
from ava_engine.runtime import demo
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.people.voices import voices_of
from ava_engine.runtime.stage.cast import Cast
from ava_engine.runtime.workspace import Workspace
from ava_engine.scoring.models import Models
from ava_engine.scoring.voice import Voice
from ava_engine.store.profiles import Profile
from ava_engine.values import RATE_HZ, Floats, Progress, no_progress, part_of

LONGEST_READING_S = 40
_LINES = 3
_PARTS = 4
_WINDOWS_A_PART = 25
_SAMPLE_S = 20
_SAMPLE_NAMES = {demo.OWNER: demo.OWNER_NAME, demo.INTRUDER: "Synthetic voice B"}


def volunteer_prompt() -> Prompt:
    """About 20 seconds of reading."""
    return Prompt("reading", " ".join(prompts("rainbow")[:_LINES]))


def has_another_voice(models: Models, samples: Floats) -> bool:
    """Whether any part of the take is clearly not the voice of the other parts."""
    windows = windows_of(models, [samples]).thin(_PARTS * _WINDOWS_A_PART)
    if len(windows) < _PARTS * _PARTS:
        return False
    projected = models.backend.space.project(models.network.embed(windows))
    part_of_window = np.arange(len(windows)) * _PARTS // len(windows)
    for part in range(_PARTS):
        inside = part_of_window == part
        if is_another_voice(models, projected[~inside], projected[inside], windows.pick(inside)):
            return True
    return False


def volunteer_voice(
    workspace: Workspace, samples: Floats, progress: Progress = no_progress, *, insist: bool = False
) -> Voice:
    """Raises `OtherVoice` for a take with two people in it, unless the presenter insists."""
    models = current_models(workspace)
    if not insist:
        if problem := sound_problem(samples):
            raise Refused(problem)
        if has_another_voice(models, samples):
            raise OtherVoice("Someone else may have spoken during the reading.")
    return replace(train_voice(models, [samples], progress), checked_in=True)  # Enrolled a moment ago, in this room.


def stored_voice(workspace: Workspace, profile: Profile) -> Voice:
    return voices_of(workspace, current_models(workspace), [profile])[profile.name]


def sample_cast(workspace: Workspace, progress: Progress = no_progress) -> Cast:
    """The two synthetic voices of `demo.handover`."""
    cast = Cast()
    for number, (speaker, name) in enumerate(_SAMPLE_NAMES.items()):
        reading = demo.sample_voice(speaker, "enroll")[: _SAMPLE_S * RATE_HZ]
        share = part_of(progress, number / len(_SAMPLE_NAMES), (number + 1) / len(_SAMPLE_NAMES))
        cast.add(name, volunteer_voice(workspace, reading, share, insist=True))
    return cast
