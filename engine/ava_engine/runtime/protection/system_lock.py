"""Asks for the system's lock, and waits for the login that ends it."""

from collections.abc import Callable

from ava_engine.devices.screen_lock import Locker
from ava_engine.runtime.protection.devices import Devices
from ava_engine.runtime.protection.status import SystemLockState

_POLL_S = 0.5


class SystemLock:
    """One request. Its callbacks come on the system queue."""

    def __init__(
        self, devices: Devices, changed: Callable[[SystemLockState], None], logged_in: Callable[[], None]
    ) -> None:
        self._devices = devices
        self._changed = changed
        self._logged_in = logged_in
        self._locker: Locker | None = None
        """The one that confirmed the lock, between two polls."""
        self._next_poll = devices.clock.deadline(_POLL_S)
        devices.on_system_queue(self._request)

    def _request(self) -> None:
        locker = self._devices.lock_system()
        self._changed(SystemLockState.CONFIRMED if locker else SystemLockState.UNCONFIRMED)
        self._locker = locker

    def tick(self) -> None:
        locker = self._locker
        if locker and self._next_poll.has_passed:
            self._locker = None
            self._next_poll = self._devices.clock.deadline(_POLL_S)
            self._devices.on_system_queue(lambda: self._poll(locker))

    def _poll(self, locker: Locker) -> None:
        try:
            is_locked = locker.is_locked()
        except Exception:  # The locker may have died, and whatever answers next in its name has seen no login.
            self._changed(SystemLockState.UNCONFIRMED)
            return
        if is_locked:
            self._locker = locker
        else:
            self._logged_in()
