"""Changes to stored sessions and their participants. Erasing a person is in `people.erasure`."""

from collections.abc import Iterable, Sequence

from ava_engine.enrollment.takes import Consent
from ava_engine.evaluation.labels import Label
from ava_engine.names import clean_name
from ava_engine.runtime.workspace import Access
from ava_engine.store import redaction
from ava_engine.store.participants import Participant


def add_participant(access: Access, pseudonym: str, consent: Consent) -> None:
    access.workspace.sessions.add_participant(Participant(clean_name(pseudonym), consent))


def relabel(access: Access, session_id: str, labels: Sequence[Label]) -> None:
    access.workspace.sessions.relabel(session_id, labels)


def delete_sessions(access: Access, session_ids: Iterable[str]) -> None:
    """Damaged ones too."""
    for session_id in session_ids:
        access.workspace.sessions.erase(session_id)


def salvage(access: Access, session_id: str) -> None:
    """Keeps what can still be read of a damaged session."""
    redaction.salvage(access.workspace.open(), session_id)
