"""Enrolling people, and adding to what AVA has heard of them."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ava_engine.audio.decode import read_audio
from ava_engine.enrollment import train
from ava_engine.enrollment.takes import Consent, Take
from ava_engine.names import clean_name
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.people.voices import retrained, train_and_store, within_limit
from ava_engine.runtime.workspace import Access
from ava_engine.store.phrases import Phrase, Reference
from ava_engine.store.profiles import CheckIn, Profile
from ava_engine.store.vault import new_id
from ava_engine.values import Floats, Progress, no_progress


def takes_from_files(paths: Sequence[Path]) -> list[Take]:
    takes: list[Take] = []
    for path in paths:
        takes.append(Take.of(read_audio(path, longest_s=train.LONGEST_ENROLLMENT_S), "file"))
        within_limit(takes)
    return takes


def enroll(
    access: Access,
    name: str,
    takes: Sequence[Take],
    consent: Consent,
    progress: Progress = no_progress,
    *,
    replacing: Profile | None = None,
) -> Profile:
    """A profile that is being replaced stays as it was until the new one is trained."""
    workspace, name = access.workspace, clean_name(name)
    profile = replace(replacing or Profile(new_id(), name, consent), consent=consent)
    workspace.profiles.check_free(name, but_for=profile.id)
    profile = train_and_store(workspace, profile, takes, progress)
    if references := tuple(Reference(take, profile.id) for take in takes if take.kind == "phrase"):
        workspace.phrases.save(Phrase(profile.id, "", references, speaker=profile.id))
    return profile


def add_speech(access: Access, profile: Profile, takes: Sequence[Take], progress: Progress = no_progress) -> Profile:
    """New digit takes take the place of earlier ones of the same digits."""
    workspace = access.workspace
    models = current_models(workspace)
    profile, windows = (
        retrained(workspace, models, profile, no_progress),
        train.windows_of(models, [take.samples for take in takes]),
    )
    train.require_same_voice(models, workspace.profiles.voice(profile), windows, profile.name)
    redone = {take.prompt for take in takes if take.kind == "digits"}
    kept = [take for take in workspace.profiles.takes(profile) if take.kind != "digits" or take.prompt not in redone]
    return train_and_store(workspace, profile, [*kept, *takes], progress)


def check_in(access: Access, profile: Profile, samples: Floats, microphone: str = "") -> None:
    workspace = access.workspace
    models = current_models(workspace)
    profile = retrained(workspace, models, profile, no_progress)
    voice = train.check_in(models, workspace.profiles.voice(profile), samples, profile.name)
    workspace.profiles.save_check_in(profile, CheckIn(voice, time.time(), microphone))
