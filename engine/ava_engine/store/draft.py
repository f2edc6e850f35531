"""An enrollment in progress, saved take by take so that it resumes after the app is closed."""

from dataclasses import dataclass

from ava_engine.enrollment.takes import Consent, Take
from ava_engine.store.vault import Vault

_FOLDER = "draft"


@dataclass(frozen=True)
class Draft:
    name: str
    consent: Consent
    seed: int
    free_speech: bool = False
    is_short: bool = False
    """Otherwise it follows the paper's full protocol."""
    trusted: bool | None = None
    """None until the owner has been asked."""


def _take_file(place: int) -> str:
    return f"{_FOLDER}/take-{place:03}.ava"


class Drafts:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    @property
    def exists(self) -> bool:
        return self._vault.home.has(f"{_FOLDER}/draft.ava")

    def load(self) -> tuple[Draft, dict[int, Take]] | None:
        """The draft, and its takes by their place in the script."""
        with self._vault.home.locked():
            if (draft := self._vault.read(f"{_FOLDER}/draft.ava", Draft)) is None:
                return None
            names = self._vault.home.names(f"{_FOLDER}/take-*.ava")
            return draft, {int(name[-7:-4]): self._vault.require(name, Take) for name in names}

    def save(self, draft: Draft) -> None:
        self._vault.write(f"{_FOLDER}/draft.ava", draft)

    def save_take(self, place: int, take: Take) -> None:
        self._vault.write(_take_file(place), take)

    def discard_take(self, place: int) -> None:
        self._vault.home.remove(_take_file(place))

    def discard(self) -> None:
        self._vault.home.remove(_FOLDER)
