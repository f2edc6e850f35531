"""Opens every record in the store, and says which are damaged."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from ava_engine.errors import BadInput, Refused
from ava_engine.store.claims import is_claimed
from ava_engine.store.profiles import Profile, Profiles
from ava_engine.store.sealing import Damaged, unseal
from ava_engine.store.sessions import SessionEntry, Sessions
from ava_engine.store.set_aside import SET_ASIDE, set_aside
from ava_engine.store.vault import Vault

_CHECKED_APART = ("sessions/", "profiles/", "models/", f"{SET_ASIDE}/")
_WITHOUT_VOICE = ("history.ava", "day.ava", "background.ava", "participants.ava")
_GUARDS = ("pin.ava", "pin-spare.ava", "protection.ava")
"""Setting one of these aside would be a way round the PIN."""


@dataclass(frozen=True)
class Damage:
    name: str
    """The file or folder that would be set aside."""
    description: str
    people: tuple[str, ...] | None = None
    """Whose voices it holds, by name or profile id; None if that is not known."""

    @property
    def can_set_aside(self) -> bool:
        return self.name not in _GUARDS


def _found(name: str, what: str, error: BadInput, people: tuple[str, ...] | None = None) -> Damage:
    return Damage(name, f"{what}: {error}" if what else str(error), people)


def _authenticate(vault: Vault, name: str) -> None:
    try:
        sealed = vault.home.read(name)
    except OSError as error:
        raise Damaged(name) from error
    if sealed is not None:
        unseal(vault.key, name, sealed)


def _in_profile(vault: Vault, profile: Profile) -> Iterator[Damage]:
    store = Profiles(vault)
    what = f"The profile “{profile.name}”"
    people = (profile.name, profile.id)
    try:
        store.takes(profile)
        store.voice(profile)
    except BadInput as error:
        yield _found(profile.folder, what, error, people)
        return
    for name in vault.home.names(f"{profile.folder}/*.ava"):
        try:
            _authenticate(vault, name)
        except BadInput as error:
            yield _found(name, what, error, people)


def _in_session(vault: Vault, entry: SessionEntry) -> Iterator[Damage]:
    store = Sessions(vault)
    folder = f"sessions/{entry.id}"
    if entry.session is None:
        assert entry.damage
        yield _found(folder, f"The session {entry.id}", entry.damage)
    elif not is_claimed(vault.home, entry.id):
        try:
            with suppress(Refused), store.claim(entry.id):  # It may have been erased meanwhile.
                store.open(entry.session)[1].verify()
        except BadInput as error:
            yield _found(folder, f"The session {entry.id}, “{entry.session.title}”", error, entry.session.participants)


def find_damage(vault: Vault) -> list[Damage]:
    found = []
    with vault.home.locked():
        profiles, unreadable = Profiles(vault).scan()
        for profile_id, problem in unreadable.items():
            found.append(_found(f"profiles/{profile_id}", "A profile", problem))
        for profile in profiles:
            found += _in_profile(vault, profile)
    for entry in Sessions(vault).scan():
        found += _in_session(vault, entry)
    for name in vault.home.names("**/*.ava"):
        try:
            if not name.startswith(_CHECKED_APART):
                _authenticate(vault, name)
        except BadInput as error:
            whole = "draft" if name == "draft/draft.ava" else name
            found.append(_found(whole, "", error, people=() if name in _WITHOUT_VOICE else None))
    return found


def set_damage_aside(vault: Vault, damage: Damage) -> None:
    assert damage.can_set_aside
    with ExitStack() as stack:
        if damage.name.startswith("sessions/"):
            stack.enter_context(Sessions(vault).claim(damage.name.removeprefix("sessions/")))
        set_aside(vault, damage.name, damage.people)
