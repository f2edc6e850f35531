"""The library of passphrases: their audio references and the attempts at them."""

from collections.abc import Callable
from dataclasses import dataclass

from ava_engine.enrollment.takes import Take
from ava_engine.names import name_key
from ava_engine.store.vault import Vault


@dataclass(frozen=True)
class Reference:
    take: Take
    speaker: str = ""
    """The id of the profile whose voice it is, where that is known."""


@dataclass(frozen=True)
class Attempt:
    """The verdicts only: an attempt's audio is not kept."""

    at: float
    speaker: str
    right_words: bool
    right_voice: bool
    words_score: float | None
    voice_llr: float | None
    words_confidence: float | None = None


@dataclass(frozen=True)
class Phrase:
    id: str
    name: str
    references: tuple[Reference, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    speaker: str = ""
    """Set for the pass-phrase of an enrollment, which is erased with that profile."""


class Phrases:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def all(self) -> list[Phrase]:
        with self._vault.home.locked():
            found = [self._vault.require(name, Phrase) for name in self._vault.home.names("phrases/*.ava")]
        return sorted(found, key=lambda phrase: name_key(phrase.name))

    def save(self, phrase: Phrase) -> None:
        self._vault.write(f"phrases/{phrase.id}.ava", phrase)

    def change(self, phrase_id: str, edit: Callable[[Phrase], Phrase]) -> Phrase:
        with self._vault.home.locked():
            self.save(phrase := edit(self._vault.require(f"phrases/{phrase_id}.ava", Phrase)))
        return phrase

    def erase(self, phrase_id: str) -> None:
        self._vault.home.remove(f"phrases/{phrase_id}.ava")
