"""What the lock policy would have done on a labelled recording."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ava_engine.evaluation.labels import Label
from ava_engine.policy import Limits, Policy, Status, after_window
from ava_engine.values import RATE_HZ, Floats, Ints, State


@dataclass
class Locks:
    owner_s: float = 0.0
    false_locks: int = 0
    delays_s: list[float] = field(default_factory=list)
    """For each takeover; infinite where the lock never came."""


def _turns(labels: Sequence[Label], owner: str) -> list[tuple[int, bool]]:
    """The samples at which the floor passes to the owner (True) or to others (False)."""
    turns: list[tuple[int, bool]] = []
    for label in sorted(labels):
        if not turns or turns[-1][1] != (label.speaker == owner):
            turns.append((label.start_sample, label.speaker == owner))
    return turns


def replay(
    policy: Policy, limits: Limits, labels: Sequence[Label], owner: str, ends: Ints, llr: Floats, into: Locks
) -> None:
    """The policy starts afresh at each turn of the owner's and after each false lock. `llr` is NaN without speech."""
    turns = _turns(labels, owner)
    into.owner_s += sum(label.end_s - label.start_s for label in labels if label.speaker == owner)
    bounds, status = np.searchsorted(ends, [*(start for start, _ in turns), np.inf]), Status()
    for number, (start, is_owner) in enumerate(turns):
        if is_owner:
            status = Status()
        elif number:
            into.delays_s.append(math.inf)
        else:
            continue
        for at in range(bounds[number], bounds[number + 1]):
            status = after_window(policy, limits, status, None if math.isnan(llr[at]) else float(llr[at]))
            if status.state is State.LOCKED and not is_owner:
                into.delays_s[-1] = float(ends[at] - start) / RATE_HZ
                break
            if status.state is State.LOCKED:
                into.false_locks, status = into.false_locks + 1, Status()
