"""The user's choices. They hold no voice data or names, and are needed before the vault is open.

Anyone can edit the plain file, so while protection is on, a sealed copy is what counts.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from ava_engine.errors import BadInput
from ava_engine.policy import PRESETS, Policy
from ava_engine.store.home import Home
from ava_engine.store.sealing import FORMAT, Damaged, too_new
from ava_engine.store.vault import Vault

SETTINGS_FILE = "settings.json"
SEALED_SETTINGS_FILE = "protection.ava"
CHOICES = {
    "preset": tuple(PRESETS),
    "background": ("default", "paper", "custom"),
    "theme": ("system", "light", "dark"),
}


@dataclass(frozen=True)
class Settings:
    preset: str = "balanced"
    silence_limit_s: int = 0
    """Lock after this much silence; 0 for never."""
    background: str = "default"
    network: str = ""
    """Empty for the best that came with AVA."""
    microphone: str = ""
    """By name and host API; empty for the system's default."""
    theme: str = "system"
    os_lock: bool = False
    """Whether a test has confirmed the system's lock."""
    lock_chosen: bool = False
    """Whether that test has been made, or the curtain chosen."""
    owner: str = ""
    """The id of the profile that protection watches for."""
    protecting: bool = False
    locked: bool = False
    """Also set under a cover, so that a restart locks."""

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in allowed:
                raise BadInput(f"The {name} must be one of {', '.join(allowed)}.")
        if self.silence_limit_s < 0:
            raise BadInput("The silence limit cannot be negative.")

    @property
    def tries_system_lock(self) -> bool:
        return self.os_lock or not self.lock_chosen

    @property
    def is_guarded(self) -> bool:
        return self.protecting or self.locked

    def policy(self, preset: str | None = None) -> Policy:
        return replace(PRESETS[preset or self.preset], silence_limit_s=self.silence_limit_s or None)


def _read_plain(home: Home) -> Settings:
    if not home.has(SETTINGS_FILE):
        return Settings()
    try:
        fields = json.loads(home.read(SETTINGS_FILE) or b"")
        if fields.pop("format") > FORMAT:
            raise too_new(SETTINGS_FILE)
        return Settings(**fields)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise Damaged(str(home.folder / SETTINGS_FILE)) from error


def _write_plain(home: Home, settings: Settings) -> None:
    home.write(SETTINGS_FILE, json.dumps({"format": FORMAT, **asdict(settings)}, indent=1).encode())


def load_settings(home: Home, vault: Vault | None) -> Settings:
    """Without the vault, only the plain file can be read."""
    try:
        sealed = vault.read_kept(SEALED_SETTINGS_FILE, Settings) if vault else None
    except Damaged:
        return replace(_read_plain(home), protecting=True)
    if sealed and sealed.is_guarded:
        return sealed
    try:
        return _read_plain(home)
    except BadInput:
        if not home.has(SEALED_SETTINGS_FILE):
            raise
        return sealed or Settings(protecting=True)


def update_settings(home: Home, vault: Vault | None, **changes: Any) -> Settings:
    with home.locked():
        settings = replace(load_settings(home, vault), **changes)
        if vault and (settings.is_guarded or home.has(SEALED_SETTINGS_FILE)):
            vault.write(SEALED_SETTINGS_FILE, settings)
        _write_plain(home, settings)
    return settings


def _or_none(read: Callable[[], Settings | None]) -> Settings | None:
    try:
        return read()
    except BadInput:
        return None


def keep_settings_safe(vault: Vault) -> None:
    """While protection is on: makes the sealed copy if there is none, and undoes an edit of the plain file."""
    home = vault.home
    with home.locked():
        settings = load_settings(home, vault)
        if not settings.is_guarded:
            return
        with suppress(BadInput):  # A full disk.
            if _or_none(lambda: vault.read(SEALED_SETTINGS_FILE, Settings)) != settings:
                vault.write(SEALED_SETTINGS_FILE, settings)
            elif _or_none(lambda: _read_plain(home)) != settings:
                _write_plain(home, settings)
                vault.restored.append(SETTINGS_FILE)
