"""How long one entry of the PIN counts."""

from ava_engine.runtime.protection.clock import Clock
from ava_engine.runtime.workspace import Access

FRESH_S = 60
REMEMBERED_S = 120


class PinMemory:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.forget()

    def forget(self) -> None:
        """For when someone else may be at the device."""
        self._access: Access | None = None
        self._fresh = self._clock.deadline(0)
        self._remembered = self._clock.deadline(0)
        self._has_unlocked = False

    def note(self, access: Access, *, is_protecting: bool, has_unlocked: bool) -> None:
        self._access = access
        self._fresh = self._clock.deadline(FRESH_S)
        self._remembered = self._clock.deadline(0 if is_protecting else REMEMBERED_S)
        self._has_unlocked = has_unlocked

    @property
    def fresh(self) -> Access | None:
        """Serves only what the PIN was entered for, and what is offered straight afterwards."""
        return None if self._fresh.has_passed else self._access

    @property
    def of_unlock(self) -> Access | None:
        return self.fresh if self._has_unlocked else None

    @property
    def remembered(self) -> Access | None:
        """Serves any change, while protection is off."""
        return None if self._remembered.has_passed else self._access

    def vouches_for(self, access: Access | None) -> bool:
        return access is not None and access is self.fresh
