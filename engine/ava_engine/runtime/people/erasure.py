"""Erasing a person."""

from dataclasses import replace

from ava_engine.runtime.workspace import Access


def erase(access: Access, profile_id: str) -> None:
    """The profile with its takes and check-in, its pass-phrase, and its references and attempts at other phrases."""
    workspace = access.workspace
    for phrase in workspace.phrases.all():
        references = tuple(one for one in phrase.references if one.speaker != profile_id)
        attempts = tuple(one for one in phrase.attempts if one.speaker != profile_id)
        if phrase.speaker == profile_id or not references:
            workspace.phrases.erase(phrase.id)
        else:
            workspace.phrases.save(replace(phrase, references=references, attempts=attempts))
    workspace.profiles.erase(profile_id)
    if workspace.settings.owner == profile_id:
        access.change_settings(owner="", protecting=False)
