"""Marks long work on one part of the store, which would hold the store's own lock for too long.

The system drops a claim when its process dies. So whatever is unfinished and unclaimed was left by a crash.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import BaseFileLock, FileLock, Timeout

from ava_engine.errors import Refused
from ava_engine.store.home import Home

CLAIMS = "claims"
_POLL_S = 0.05


class InUse(Refused):
    def __init__(self) -> None:
        super().__init__("Another AVA process is working on the same data; try again when it has finished.")


def _take(home: Home, lock: BaseFileLock) -> bool:
    # Claims are taken and their files removed under the store's lock, so no two processes lock different copies.
    with home.locked():
        (home.folder / CLAIMS).mkdir(mode=0o700, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
    return True


@contextmanager
def claimed(home: Home, name: str, *, wait_s: float = 0) -> Iterator[None]:
    """Raises `InUse` when the wait is over. Do not wait while holding the store's lock: the other side needs it."""
    path = home.folder / CLAIMS / f"{name}.lock"
    lock = FileLock(path)
    deadline = time.monotonic() + wait_s
    while not _take(home, lock):
        if time.monotonic() >= deadline:
            raise InUse
        time.sleep(_POLL_S)
    try:
        yield
    finally:
        try:
            with suppress(Refused), home.locked():
                lock.release()
                path.unlink(missing_ok=True)
        finally:
            lock.release()


def is_claimed(home: Home, name: str) -> bool:
    try:
        with claimed(home, name):
            return False
    except InUse:
        return True
