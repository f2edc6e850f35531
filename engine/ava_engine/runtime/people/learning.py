"""Voiceprints that a profile gains with use: from check-ins, and from speech that the owner claims after a lock."""

import time
from collections.abc import Collection
from dataclasses import replace

from ava_engine.errors import Refused
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.scoring.neural_scorer import with_voiceprints
from ava_engine.scoring.voice import Voice
from ava_engine.scoring.voiceprints import voiceprint
from ava_engine.store.profiles import CHECK_IN_LASTS_S, LearnedPrint, Profile
from ava_engine.store.vault import new_id
from ava_engine.values import Floats

CHECK_IN = "check-in"
THAT_WAS_ME = "that was me"
MOST_OF_A_SOURCE = 6


def learned(workspace: Workspace, profile: Profile) -> list[LearnedPrint]:
    """Oldest first."""
    return list(workspace.profiles.learned(workspace.profiles.reread(profile)))


def with_learned(workspace: Workspace, profile: Profile, voice: Voice) -> Voice:
    more = [one.voiceprint for one in workspace.profiles.learned(profile)]
    return replace(voice, prints=with_voiceprints(voice.prints, more))


def _is_same_sitting(earlier: LearnedPrint, later: LearnedPrint) -> bool:
    are_check_ins = earlier.source == later.source == CHECK_IN
    return are_check_ins and earlier.microphone == later.microphone and later.at - earlier.at < CHECK_IN_LASTS_S


def _bounded(prints: list[LearnedPrint], source: str) -> list[LearnedPrint]:
    """Drops the oldest from the microphone that has most, so that one used now and then is not forgotten."""
    own = [one for one in prints if one.source == source]
    if len(own) <= MOST_OF_A_SOURCE:
        return prints
    microphones = [one.microphone for one in own]
    dropped = max(own, key=lambda one: microphones.count(one.microphone))
    return [one for one in prints if one is not dropped]


def keep(workspace: Workspace, profile: Profile, vector: Floats, *, source: str, microphone: str) -> None:
    """A check-in takes the place of one from the same day and microphone, so that a slip can be put right."""
    new = LearnedPrint(new_id(), time.time(), microphone, source, vector)
    with workspace.home.locked():
        kept = [one for one in workspace.profiles.learned(profile) if not _is_same_sitting(one, new)]
        workspace.profiles.save_learned(profile, _bounded([*kept, new], source))


def that_was_me(access: Access, profile: Profile, doubted_speech: Floats, microphone: str = "") -> None:
    """`doubted_speech` is from `Pipeline.doubted_speech`. The PIN vouches for it, since its voice could not."""
    workspace = access.workspace
    profile = workspace.profiles.reread(profile)
    models = current_models(workspace)
    if profile.models != models.id or doubted_speech.shape[1:] != models.backend.space.centre.shape:
        raise Refused("The speaker model has changed since that speech was heard, so it cannot be learned.")
    keep(workspace, profile, voiceprint(doubted_speech), source=THAT_WAS_ME, microphone=microphone)


def forget(access: Access, profile: Profile, ids: Collection[str]) -> None:
    """Forgetting today's check-in also ends it."""
    workspace = access.workspace
    with workspace.home.locked():
        profile = workspace.profiles.reread(profile)
        prints = workspace.profiles.learned(profile)
        for one in prints:
            if one.id in ids and one.source == CHECK_IN and time.time() - one.at < CHECK_IN_LASTS_S:
                workspace.profiles.end_check_in(profile, one.microphone)
        workspace.profiles.save_learned(profile, [one for one in prints if one.id not in ids])
