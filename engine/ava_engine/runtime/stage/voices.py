"""Voices for the stage. A volunteer's is never stored."""

from dataclasses import replace

import numpy as np

from ava_engine.assets import prompts
from ava_engine.embedding.network import unit
from ava_engine.enrollment.review import sound_problem
from ava_engine.enrollment.script import Prompt
from ava_engine.enrollment.train import check_in, train_voice, windows_of
from ava_engine.errors import OtherVoice, Refused
from ava_engine.runtime import demo
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.people.voices import voices_of
from ava_engine.runtime.stage.cast import Cast, Person
from ava_engine.runtime.workspace import Workspace
from ava_engine.scoring.models import Models
from ava_engine.scoring.voice import EXPECTED_LLR_TODAY, Voice
from ava_engine.store.profiles import Profile
from ava_engine.values import RATE_HZ, Floats, Progress, no_progress, part_of

LONGEST_READING_S = 40
_LINES = 3
_LEAST_WINDOWS = 80
_NEAR_WINDOWS = 15
_STRETCH_WINDOWS = 8
"""These two count every second window, so five to a second."""
_ODD_SHARE = 0.55
_PRESENTERS_LLR = 3.0
"""The most that is expected of the presenter until they narrate: a sentence says little of how they will sound."""
_SAMPLE_S = 20
_SAMPLE_NAMES = {demo.OWNER: demo.OWNER_NAME, demo.INTRUDER: "Synthetic voice B"}


def volunteer_prompt() -> Prompt:
    """About 20 seconds of reading."""
    return Prompt("reading", " ".join(prompts("rainbow")[:_LINES]))


def has_another_voice(models: Models, samples: Floats) -> bool:
    """Whether some stretch is far less like the rest of the take than is usual within it.

    The take is its own yardstick, because two people at one microphone are alike by any fixed measure.
    """
    windows = windows_of(models, [samples])
    if len(windows) < _LEAST_WINDOWS:
        return False
    embeddings = models.embed(windows.thin(len(windows) // 2))
    places = np.arange(len(embeddings))
    is_elsewhere = np.abs(places[:, None] - places) > _NEAR_WINDOWS
    cosines = (unit(is_elsewhere @ embeddings) * embeddings).sum(axis=1)
    stretches = np.convolve(cosines, np.ones(_STRETCH_WINDOWS) / _STRETCH_WINDOWS, "valid")
    return bool(stretches.min() < _ODD_SHARE * np.median(stretches))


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
    voice = train_voice(models, [samples], progress)
    return replace(voice, checked_in=True, expected_llr=EXPECTED_LLR_TODAY)  # Enrolled a moment ago, in this room.


def _expecting_little(voice: Voice) -> Voice:
    return replace(voice, expected_llr=min(voice.expected_llr, _PRESENTERS_LLR))


def stored_voice(workspace: Workspace, profile: Profile) -> Voice:
    return _expecting_little(voices_of(workspace, current_models(workspace), [profile])[profile.name])


def voice_in_this_room(workspace: Workspace, presenter: Person, samples: Floats) -> Voice:
    """A check-in that is kept in memory only. Raises `Refused` for too little speech, or another's."""
    return _expecting_little(check_in(current_models(workspace), presenter.voice, samples, presenter.name))


def sample_cast(workspace: Workspace, progress: Progress = no_progress) -> Cast:
    """The two synthetic voices of `demo.handover`."""
    cast = Cast()
    for number, (speaker, name) in enumerate(_SAMPLE_NAMES.items()):
        reading = demo.sample_voice(speaker, "enroll")[: _SAMPLE_S * RATE_HZ]
        share = part_of(progress, number / len(_SAMPLE_NAMES), (number + 1) / len(_SAMPLE_NAMES))
        cast.add(name, volunteer_voice(workspace, reading, share, insist=True))
    return cast
