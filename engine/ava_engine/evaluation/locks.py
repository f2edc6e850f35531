"""What the tracker would have done on a labelled recording."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ava_engine.evaluation.labels import Label
from ava_engine.tracking.tracker import Tracker
from ava_engine.values import RATE_HZ, State
from ava_engine.window_scorer import Observation

_HIDDEN = (State.COVERED, State.LOCKED)


@dataclass
class Locks:
    owner_s: float = 0.0
    false_covers: int = 0
    false_locks: int = 0
    cover_delays_s: list[float] = field(default_factory=list)
    """For each takeover, until the screen was covered or locked; infinite where it never was."""
    lock_delays_s: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class _Turn:
    start_sample: int
    is_owners: bool
    observations: Sequence[Observation]


def _turns(labels: Sequence[Label], owner: str, observations: Sequence[Observation]) -> Iterator[_Turn]:
    """Each passing of the floor to the owner or to others, from the owner's first turn on."""
    starts: list[tuple[int, bool]] = []
    for label in sorted(labels):
        owner_had_floor = starts[-1][1] if starts else False
        if (label.speaker == owner) != owner_had_floor:
            starts.append((label.start_sample, not owner_had_floor))
    ends = [observation.end_sample for observation in observations]
    bounds = np.searchsorted(ends, [*(start for start, _ in starts), math.inf])
    for (start, is_owners), (first, last) in zip(starts, pairwise(bounds), strict=True):
        yield _Turn(start, is_owners, observations[first:last])


def _replay_owner(tracker: Tracker, turn: _Turn, into: Locks) -> None:
    tracker.reset()
    for observation in turn.observations:
        was_covered = tracker.status.state is State.COVERED
        state = tracker.observe(observation).status.state
        into.false_covers += state is State.COVERED and not was_covered
        if state is State.LOCKED:
            into.false_locks += 1
            tracker.reset()


def _replay_takeover(tracker: Tracker, turn: _Turn, into: Locks) -> None:
    cover_delay_s = math.inf
    lock_delay_s = math.inf
    for observation in turn.observations:
        state = tracker.observe(observation).status.state
        elapsed_s = (observation.end_sample - turn.start_sample) / RATE_HZ
        if state in _HIDDEN:
            cover_delay_s = min(cover_delay_s, elapsed_s)
        if state is State.LOCKED:
            lock_delay_s = elapsed_s
            break
    into.cover_delays_s.append(cover_delay_s)
    into.lock_delays_s.append(lock_delay_s)


def replay(
    tracker: Tracker, labels: Sequence[Label], owner: str, observations: Sequence[Observation], into: Locks
) -> None:
    """Evidence and guests are cleared at each owner's turn and each false lock, so that every takeover counts."""
    into.owner_s += sum(label.end_s - label.start_s for label in labels if label.speaker == owner)
    for turn in _turns(labels, owner, observations):
        (_replay_owner if turn.is_owners else _replay_takeover)(tracker, turn, into)
