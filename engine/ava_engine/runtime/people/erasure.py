"""Erasing a person, for the app and the command line alike. Both functions return what the user should be told."""

from ava_engine.runtime.workspace import Access
from ava_engine.store.erasure import erase_person


def erase(access: Access, profile_id: str) -> list[str]:
    """The profile with all that it holds, its part in phrases, and the participant of the same name."""
    workspace = access.workspace
    name = next((one.name for one in workspace.profiles.scan()[0] if one.id == profile_id), "")
    return erase_person(workspace.open(), name, profile_id)


def erase_participant(access: Access, pseudonym: str) -> list[str]:
    """Their voice, name and consent, from every session. A profile of that name stays."""
    return erase_person(access.workspace.open(), pseudonym)
