"""What is stored of one person, for them to see."""

from collections import Counter
from dataclasses import dataclass

from ava_engine.runtime.people.learning import learned
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.profiles import LearnedPrint, Profile


@dataclass(frozen=True)
class Summary:
    takes: Counter[str]
    """By kind."""
    size_bytes: int
    learned: list[LearnedPrint]


def summary_of(workspace: Workspace, profile: Profile) -> Summary:
    store = workspace.profiles
    profile = store.reread(profile)
    kinds = Counter(take.kind for take in store.takes(profile))
    return Summary(kinds, store.size_bytes(profile), learned(workspace, profile))
