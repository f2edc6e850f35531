"""The people who agreed to be in testers' sessions."""

from collections.abc import Iterable
from dataclasses import dataclass

from ava_engine.enrollment.takes import Consent
from ava_engine.names import name_key
from ava_engine.store.vault import Vault

_FILE = "participants.ava"


@dataclass(frozen=True)
class Participant:
    pseudonym: str
    consent: Consent


@dataclass(frozen=True)
class _Participants:
    people: tuple[Participant, ...] = ()


def load_participants(vault: Vault) -> tuple[Participant, ...]:
    return (vault.read(_FILE, _Participants) or _Participants()).people


def add_participants(vault: Vault, added: Iterable[Participant], *, renew: bool) -> None:
    """Someone who is there already keeps their consent, unless it is to be renewed."""
    with vault.home.locked():
        before = load_participants(vault)
        people = {name_key(one.pseudonym): one for one in before}
        for participant in added:
            key = name_key(participant.pseudonym)
            if renew or key not in people:
                people[key] = participant
        if tuple(people.values()) != before:
            vault.write(_FILE, _Participants(tuple(people.values())))


def remove_participant(vault: Vault, pseudonym: str) -> None:
    with vault.home.locked():
        kept = tuple(one for one in load_participants(vault) if name_key(one.pseudonym) != name_key(pseudonym))
        if kept:
            vault.write(_FILE, _Participants(kept))
        else:
            vault.home.remove(_FILE)
