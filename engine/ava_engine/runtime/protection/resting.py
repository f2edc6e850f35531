"""Notices when nobody can be using the device. An open microphone would then keep Windows and macOS awake."""

from collections.abc import Callable
from contextlib import suppress

from ava_engine.runtime.protection.devices import Devices

_POLL_AWAKE_S = 5.0
_POLL_ASLEEP_S = 0.5


class RestPoller:
    def __init__(self, devices: Devices, report: Callable[[bool], None]) -> None:
        """`report` is told on the system queue whether the session is locked or the display asleep."""
        self._devices = devices
        self._report = report
        self._is_asking = False
        self._next_poll = devices.clock.deadline(0)

    def tick(self) -> None:
        if self._next_poll.has_passed and not self._is_asking:
            self._is_asking = True
            self._devices.on_system_queue(self._poll)

    def _poll(self) -> None:
        is_resting = self._is_resting()
        self._report(is_resting)
        self._next_poll = self._devices.clock.deadline(_POLL_ASLEEP_S if is_resting else _POLL_AWAKE_S)
        self._is_asking = False

    def _is_resting(self) -> bool:
        for probe in (self._devices.is_display_asleep, *(locker.is_locked for locker in self._devices.lockers())):
            with suppress(Exception):  # What cannot be read counts as in use, so that AVA listens.
                if probe():
                    return True
        return False
