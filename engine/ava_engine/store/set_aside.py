"""Damaged data that has been moved out of the way. It stays encrypted, and is erased with anyone known to be in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ava_engine.errors import BadInput
from ava_engine.names import name_key
from ava_engine.store.held_files import once_released
from ava_engine.store.vault import Vault, new_id

SET_ASIDE = "set-aside"
_NOTE = "people.ava"


@dataclass(frozen=True)
class _Note:
    people: tuple[str, ...] | None


@dataclass(frozen=True)
class SetAside:
    folder: str
    people: tuple[str, ...] | None
    """Their names and profile ids; None where the damage hides them."""

    def is_of(self, name: str, profile_id: str) -> bool:
        return any(one == profile_id or name_key(one) == name_key(name) for one in self.people or ())


def set_aside(vault: Vault, name: str, people: Sequence[str] | None) -> None:
    """Moves a file or folder to set-aside/ID/, under its own path, so that it can be put back by hand."""
    folder = f"{SET_ASIDE}/{new_id()}"
    with vault.home.locked():
        if vault.home.has(name):
            vault.write(f"{folder}/{_NOTE}", _Note(None if people is None else tuple(people)))
            target = vault.home.folder / folder / name
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            once_released((vault.home.folder / name).replace, target)


def set_aside_items(vault: Vault) -> list[SetAside]:
    items = []
    for folder in vault.home.names(f"{SET_ASIDE}/*"):
        try:
            items.append(SetAside(folder, vault.require(f"{folder}/{_NOTE}", _Note).people))
        except BadInput:
            items.append(SetAside(folder, people=None))
    return items


def erase_set_aside(vault: Vault, item: SetAside) -> None:
    """The note goes last, so that an erasure which is cut short finds the item again."""
    with vault.home.locked():
        for name in vault.home.names(f"{item.folder}/*"):
            if not name.endswith(_NOTE):
                vault.home.remove(name)
        vault.home.remove(item.folder)
