"""All that the controller needs from the world beyond the store, so that a test can stand in for it."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from ava_engine.devices import screen_lock
from ava_engine.devices.display import is_display_asleep
from ava_engine.devices.screen_lock import Locker
from ava_engine.devices.sources import Microphone, Source
from ava_engine.runtime.protection.clock import Clock
from ava_engine.runtime.protection.listener import Listener
from ava_engine.store.settings import Settings

_log = logging.getLogger(__name__)
_JOIN_S = 2


def _log_failure(done: Future[object]) -> None:
    if error := done.exception():
        _log.error("A background task failed", exc_info=error)


class Devices:
    def __init__(self) -> None:
        self.clock = Clock()
        self._listening: list[threading.Thread] = []
        # Two queues, so that a store held by another process cannot delay the system's lock.
        self._disk = ThreadPoolExecutor(max_workers=1, thread_name_prefix="disk")
        self._system = ThreadPoolExecutor(max_workers=1, thread_name_prefix="system")

    def open_microphone(self, settings: Settings) -> Source:
        return Microphone(settings.microphone, keep_to_first=True)

    def listen(self, listener: Listener) -> None:
        thread = threading.Thread(target=listener.run, name="session", daemon=True)
        thread.start()
        self._listening = [thread, *(one for one in self._listening if one.is_alive())]

    def lockers(self) -> list[Locker]:
        return screen_lock.system_lockers()

    def lock_system(self) -> Locker | None:
        """Blocks until a locker has confirmed the lock, or none has."""
        return screen_lock.lock_screen(self.lockers())

    def is_display_asleep(self) -> bool:
        return is_display_asleep()

    def on_disk_queue(self, task: Callable[[], object]) -> None:
        self._disk.submit(task).add_done_callback(_log_failure)

    def on_system_queue(self, task: Callable[[], object]) -> None:
        self._system.submit(task).add_done_callback(_log_failure)

    def close(self) -> None:
        """Waits for what is still to be written, and for the stopped listeners to leave the networks' native code."""
        for thread in self._listening:
            thread.join(_JOIN_S)
        self._system.shutdown(wait=False)
        self._disk.shutdown(wait=True)
