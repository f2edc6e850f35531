"""The one folder that AVA writes to, and atomic writes in it."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from ava_engine.errors import BadInput, Refused
from ava_engine.store.held_files import once_released

_LOCK_WAIT_S = 30


def default_folder() -> Path:
    chosen = os.environ.get("AVA_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("AVA", appauthor=False)


def write_atomically(path: Path, data: bytes) -> None:
    """After a crash at any moment the file holds the old data or the new."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        once_released(partial.replace, path)
        if sys.platform != "win32":
            folder = os.open(path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise BadInput(f"{path} could not be saved: {error.strerror}.") from error


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = FileLock(folder / "store.lock", timeout=_LOCK_WAIT_S)

    def create(self) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"AVA's folder {self.folder} cannot be made: {error.strerror}.") from error

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other threads and processes out. Readers take it too: Windows cannot replace an open file."""
        self.create()
        try:
            self._lock.acquire()
        except Timeout as error:
            raise Refused(f"Another AVA process is holding {self.folder}.") from error
        try:
            yield
        finally:
            self._lock.release()

    def read(self, name: str) -> bytes | None:
        with self.locked():
            path = self.folder / name
            return path.read_bytes() if path.exists() else None

    def write(self, name: str, data: bytes) -> None:
        with self.locked():
            write_atomically(self.folder / name, data)

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def names(self, pattern: str) -> list[str]:
        return sorted(path.relative_to(self.folder).as_posix() for path in self.folder.glob(pattern))

    def remove(self, name: str) -> None:
        """A file, or a folder with all that it holds."""
        with self.locked():
            path = self.folder / name
            if path.is_dir():
                once_released(shutil.rmtree, path)
            else:
                once_released(lambda: path.unlink(missing_ok=True))
