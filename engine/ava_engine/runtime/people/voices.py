"""Each profile's voice, kept fit for the models in use."""

import time
from collections.abc import Sequence
from dataclasses import replace

from ava_engine.enrollment import train
from ava_engine.enrollment.takes import Take
from ava_engine.errors import BadInput
from ava_engine.pipeline import Pipeline
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.people.learning import with_learned
from ava_engine.runtime.workspace import Workspace
from ava_engine.scoring.models import Models
from ava_engine.scoring.voice import EXPECTED_LLR_SAME_DAY, Voice
from ava_engine.store.profiles import Profile
from ava_engine.tracking.teams import owner_and_trusted
from ava_engine.values import Progress, no_progress, part_of


def within_limit(takes: Sequence[Take]) -> None:
    if sum(take.seconds for take in takes) > train.LONGEST_ENROLLMENT_S:
        raise BadInput(f"A profile can hold at most {train.LONGEST_ENROLLMENT_S // 60} minutes of audio.")


def train_and_store(workspace: Workspace, profile: Profile, takes: Sequence[Take], progress: Progress) -> Profile:
    within_limit(takes)
    models = current_models(workspace)
    voice = train.train_voice(models, [take.samples for take in takes], part_of(progress, 0, 0.97))
    progress("Saving", 0.98)  # The last chance to cancel.
    microphones = tuple(dict.fromkeys(take.microphone for take in takes if take.microphone))
    profile = replace(profile, speech_s=voice.speech_s, models=models.id, microphones=microphones)
    return workspace.profiles.commit(profile, tuple(takes), voice)


def retrained(workspace: Workspace, models: Models, profile: Profile, progress: Progress) -> Profile:
    """The profile as it is stored now, with a voice that fits the models."""
    profile = workspace.profiles.reread(profile)
    if profile.models == models.id:
        return profile
    return train_and_store(workspace, profile, workspace.profiles.takes(profile), progress)


def retrain_all(workspace: Workspace, progress: Progress = no_progress) -> None:
    """After a change of models. Whatever this does not reach is retrained when it is next used."""
    profiles = workspace.profiles.scan()[0] if workspace.exists else []
    for done, profile in enumerate(profiles):
        retrained(
            workspace,
            current_models(workspace),
            profile,
            part_of(progress, done / len(profiles), (done + 1) / len(profiles)),
        )


def voices_of(
    workspace: Workspace,
    models: Models,
    profiles: Sequence[Profile],
    *,
    checked_in: bool = True,
    microphone: str | None = None,
) -> dict[str, Voice]:
    """With `checked_in` off, each is the enrollment alone: no check-in, and nothing learned since."""
    store = workspace.profiles
    voices = {}
    for stored in profiles:
        profile = retrained(workspace, models, stored, no_progress)
        today = store.check_in(profile, microphone) if checked_in else None
        voice = today.voice if today else store.voice(profile)
        if checked_in and not today and microphone in profile.microphones and profile.is_fresh(time.time()):
            voice = replace(voice, expected_llr=EXPECTED_LLR_SAME_DAY)
        voices[profile.name] = with_learned(workspace, profile, voice) if checked_in else voice
    return voices


def guard_pipeline(workspace: Workspace, owner: Profile, microphone: str | None = None) -> Pipeline:
    """Allows the owner and everyone who is trusted."""
    trusted = [profile for profile in workspace.profiles.scan()[0] if profile.trusted and profile.id != owner.id]
    models = current_models(workspace)
    voices = voices_of(workspace, models, [owner, *trusted], microphone=microphone)
    return Pipeline(models, voices, workspace.settings.policy(), trackers=owner_and_trusted, sparing=True)
