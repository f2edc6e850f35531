"""What people are called, and who is trusted."""

from ava_engine.names import clean_name
from ava_engine.runtime.workspace import Access
from ava_engine.store.profiles import Profile


def rename(access: Access, profile: Profile, name: str) -> Profile:
    return access.workspace.profiles.edit(profile, name=clean_name(name))


def trust(access: Access, profile: Profile, trusted: bool) -> Profile:
    return access.workspace.profiles.edit(profile, trusted=trusted)
