"""At each start: completes or undoes what a crash cut short, so that no voice stays where nothing lists it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath

from ava_engine.errors import AvaError
from ava_engine.store.claims import CLAIMS, InUse, claimed, is_claimed
from ava_engine.store.erasure import ERASURES, finish_erasure
from ava_engine.store.exports import EXPORTS, finish_export
from ava_engine.store.home import Home
from ava_engine.store.sessions import Sessions
from ava_engine.store.vault import Vault

_log = logging.getLogger(__name__)
_HALF_WRITTEN = (".*.partial", "*/.*.partial", "profiles/*/.*.partial")


def _settle(vault: Vault, session_id: str) -> None:
    with suppress(InUse), claimed(vault.home, session_id):
        Sessions(vault).settle(session_id)


def _remove_strays(home: Home) -> None:
    """These are only ever written under the store's lock, so whoever holds it sees only those of the dead."""
    with home.locked():
        strays = [name for pattern in _HALF_WRITTEN for name in home.names(pattern) if not name.startswith("models/")]
        strays += [folder for folder in home.names("profiles/*") if not home.has(f"{folder}/profile.ava")]
        for name in strays:
            home.remove(name)


def _stems(home: Home, pattern: str) -> list[str]:
    return [PurePosixPath(name).stem for name in home.names(pattern)]


def _steps(vault: Vault) -> Iterator[Callable[[], object]]:
    home = vault.home
    yield partial(_remove_strays, home)
    yield from (partial(finish_export, vault, job) for job in _stems(home, f"{EXPORTS}/*.ava"))
    yield from (partial(_settle, vault, session_id) for session_id in Sessions(vault).unsettled())
    yield from (partial(finish_erasure, vault, job) for job in _stems(home, f"{ERASURES}/*.ava"))
    # Asking about a dead process's claim removes its file.
    yield from (partial(is_claimed, home, name) for name in _stems(home, f"{CLAIMS}/*.lock"))


def recover(vault: Vault) -> None:
    """It leaves alone the work of living processes. A step that fails keeps nobody out, and is tried again."""
    for step in _steps(vault):
        try:
            step()
        except (AvaError, OSError) as error:
            _log.warning("A step of recovery failed: %s", type(error).__name__)


def leftovers(vault: Vault) -> list[str]:
    """What recovery could not clear, and no living process is working on."""
    home = vault.home
    names = [*home.names(f"{ERASURES}/*.ava"), *home.names(f"{EXPORTS}/*.ava")]
    names += [f"sessions/{one}" for one in Sessions(vault).unsettled() if not home.has(f"sessions/{one}/session.ava")]
    return [name for name in names if not is_claimed(home, PurePosixPath(name).stem) and home.has(name)]
