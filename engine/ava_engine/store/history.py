"""When the device was protected, covered and locked, and why. No audio and no names."""

from dataclasses import dataclass

from ava_engine.store.vault import Vault

_FILE = "history.ava"
_DAY_FILE = "day.ava"
_KEPT = 500


@dataclass(frozen=True)
class LockEvent:
    at: float
    reason: str
    action: str


@dataclass(frozen=True)
class Span:
    """A stretch of time in which protection did one thing."""

    kind: str
    """protecting, paused, deaf, covered or locked."""
    start: float
    end: float
    reason: str = ""


@dataclass(frozen=True)
class _Day:
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class _History:
    events: tuple[LockEvent, ...] = ()


def lock_history(vault: Vault) -> tuple[LockEvent, ...]:
    """Newest first."""
    return (vault.read(_FILE, _History) or _History()).events


def record_lock(vault: Vault, event: LockEvent) -> None:
    with vault.home.locked():
        vault.write(_FILE, _History((event, *lock_history(vault))[:_KEPT]))


def load_spans(vault: Vault) -> tuple[Span, ...]:
    """Oldest first."""
    return (vault.read(_DAY_FILE, _Day) or _Day()).spans


def save_spans(vault: Vault, spans: tuple[Span, ...]) -> None:
    vault.write(_DAY_FILE, _Day(spans))
