"""Scores labelled recordings against every profile, and adds up the errors."""

import math
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ava_engine.errors import Refused
from ava_engine.evaluation import metrics
from ava_engine.evaluation.labels import CHANGE, Label, window_truth
from ava_engine.evaluation.locks import Locks, replay
from ava_engine.evaluation.reuse import envelope
from ava_engine.pipeline import Pipeline
from ava_engine.policy import Policy
from ava_engine.tracking.todays_voice import Member, threshold_for
from ava_engine.tracking.tracker import Tracker
from ava_engine.values import RATE_HZ, STEP_S, AudioBlock, Floats, Gap, Ints
from ava_engine.window_scorer import Observation


@dataclass(frozen=True)
class Scored:
    members: Sequence[Member]
    observations: Sequence[Observation]
    envelope: Floats

    @cached_property
    def ends(self) -> Ints:
        return np.array([observation.end_sample for observation in self.observations], int)

    @cached_property
    def llr(self) -> Floats:
        """[profiles, windows], NaN without speech."""
        llr = np.full((len(self.members), len(self.observations)), np.nan, np.float32)
        for window, observation in enumerate(self.observations):
            if observation.scores is not None:
                llr[:, window] = observation.scores.llr
        return llr


def score_recording(pipeline: Pipeline, items: Iterable[AudioBlock | Gap]) -> Generator[float, None, Scored]:
    """Yields the seconds of each block as it is done."""
    observations: list[Observation] = []
    levels: list[Floats] = [np.empty(0, np.float32)]
    for heard, found in pipeline.window_scorer.stream(items):
        observations += found
        if len(heard.frames):
            levels.append(envelope(heard.frames))
        yield len(found) * STEP_S
    return Scored(pipeline.members, observations, np.concatenate(levels))


@dataclass(frozen=True)
class Measured:
    """What the tally needs of one recording."""

    ends: Ints
    llr: Floats
    locks: list[Locks]
    """For each profile."""


def measure(scored: Scored, labels: Sequence[Label], policy: Policy) -> Measured:
    locks = [Locks() for _ in scored.members]
    for member, own in zip(scored.members, locks, strict=True):
        replay(Tracker(policy, [member]), labels, member.name, scored.observations, own)
    return Measured(scored.ends, scored.llr, locks)


@dataclass(frozen=True)
class Errors:
    """Percentages are None where there is nothing to count."""

    name: str
    target_windows: int
    impostor_windows: int
    weer: float | None
    missed: float | None
    falsely_accepted: float | None
    false_locks: int
    owner_hours: float
    false_locks_per_hour: float | None
    false_covers: int
    false_covers_per_hour: float | None
    takeovers: int
    median_seconds_to_cover: float | None
    """Under Strict, which has no cover, to the lock."""
    covered_within_5s: float | None
    median_seconds_to_lock: float | None
    locked_within_5s: float | None


@dataclass(frozen=True)
class Summary:
    overall: Errors
    speakers: list[Errors]
    weer_interval: tuple[float, float] | None
    cllr: float
    min_dcf: float
    threshold: float
    coverage: float
    change_windows: int
    turns: int
    turns_wrong_by_vote: float
    test_hours: float
    not_enrolled: list[str]
    targets: Ints
    impostors: Ints


def _median(delays_s: Sequence[float]) -> float | None:
    median_s = float(np.median(delays_s)) if delays_s else math.inf
    return median_s if median_s < math.inf else None


def _percent_within_5s(delays_s: Sequence[float]) -> float | None:
    return 100 * float(np.mean(np.array(delays_s) <= 5)) if delays_s else None


