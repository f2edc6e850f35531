"""Follows one profile through a stream of observations."""

from collections.abc import Sequence
from dataclasses import dataclass

from ava_engine import policy as rules
from ava_engine.policy import Policy, Status
from ava_engine.tracking.decision import Decision
from ava_engine.values import Floats
from ava_engine.window_scorer import Observation


@dataclass(frozen=True)
class Member:
    """A voice that the tracker allows."""

    name: str
    row: int
    """Its place in each window's `Scores`."""
    is_checked_in: bool = False


class Tracker:
    def __init__(self, policy: Policy, members: Sequence[Member]) -> None:
        """The first member is the owner, and the rest are trusted."""
        self._policy = policy
        self._members = members
        self._owner = members[0]
        self._limits = policy.checked_in if self._owner.is_checked_in else policy.enrolled
        self.status = Status()

    def reset(self) -> None:
        """Clears the evidence."""
        self.status = Status()

    def doubted_speech(self) -> Floats | None:
        return None

    def miss(self, end_sample: int, seconds: float, reason: str) -> Decision:
        """Time in which AVA could not hear."""
        self.status = rules.after_fault(self.status, seconds, reason)
        return self._unscored(end_sample)

    def observe(self, observation: Observation) -> Decision:
        scores = observation.scores
        if scores is None:
            if observation.is_blank:
                self.status = rules.after_blank(self._policy, self._limits, self.status)
            else:
                self.status = rules.after_window(self._policy, self._limits, self.status, None)
            return self._unscored(observation.end_sample)
        member = max(self._members, key=lambda one: scores.llr[one.row])
        is_trusted = member is not self._owner
        llr = float(scores.llr[member.row])
        threshold = rules.threshold_now(self._limits, self.status, is_guest=is_trusted)
        self.status = rules.after_window(self._policy, self._limits, self.status, llr, is_guest=is_trusted)
        traces = {name: float(trace[member.row]) for name, trace in scores.traces.items()}
        return Decision(observation.end_sample, self._owner.name, self.status, threshold, llr, member.name, traces)

    def _unscored(self, end_sample: int) -> Decision:
        return Decision(end_sample, self._owner.name, self.status, rules.threshold_now(self._limits, self.status))
