"""The part of the store that protection depends on, read as one consistent value."""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ava_engine.errors import BadInput
from ava_engine.runtime.people.roles import choose_owner
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.pin import PIN_FILE, SPARE_PIN_FILE
from ava_engine.store.profiles import Profile
from ava_engine.store.settings import SEALED_SETTINGS_FILE, SETTINGS_FILE, Settings, keep_settings_safe, update_settings

Stamps = frozenset[tuple[str, int, int, int]]
"""Each file's path, inode, size and time of change."""

_GUARDED_FILES = (SETTINGS_FILE, SEALED_SETTINGS_FILE, PIN_FILE, SPARE_PIN_FILE)


@dataclass(frozen=True)
class Stored:
    settings: Settings
    is_open: bool = False
    has_pin: bool = False
    profiles: list[Profile] = field(default_factory=list)
    damaged: dict[str, BadInput] = field(default_factory=dict)
    owner: Profile | None = None
    voice_stamps: Stamps = frozenset()
    """Of the allowed voices and the models."""

    @property
    def basis(self) -> object:
        """All that a running pipeline was built from. When it changes, the pipeline must be built again."""
        settings = self.settings
        models = settings.background, settings.network
        return settings.policy(), settings.microphone, models, self.owner, self.voice_stamps

    @property
    def obstacle(self) -> str:
        """Why protection cannot run, if it cannot."""
        if not self.owner:
            return "The owner's profile is damaged or missing."
        return "" if self.has_pin else "The PIN is missing."


def _stamps(paths: list[Path]) -> Stamps:
    found = set()
    for path in paths:
        with suppress(OSError):
            info = path.stat()
            found.add((os.fspath(path), info.st_ino, info.st_size, info.st_mtime_ns))
    return frozenset(found)


def _model_files(folder: Path) -> list[Path]:
    return [folder / "background.ava", *folder.glob("models/*/model.onnx")]


def store_stamps(workspace: Workspace) -> Stamps:
    """Cheap enough to take every second. While it stays the same, so does `read_store`."""
    folder = workspace.home.folder
    guarded = [folder / name for name in _GUARDED_FILES]
    return _stamps([*guarded, *folder.glob("profiles/*/*.ava"), *_model_files(folder)])


def read_store(workspace: Workspace) -> Stored:
    """Also puts back a PIN or settings that were removed or edited behind AVA's back."""
    if not workspace.is_open:
        return Stored(workspace.settings, has_pin=workspace.has_pin)
    folder = workspace.home.folder
    with workspace.home.locked():
        keep_settings_safe(workspace.open())
        if workspace.has_pin:
            with suppress(BadInput):  # Both copies are damaged; the keypad will say so.
                workspace.pin.keep_safe()
        settings = workspace.settings
        profiles, damaged = workspace.profiles.scan()
        owner = choose_owner(settings, profiles, damaged)
        if owner and settings.protecting and not settings.owner:
            settings = replace(settings, owner=owner.id)
            with suppress(BadInput):
                update_settings(workspace.home, workspace.open(), owner=owner.id)
        allowed = [profile for profile in profiles if profile.trusted or profile is owner]
        voice_files = [path for profile in allowed for path in (folder / profile.folder).glob("*.ava")]
        return Stored(
            settings,
            is_open=True,
            has_pin=workspace.has_pin,
            profiles=profiles,
            damaged=damaged,
            owner=owner,
            voice_stamps=_stamps([*voice_files, *_model_files(folder)]),
        )
