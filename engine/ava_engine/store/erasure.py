"""Erases a person from every part of the store. The intent is stored first, so the next start ends what a crash cut."""

from contextlib import suppress
from dataclasses import dataclass, replace

from ava_engine.errors import BadInput
from ava_engine.names import name_key
from ava_engine.store.claims import InUse, claimed
from ava_engine.store.draft import Drafts
from ava_engine.store.participants import remove_participant
from ava_engine.store.phrases import Phrase, Phrases
from ava_engine.store.profiles import Profiles
from ava_engine.store.redaction import is_concerned, redact
from ava_engine.store.sessions import Sessions
from ava_engine.store.set_aside import erase_set_aside, set_aside_items
from ava_engine.store.settings import load_settings, update_settings
from ava_engine.store.vault import Vault, new_id

ERASURES = "erasures"


@dataclass(frozen=True)
class _Intent:
    name: str
    """Empty for a profile whose record cannot be read."""
    profile_id: str
    """Empty for someone who is erased only as a participant."""
    session_ids: tuple[str, ...]


def _erase_from_phrases(vault: Vault, profile_id: str, unchecked: list[str]) -> None:
    store = Phrases(vault)
    for name in vault.home.names("phrases/*.ava"):
        try:
            phrase = vault.require(name, Phrase)
        except BadInput:
            if name == f"phrases/{profile_id}.ava":
                vault.home.remove(name)
            else:
                unchecked.append(name)
            continue
        references = tuple(one for one in phrase.references if one.speaker != profile_id)
        attempts = tuple(one for one in phrase.attempts if one.speaker != profile_id)
        if phrase.speaker == profile_id or not references:
            store.erase(phrase.id)
        elif len(references) + len(attempts) < len(phrase.references) + len(phrase.attempts):
            store.save(replace(phrase, references=references, attempts=attempts))


def _erase_profile(vault: Vault, intent: _Intent, unchecked: list[str]) -> None:
    with vault.home.locked():
        _erase_from_phrases(vault, intent.profile_id, unchecked)
        with suppress(BadInput):
            found = Drafts(vault).load()
            if found and name_key(found[0].name) == name_key(intent.name):
                Drafts(vault).discard()
        if load_settings(vault.home, vault).owner == intent.profile_id:
            update_settings(vault.home, vault, owner="", protecting=False)
        Profiles(vault).erase(intent.profile_id)


def _carry_out(vault: Vault, intent: _Intent, unchecked: list[str]) -> list[str]:
    """Each step can be repeated. Returns what the user should know."""
    notes = []
    if intent.profile_id:
        _erase_profile(vault, intent, unchecked)
    for session_id in intent.session_ids:
        if not redact(vault, session_id, intent.name):
            notes.append(f"The session {session_id} was damaged, and now holds what could still be read of it.")
    for item in set_aside_items(vault):
        if item.people is None:
            unchecked.append(item.folder)
        elif item.is_of(intent.name, intent.profile_id):
            erase_set_aside(vault, item)
    try:
        remove_participant(vault, intent.name)
    except BadInput:
        unchecked.append("participants.ava")
    if unchecked:
        notes.append(f"Damaged data could not be searched, and may still hold this person: {', '.join(unchecked)}.")
    return notes


def erase_person(vault: Vault, name: str, profile_id: str = "") -> list[str]:
    """Returns what the user should know, in sentences. Damage elsewhere does not stop it."""
    store = Sessions(vault)
    concerned = []
    unchecked = []
    for entry in store.scan() if name else []:
        if entry.session is None:
            unchecked.append(f"sessions/{entry.id}")
        elif is_concerned(entry.session, name):
            store.check_not_recording(entry.id)
            concerned.append(entry.id)
    intent = _Intent(name, profile_id, tuple(concerned))
    job = new_id()
    with claimed(vault.home, job):
        with suppress(BadInput):  # A full disk must not stand in the way.
            vault.write(f"{ERASURES}/{job}.ava", intent)
        notes = _carry_out(vault, intent, unchecked)
        vault.home.remove(f"{ERASURES}/{job}.ava")
    return notes


def finish_erasure(vault: Vault, job: str) -> None:
    """Unless a living process is still at it."""
    with suppress(InUse), claimed(vault.home, job):
        intent = vault.read(f"{ERASURES}/{job}.ava", _Intent)
        if intent:
            _carry_out(vault, intent, unchecked=[])
            vault.home.remove(f"{ERASURES}/{job}.ava")
