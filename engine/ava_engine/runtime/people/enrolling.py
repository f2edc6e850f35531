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
from ava_engine.runtime.people import learning
from ava_engine.runtime.people.voices import retrained, train_and_store, within_limit
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.store.phrases import Phrase, Reference
from ava_engine.store.profiles import CHECK_IN_LASTS_S, CheckIn, Profile
from ava_engine.store.vault import new_id
from ava_engine.values import Floats, Progress, no_progress, part_of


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
    workspace = access.workspace
    profile = replacing or Profile(new_id(), clean_name(name), consent)
    workspace.profiles.check_free(clean_name(name), but_for=profile.id)
    within_limit(takes)
    progress("Checking the recordings", 0)
    train.require_one_voice(current_models(workspace), [take.samples for take in takes])
    profile = replace(profile, consent=consent, enrolled_at=time.time())
    return _train_with_phrase(workspace, profile, takes, part_of(progress, 0.15, 1))


def restore(access: Access, name: str, takes: Sequence[Take], consent: Consent, progress: Progress) -> Profile:
    """Enrolls takes that were accepted on another device."""
    profile = Profile(new_id(), clean_name(name), consent)
    access.workspace.profiles.check_free(profile.name)
    return _train_with_phrase(access.workspace, profile, takes, progress)


def _train_with_phrase(workspace: Workspace, profile: Profile, takes: Sequence[Take], progress: Progress) -> Profile:
    profile = train_and_store(workspace, profile, takes, progress)
    references = tuple(Reference(take, profile.id) for take in takes if take.kind == "phrase")
    if references:
        workspace.phrases.save(Phrase(profile.id, "", references, speaker=profile.id))
    else:
        workspace.phrases.erase(profile.id)
    return profile


def add_speech(access: Access, profile: Profile, takes: Sequence[Take], progress: Progress = no_progress) -> Profile:
    """New digit takes take the place of earlier ones whose digits they all hold."""
    workspace = access.workspace
    models = current_models(workspace)
    profile = retrained(workspace, models, profile, no_progress)
    windows = train.windows_of(models, [take.samples for take in takes])
    voice = workspace.profiles.voice(profile)
    train.require_same_voice(models, voice, windows, profile.name, least_llr=train.ADDED_SPEECH_LLR)
    redone = {digit for take in takes if take.kind == "digits" for digit in take.prompt.split()}
    earlier = workspace.profiles.takes(profile)
    kept = [take for take in earlier if take.kind != "digits" or not redone.issuperset(take.prompt.split())]
    return train_and_store(workspace, profile, [*kept, *takes], progress)


def is_check_in_due(workspace: Workspace, profile: Profile, microphone: str, now: float) -> bool:
    """Once a day for each microphone. The enrollment stands for that day's."""
    profile = workspace.profiles.reread(profile)
    is_same_microphone = not microphone or not profile.microphones or microphone in profile.microphones
    if is_same_microphone and profile.is_fresh(now):
        return False
    latest = workspace.profiles.check_in(profile, microphone)
    return latest is None or now - latest.at >= CHECK_IN_LASTS_S


def check_in(access: Access, profile: Profile, samples: Floats, microphone: str = "", *, insist: bool = False) -> None:
    """Raises `OtherVoice` if the speech is plainly someone else's, unless the speaker insists."""
    workspace = access.workspace
    models = current_models(workspace)
    profile = retrained(workspace, models, profile, no_progress)
    voice = train.check_in(models, workspace.profiles.voice(profile), samples, profile.name, insist=insist)
    with workspace.home.locked():
        workspace.profiles.save_check_in(profile, CheckIn(voice, time.time(), microphone))
        learning.keep(workspace, profile, voice.prints[0], source=learning.CHECK_IN, microphone=microphone)
