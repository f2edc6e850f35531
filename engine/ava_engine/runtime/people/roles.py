"""What people are called, who is the owner, and who is trusted."""

from collections.abc import Collection, Sequence

from ava_engine.names import clean_name
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.store.profiles import Profile
from ava_engine.store.settings import Settings


def choose_owner(settings: Settings, profiles: Sequence[Profile], damaged_ids: Collection[str]) -> Profile | None:
    """Whoever was made the owner; or, until someone is, whoever enrolled first.

    Nobody else ever stands in for an owner whose profile is damaged, or has vanished while protection is on.
    """
    for profile in profiles:
        if profile.id == settings.owner:
            return profile
    if damaged_ids or (settings.owner and settings.protecting):
        return None
    return min(profiles, key=lambda profile: profile.consent.at, default=None)


def owner_of(workspace: Workspace) -> Profile | None:
    return choose_owner(workspace.settings, *workspace.profiles.scan()) if workspace.exists else None


def make_owner(access: Access, profile: Profile) -> None:
    access.change_settings(owner=profile.id)


def rename(access: Access, profile: Profile, name: str) -> Profile:
    return access.workspace.profiles.edit(profile, name=clean_name(name))


def trust(access: Access, profile: Profile, trusted: bool) -> Profile:
    return access.workspace.profiles.edit(profile, trusted=trusted)
