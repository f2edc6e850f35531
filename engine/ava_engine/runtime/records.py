"""The store's plain records and limits, for the app and the command line, which may not import the store."""

from ava_engine.store.damage import Damage
from ava_engine.store.draft import Draft
from ava_engine.store.history import LockEvent, Span
from ava_engine.store.participants import Participant
from ava_engine.store.phrases import Phrase
from ava_engine.store.pin import DIGITS
from ava_engine.store.profiles import LearnedPrint, Profile
from ava_engine.store.sessions import Session, SessionEntry
from ava_engine.store.settings import CHOICES, Settings
from ava_engine.store.tape import ROW, STATES, Tape, Track
from ava_engine.store.vault import SHORTEST_PASSWORD, new_id

__all__ = [
    "CHOICES",
    "DIGITS",
    "ROW",
    "SHORTEST_PASSWORD",
    "STATES",
    "Damage",
    "Draft",
    "LearnedPrint",
    "LockEvent",
    "Participant",
    "Phrase",
    "Profile",
    "Session",
    "SessionEntry",
    "Settings",
    "Span",
    "Tape",
    "Track",
    "new_id",
]
