"""Moves a profile to another device, in one file sealed under a password."""

import os
from dataclasses import dataclass
from pathlib import Path

from ava_engine.arrays import pack, unpack
from ava_engine.enrollment.takes import Consent, Take
from ava_engine.errors import BadInput, Refused
from ava_engine.runtime.people.enrolling import restore
from ava_engine.runtime.workspace import Access
from ava_engine.store.home import write_atomically
from ava_engine.store.profiles import Profile
from ava_engine.store.sealing import SALT_BYTES, Damaged, derive, seal, unseal
from ava_engine.store.vault import check_password_form
from ava_engine.values import Progress, no_progress

SUFFIX = ".avaprofile"
_MAGIC = b"AVAPROFILE"
_LARGEST_BYTES = 130_000_000


@dataclass(frozen=True)
class _Exported:
    """The takes and not the voice, since the other device may have other models."""

    name: str
    consent: Consent
    takes: tuple[Take, ...]


def export_profile(access: Access, profile: Profile, path: Path, password: str, *, overwrite: bool = False) -> None:
    if path.exists() and not overwrite:
        raise Refused(f"{path} exists already, and was left as it is.")
    check_password_form(password)
    store, salt = access.workspace.profiles, os.urandom(SALT_BYTES)
    exported = _Exported(profile.name, profile.consent, store.takes(store.reread(profile)))
    write_atomically(path, _MAGIC + salt + seal(derive(password, salt), SUFFIX, pack(exported)))


def import_profile(
    access: Access, path: Path, password: str, progress: Progress = no_progress, name: str = ""
) -> Profile:
    if not path.is_file() or path.stat().st_size > _LARGEST_BYTES or not (data := path.read_bytes()).startswith(_MAGIC):
        raise BadInput(f"{path} is not an exported AVA profile.")
    salt, sealed = data[len(_MAGIC) :][:SALT_BYTES].ljust(SALT_BYTES), data[len(_MAGIC) + SALT_BYTES :]
    try:
        found = unpack(_Exported, unseal(derive(password, salt), SUFFIX, sealed), str(path))
    except Damaged:
        raise Refused(f"The password is wrong, or {path} is damaged.") from None
    return restore(access, name or found.name, found.takes, found.consent, progress)
