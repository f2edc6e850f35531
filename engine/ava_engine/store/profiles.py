"""Enrolled people. A profile's record names its other files, so replacing the record commits them all."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ava_engine.enrollment.takes import Consent, Take
from ava_engine.errors import BadInput, Refused
from ava_engine.names import name_key
from ava_engine.scoring.voice import Voice
from ava_engine.store.vault import Vault, new_id
from ava_engine.values import Floats

CHECK_IN_LASTS_S = 12 * 3600


@dataclass(frozen=True)
class Profile:
    id: str
    name: str
    consent: Consent
    speech_s: float = 0.0
    microphones: tuple[str, ...] = ()
    trusted: bool = False
    models: str = ""
    """Which models the voice was trained for."""
    revision: str = ""
    enrolled_at: float = 0.0
    """0 for a profile that was enrolled on another device."""

    @property
    def folder(self) -> str:
        return f"profiles/{self.id}"

    @property
    def learned_file(self) -> str:
        return f"{self.folder}/learned.ava"

    def is_fresh(self, now: float) -> bool:
        """Enrolled so lately that the enrollment stands for a check-in."""
        return 0 <= now - self.enrolled_at < CHECK_IN_LASTS_S

    def file(self, part: str) -> str:
        return f"{self.folder}/{self.revision}-{part}.ava"


@dataclass(frozen=True)
class CheckIn:
    voice: Voice
    at: float
    microphone: str

    @property
    def has_lapsed(self) -> bool:
        return not 0 <= time.time() - self.at < CHECK_IN_LASTS_S

    def fits(self, microphone: str | None) -> bool:
        """One made from a file, or used on one, has no microphone to compare."""
        return not microphone or self.microphone in ("", microphone)


@dataclass(frozen=True)
class LearnedPrint:
    id: str
    at: float
    microphone: str
    source: str
    voiceprint: Floats


@dataclass(frozen=True)
class Learned:
    models: str
    """A voiceprint means nothing to other models."""
    prints: tuple[LearnedPrint, ...]


@dataclass(frozen=True)
class _Takes:
    takes: tuple[Take, ...]


class Profiles:
    def __init__(self, vault: Vault) -> None:
        self._vault, self._home = vault, vault.home

    def scan(self) -> tuple[list[Profile], dict[str, BadInput]]:
        """The profiles by name, and by id those whose record cannot be read."""
        found, damaged = [], {}
        with self._home.locked():
            for name in self._home.names("profiles/*/profile.ava"):
                try:
                    found.append(self._vault.require(name, Profile))
                except BadInput as error:
                    damaged[name.split("/")[1]] = error
        return sorted(found, key=lambda profile: name_key(profile.name)), damaged

    def all(self) -> list[Profile]:
        found, damaged = self.scan()
        if damaged:
            raise next(iter(damaged.values()))
        return found

    def find(self, name: str) -> Profile | None:
        return next((profile for profile in self.scan()[0] if name_key(profile.name) == name_key(name)), None)

    def named(self, name: str) -> Profile:
        if found := self.find(name):
            return found
        known = ", ".join(profile.name for profile in self.all()) or "none"
        raise BadInput(f"There is no profile named “{name}” (enrolled: {known}).")

    def check_free(self, name: str, *, but_for: str = "") -> None:
        if (other := self.find(name)) and other.id != but_for:
            raise Refused(f"There is already a profile named “{other.name}”.")

    def takes(self, profile: Profile) -> tuple[Take, ...]:
        return self._vault.require(profile.file("takes"), _Takes).takes

    def voice(self, profile: Profile) -> Voice:
        return self._vault.require(profile.file("voice"), Voice)

    def size_bytes(self, profile: Profile) -> int:
        return sum(path.stat().st_size for path in (self._home.folder / profile.folder).iterdir())

    def reread(self, profile: Profile) -> Profile:
        if (current := self._vault.read(f"{profile.folder}/profile.ava", Profile)) is None:
            raise Refused(f"The profile “{profile.name}” has been erased.")
        return current

    def _current(self, profile: Profile) -> Profile:
        if (current := self.reread(profile)).revision != profile.revision:
            raise Refused(f"The profile “{profile.name}” was changed meanwhile; try again.")
        return current

    def commit(self, profile: Profile, takes: tuple[Take, ...], voice: Voice) -> Profile:
        """Stores a new revision, which ends any check-in. Other models or a new enrollment end what was learned."""
        with self._home.locked():
            if profile.revision:
                current = self._current(profile)
                profile = replace(profile, name=current.name, trusted=current.trusted)
                if (profile.models, profile.enrolled_at) != (current.models, current.enrolled_at):
                    self._home.remove(profile.learned_file)
            self.check_free(profile.name, but_for=profile.id)
            profile = replace(profile, revision=new_id())
            self._vault.write(profile.file("takes"), _Takes(takes))
            self._vault.write(profile.file("voice"), voice)
            self._vault.write(f"{profile.folder}/profile.ava", profile)
            self._sweep(profile)
        return profile

    def _sweep(self, kept: Profile) -> None:
        """Removes older revisions, and what a crash left before a record was written or after one was erased."""
        for name in self._home.names(f"{kept.folder}/*-*"):
            if not name.startswith(f"{kept.folder}/{kept.revision}"):
                self._home.remove(name)
        for folder in self._home.names("profiles/*"):
            if not self._home.has(f"{folder}/profile.ava"):
                self._home.remove(folder)

    def edit(self, profile: Profile, *, name: str | None = None, trusted: bool | None = None) -> Profile:
        with self._home.locked():
            profile = self.reread(profile)
            profile = replace(
                profile, name=name or profile.name, trusted=profile.trusted if trusted is None else trusted
            )
            self.check_free(profile.name, but_for=profile.id)
            self._vault.write(f"{profile.folder}/profile.ava", profile)
        return profile

    def erase(self, profile_id: str) -> None:
        with self._home.locked():
            self._home.remove(f"profiles/{profile_id}/profile.ava")
            self._home.remove(f"profiles/{profile_id}")

    def _check_ins(self, profile: Profile) -> dict[str, CheckIn]:
        """By file name. Each microphone has its own."""
        with self._home.locked():
            names = self._home.names(profile.file("check-in*"))
            return {name: self._vault.require(name, CheckIn) for name in names}

    def end_check_in(self, profile: Profile, microphone: str) -> None:
        """Also clears away any that have lapsed."""
        with self._home.locked():
            for name, check_in in self._check_ins(profile).items():
                if check_in.has_lapsed or check_in.microphone == microphone:
                    self._home.remove(name)

    def save_check_in(self, profile: Profile, check_in: CheckIn) -> None:
        with self._home.locked():
            self.end_check_in(self._current(profile), check_in.microphone)
            self._vault.write(profile.file(f"check-in-{new_id()}"), check_in)

    def check_in(self, profile: Profile, microphone: str | None = None) -> CheckIn | None:
        """The latest that fits the microphone and has not lapsed."""
        fitting = [one for one in self._check_ins(profile).values() if one.fits(microphone) and not one.has_lapsed]
        return max(fitting, key=lambda one: one.at, default=None)

    def learned(self, profile: Profile) -> tuple[LearnedPrint, ...]:
        found = self._vault.read(profile.learned_file, Learned)
        return found.prints if found and found.models == profile.models else ()

    def save_learned(self, profile: Profile, prints: Sequence[LearnedPrint]) -> None:
        with self._home.locked():
            self._vault.write(self._current(profile).learned_file, Learned(profile.models, tuple(prints)))
