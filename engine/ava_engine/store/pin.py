"""The PIN and its recovery code, with a delay after wrong tries that survives a restart."""

import hmac
import math
import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ava_engine.errors import BadInput, Refused
from ava_engine.store.sealing import SALT_BYTES, derive
from ava_engine.store.vault import Vault

PIN_FILE = "pin.ava"
SPARE_PIN_FILE = "pin-spare.ava"
"""So that losing one file neither removes the PIN nor shuts its owner out."""
DIGITS = range(4, 13)
FREE_TRIES = 5
_FIRST_DELAY_S = 30
_LONGEST_DELAY_S = 3600
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # Without those that are easily mistaken for one another.


@dataclass(frozen=True)
class _Record:
    salt: str
    pin_hash: str
    code_hash: str
    failures: int = 0
    failed_at: float = 0.0


def check_form(pin: str) -> None:
    if not (pin.isascii() and pin.isdigit() and len(pin) in DIGITS):
        raise BadInput(f"A PIN is {DIGITS[0]} to {DIGITS[-1]} digits.")


def _plain(code: str) -> str:
    return "".join(filter(str.isalnum, code.upper()))


class Pin:
    def __init__(self, vault: Vault, clock: Callable[[], float] = time.time) -> None:
        self._vault, self._clock = vault, clock

    def set(self, pin: str) -> str:
        """Returns a new recovery code, which is stored only as a hash."""
        check_form(pin)
        code = "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(4))
        salt = os.urandom(SALT_BYTES)
        record = _Record(salt.hex(), derive(pin, salt).hex(), derive(_plain(code), salt).hex())
        with self._vault.home.locked():
            self._vault.home.remove(SPARE_PIN_FILE)  # A crash must not leave the old PIN as the spare.
            self._vault.write(PIN_FILE, record)
            self.keep_safe()
        return code

    def _read(self) -> _Record:
        with suppress(BadInput):
            if record := self._vault.read_kept(PIN_FILE, _Record):
                return record
        if not self._vault.home.has(SPARE_PIN_FILE):
            return self._vault.require(PIN_FILE, _Record)
        spare = self._vault.require(SPARE_PIN_FILE, _Record)
        self._vault.restore(PIN_FILE, spare)
        return spare

    def keep_safe(self) -> None:
        """Puts back whichever of the two files is missing or damaged."""
        with self._vault.home.locked():
            record = replace(self._read(), failures=0, failed_at=0.0)
            with suppress(BadInput):
                if self._vault.read(SPARE_PIN_FILE, _Record) == record:
                    return
            with suppress(BadInput):
                self._vault.write(SPARE_PIN_FILE, record)

    def wait_s(self) -> float:
        """Time until the next try is allowed."""
        with self._vault.home.locked():
            record = self._read()
            if record.failures < FREE_TRIES:
                return 0.0
            if self._clock() < record.failed_at:  # The clock was set back: start the delay again, not years of it.
                self._vault.write(PIN_FILE, record := replace(record, failed_at=self._clock()))
        delay_s = min(_FIRST_DELAY_S << min(record.failures - FREE_TRIES, 10), _LONGEST_DELAY_S)
        return max(0.0, record.failed_at + delay_s - self._clock())

    def verify(self, pin: str) -> None:
        with self._vault.home.locked():
            if wait_s := math.ceil(self.wait_s()):
                raise Refused(f"Too many wrong PINs; try again in {wait_s} seconds.")
            record = self._read()
            # Counted before it is checked, so that killing the process gains no free try. A full disk must
            # not lock the owner out, though.
            counted = self._save(replace(record, failures=record.failures + 1, failed_at=self._clock()))
            if not hmac.compare_digest(derive(pin, bytes.fromhex(record.salt)).hex(), record.pin_hash):
                time.sleep(0 if counted else 5)
                raise Refused("The PIN is wrong.")
            self._save(replace(record, failures=0))

    def _save(self, record: _Record) -> bool:
        try:
            self._vault.write(PIN_FILE, record)
        except BadInput:
            return False
        return True

    def reset(self, code: str, new_pin: str) -> str:
        """Spends the recovery code and returns the next. At 79 bits it needs no delay."""
        record = self._read()
        if not hmac.compare_digest(derive(_plain(code), bytes.fromhex(record.salt)).hex(), record.code_hash):
            raise Refused("The recovery code is wrong.")
        return self.set(new_pin)
