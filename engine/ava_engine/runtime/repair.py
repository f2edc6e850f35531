"""What the doctor can do about a damaged store."""

from collections.abc import Iterable

from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.store import damage, recovery, set_aside
from ava_engine.store.damage import Damage


def find_damage(workspace: Workspace) -> list[Damage]:
    """Opens every record, so it takes a few seconds for each hour of sessions."""
    return damage.find_damage(workspace.open())


def unfinished(workspace: Workspace) -> list[str]:
    """Imports, erasures and exports that were cut short, and that this start could not complete or undo."""
    return recovery.leftovers(workspace.open())


def set_damage_aside(access: Access, found: Iterable[Damage]) -> None:
    for one in found:
        damage.set_damage_aside(access.workspace.open(), one)


def count_set_aside(workspace: Workspace) -> int:
    return len(set_aside.set_aside_items(workspace.open()))


def erase_set_aside(access: Access) -> None:
    vault = access.workspace.open()
    for item in set_aside.set_aside_items(vault):
        set_aside.erase_set_aside(vault, item)