class Tally:
    def __init__(self, profiles: Sequence[str], policy: Policy) -> None:
        self._profiles, self._talkers, self._policy = profiles, list(profiles), policy
        self._counts: dict[int, Ints] = defaultdict(lambda: np.zeros((len(profiles), len(metrics.CENTRES)), np.int32))
        self._locks: list[list[Locks]] = [[] for _ in profiles]
        self._votes: dict[bool, list[bool]] = {True: [], False: []}
        self._labelled = self._changes = self._samples = 0

    def add(self, scored: Measured, labels: Sequence[Label]) -> None:
        self._talkers += sorted({label.speaker for label in labels} - set(self._talkers))
        truth, heard = window_truth(labels, self._talkers, scored.ends), np.isfinite(scored.llr[0])
        self._labelled += int(np.count_nonzero(truth >= 0))
        self._changes += int(np.count_nonzero((truth == CHANGE) & heard))
        self._samples += int(scored.ends.max(initial=0))
        for talker in np.unique(truth[truth >= 0]):
            self._counts[talker] += np.array([metrics.binned(llr) for llr in scored.llr[:, (truth == talker) & heard]])
        places = {name: place for place, name in enumerate(self._talkers)}
        for label in labels:
            turn = slice(*np.searchsorted(scored.ends, [label.start_sample, label.end_sample]))
            talker = places[label.speaker]
            for profile, llr in enumerate(scored.llr[:, turn][:, (truth[turn] == talker) & heard[turn]]):
                if len(llr):
                    self._votes[profile == talker].append(metrics.majority_vote(llr))
        for so_far, locks in zip(self._locks, scored.locks, strict=True):
            so_far.append(locks)

    def _errors(self, name: str, targets: Ints, impostors: Ints, locks: Sequence[Locks]) -> Errors:
        below = threshold_for(self._policy) > metrics.CENTRES
        hours = sum(one.owner_s for one in locks) / 3600
        false_locks = sum(one.false_locks for one in locks)
        false_covers = sum(one.false_covers for one in locks)
        cover_delays_s = [delay for one in locks for delay in one.cover_delays_s]
        lock_delays_s = [delay for one in locks for delay in one.lock_delays_s]
        return Errors(
            name=name,
            target_windows=int(targets.sum()),
            impostor_windows=int(impostors.sum()),
            weer=metrics.equal_error_rate(targets, impostors) if targets.any() and impostors.any() else None,
            missed=float(100 * targets[below].sum() / targets.sum()) if targets.any() else None,
            falsely_accepted=float(100 * impostors[~below].sum() / impostors.sum()) if impostors.any() else None,
            false_locks=false_locks,
            owner_hours=hours,
            false_locks_per_hour=false_locks / hours if hours else None,
            false_covers=false_covers,
            false_covers_per_hour=false_covers / hours if hours else None,
            takeovers=len(lock_delays_s),
            median_seconds_to_cover=_median(cover_delays_s),
            covered_within_5s=_percent_within_5s(cover_delays_s),
            median_seconds_to_lock=_median(lock_delays_s),
            locked_within_5s=_percent_within_5s(lock_delays_s),
        )

    def summary(self) -> Summary:
        counts = np.stack([self._counts[talker] for talker in range(len(self._talkers))], axis=1)
        own = counts[np.arange(len(counts)), np.arange(len(counts))]
        others = counts.sum(axis=1) - own
        targets, impostors = own.sum(axis=0), others.sum(axis=0)
        if not targets.any():
            raise Refused(f"No labelled speech is by an enrolled person ({', '.join(self._profiles)}).")
        if not impostors.any():
            raise Refused("All the labelled speech is by the one enrolled person, so there is no impostor to test.")
        return Summary(
            overall=self._errors("Everyone", targets, impostors, [one for own in self._locks for one in own]),
            speakers=[
                self._errors(name, own[at], others[at], self._locks[at]) for at, name in enumerate(self._profiles)
            ],
            weer_interval=metrics.weer_interval(counts),
            cllr=metrics.binned_cllr(targets, impostors),
            min_dcf=metrics.min_dcf(targets, impostors),
            threshold=threshold_for(self._policy),
            coverage=float(counts[0].sum() / self._labelled),
            change_windows=self._changes,
            turns=len(self._votes[True]),
            turns_wrong_by_vote=50 * float(1 - np.mean(self._votes[True] or 1) + np.mean(self._votes[False] or 0)),
            test_hours=self._samples / RATE_HZ / 3600,
            not_enrolled=self._talkers[len(self._profiles) :],
            targets=targets,
            impostors=impostors,
        )
