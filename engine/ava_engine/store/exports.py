"""Writes an unencrypted folder whole or not at all. The store notes where, so the next start clears up after a kill."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ava_engine.errors import BadInput
from ava_engine.store.claims import InUse, claimed
from ava_engine.store.held_files import once_released
from ava_engine.store.vault import Vault, new_id

EXPORTS = "exports"


@dataclass(frozen=True)
class _Intent:
    staging: str
    """A hidden folder: beside the target if that is new, and inside it if it was there, empty."""
    target: str
    is_written: bool = False


def _check_free(target: Path) -> None:
    if target.is_symlink() and not target.exists():
        raise BadInput(f"{target} is a broken link; choose a new folder for the export.")
    if target.exists() and not target.is_dir():
        raise BadInput(f"{target} is a file; choose a new folder for the export.")
    if target.exists() and any(target.iterdir()):
        raise BadInput(f"{target} is not empty; choose a new folder for the export.")


def _publish(staging: Path, target: Path) -> None:
    if staging.parent != target:
        _check_free(target)
        once_released(staging.rename, target)
        return
    # The user's own folder stays where it is: it may be a mount point, or someone's working directory.
    for part in sorted(staging.iterdir()):
        if (target / part.name).exists():
            raise BadInput(f"{target / part.name} appeared during the export, and is not overwritten.")
        once_released(part.rename, target / part.name)
    staging.rmdir()


def _clear(vault: Vault, job: str, intent: _Intent) -> None:
    if Path(intent.staging).exists():
        once_released(shutil.rmtree, intent.staging)
    vault.home.remove(f"{EXPORTS}/{job}.ava")


@contextmanager
def staged_export(vault: Vault, target: Path) -> Iterator[Path]:
    """Gives a folder to write into, which becomes `target` if all goes well."""
    job = new_id()
    target = target.absolute()
    with claimed(vault.home, job):
        staging = (target if target.is_dir() else target.parent) / f".ava-export-{job}"
        intent = _Intent(str(staging), str(target))
        try:
            with vault.home.locked():
                _check_free(target)
                vault.write(f"{EXPORTS}/{job}.ava", intent)
                staging.mkdir(mode=0o700, parents=True)
            yield staging
            with vault.home.locked():
                if staging.parent == target:  # Several moves follow, which the next start can complete.
                    vault.write(f"{EXPORTS}/{job}.ava", _Intent(str(staging), str(target), is_written=True))
                _publish(staging, target)
        finally:
            _clear(vault, job, intent)


def finish_export(vault: Vault, job: str) -> None:
    """Unless a living process is still at it, or its disk is not plugged in."""
    with suppress(InUse), claimed(vault.home, job):
        intent = vault.read(f"{EXPORTS}/{job}.ava", _Intent)
        if intent is None or not Path(intent.staging).parent.exists():
            return
        if intent.is_written and Path(intent.staging).exists():
            with suppress(BadInput):
                _publish(Path(intent.staging), Path(intent.target))
        _clear(vault, job, intent)
