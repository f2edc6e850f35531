"""Follows one profile through a stream of observations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ava_engine import policy as rules
from ava_engine.policy import Margins, Policy, Status
from ava_engine.scoring.verifier import Scores
from ava_engine.tracking.company import Company, Guest
from ava_engine.tracking.decision import Decision
from ava_engine.tracking.distance import DistanceGate
from ava_engine.tracking.pace import Pace
from ava_engine.tracking.stranger import Stranger
from ava_engine.tracking.todays_voice import Member, TodaysVoice
from ava_engine.values import STEP_S, Floats, State
from ava_engine.window_scorer import Observation

_RECOGNITION_SLACK = 4.0
"""The owner is recognised this far below the threshold: whatever raised a false cover may not have passed."""
_RIVAL_SLACK = 2.3
"""And this far below a stranger's or a guest's own print, which after a false cover is the owner's."""
_LOWEST_RECOGNISED_LLR = -3.0
_DOUBT = 0.6
"""Nothing is learned above this suspicion."""
_LEARNING_WEIGHT = 0.5
_SURE_NATS = 1.0
"""A voice that beats its threshold by this much, with no suspicion left, needs only spot checks."""


@dataclass(frozen=True, slots=True)
class _Reading:
    """One window, held against the allowed voice that it is most like."""

    voice: TodaysVoice
    scores: Scores
    bonus: float
    threshold: float
    margins: Margins
    guest: Guest | None


class Tracker:
    def __init__(self, policy: Policy, members: Sequence[Member]) -> None:
        """The first member is the owner, and the rest are trusted."""
        self._policy = policy
        self._voices = [TodaysVoice(member) for member in members]
        self._owner = self._voices[0]
        self._company = Company()
        self._distance = DistanceGate()
        self._stranger = Stranger()
        self._last_hidden_by = Stranger()
        self._pace = Pace()
        self.status = Status()

    @property
    def is_sure(self) -> bool:
        """Whether it needs no window before the next spot check."""
        return self._pace.is_sure

    def doubted_speech(self) -> Floats | None:
        """[windows, dimensions] embeddings of the speech that raised the last cover or lock."""
        return self._last_hidden_by.speech()

    def reset(self) -> None:
        """Clears the evidence and the guests, and keeps today's voices."""
        self._company.dismiss()
        self._pace.follow(None)
        self._stranger = Stranger()
        self.status = Status()

    def lift_cover(self) -> None:
        """The PIN does what the owner's voice would."""
        self._admit_stranger()
        self.status = Status(guest_left_s=self._company.left_s)

    def miss(self, end_sample: int, seconds: float, reason: str) -> Decision:
        """Time in which AVA could not hear."""
        self._pace.follow(None)
        self._advance(rules.after_fault(self.status, seconds, reason), seconds)
        return Decision(end_sample, self._owner.member.name, self.status, self._owner.threshold(self._policy))

    def observe(self, observation: Observation) -> Decision:
        stand_in = self._pace.stand_in(observation)
        judged = stand_in or observation
        if judged.scores is not None and not self._are_numbers(judged.scores):
            return self.miss(observation.end_sample, STEP_S, "The scorer gave a result that is not a number.")
        weighed, reading = self._judge(judged)
        if stand_in is None:
            self._pace.follow(judged if self._leaves_no_doubt(weighed, reading) else None)
        elif not observation.is_passed_over:
            return self._decision(observation, reading)  # Its own LLR, which must not depend on what came before.
        return self._decision(weighed, reading)

    def _are_numbers(self, scores: Scores) -> bool:
        return all(math.isfinite(voice.profile_llr(scores)) for voice in self._voices)

    def _judge(self, observation: Observation) -> tuple[Observation, _Reading | None]:
        """Gives the observation back with the weight that it was given."""
        if observation.scores is None:
            self._distance.judge(observation, is_allowed=False)
            step = rules.after_blank if observation.is_blank else rules.after_silence
            self._advance(step(self._policy, self.status))
            return observation, None
        self._stranger.catch_up(observation.end_sample)
        reading = self._read(observation.scores, over_playback=observation.over_playback)
        if not self._policy.judges_every_voice:
            observation = self._distance.judge(observation, is_allowed=reading.margins.is_recognised)
        if observation.weight and self.status.state is not State.LOCKED:
            self._weigh(observation, reading)
        else:
            self._advance(rules.after_silence(self._policy, self.status))
        return observation, reading

    def _leaves_no_doubt(self, observation: Observation, reading: _Reading | None) -> bool:
        if reading is None or self.status.state is not State.OWNER or self.status.suspicion:
            return False
        is_clear = reading.margins.is_recognised and reading.margins.allowed > _SURE_NATS
        return is_clear and observation.weight >= _LEARNING_WEIGHT

    def _decision(self, observation: Observation, reading: _Reading | None) -> Decision:
        name = self._owner.member.name
        scores = observation.scores
        if scores is None or reading is None:
            threshold = self._owner.threshold(self._policy)
            return Decision(observation.end_sample, name, self.status, threshold, set_aside=observation.set_aside)
        member = reading.voice.member
        return Decision(
            observation.end_sample,
            name,
            self.status,
            threshold=reading.threshold - reading.bonus,
            llr=reading.voice.profile_llr(scores),
            speaker=member.name,
            traces={name: float(trace[member.row]) for name, trace in scores.traces.items()},
            is_guest=reading.guest is not None and reading.margins.allowed > 0,
            set_aside=observation.set_aside,
        )

    def _read(self, scores: Scores, *, over_playback: bool) -> _Reading:
        bonuses = {voice: voice.bonus(scores) for voice in self._voices}
        voice = max(bonuses, key=lambda one: one.profile_llr(scores) + bonuses[one])
        bonus = bonuses[voice]
        llr = voice.profile_llr(scores) + bonus
        threshold = voice.threshold(self._policy, scores, over_playback=over_playback)
        allowed = llr - threshold
        owner = llr - max(threshold - _RECOGNITION_SLACK, _LOWEST_RECOGNISED_LLR)
        guest = None
        if scores.embedding is not None:
            row = voice.member.row
            if self.status.state is State.COVERED and self._stranger.print.speech_s:
                owner = min(owner, bonus + _RIVAL_SLACK - self._stranger.print.advantage(scores.embedding, row))
            if nearest := self._company.nearest(scores.embedding, row):
                advantage = nearest[1]
                owner = min(owner, bonus + _RIVAL_SLACK - advantage)
                if advantage > bonus:
                    guest = nearest[0]
                    allowed = max(allowed, float(scores.embedding.llr[row]) + advantage - threshold)
        is_recognised = guest is None and llr > max(threshold, 0)
        return _Reading(voice, scores, bonus, threshold, Margins(allowed, owner, is_recognised), guest)

    def _weigh(self, observation: Observation, reading: _Reading) -> None:
        was_covered = self.status.state is State.COVERED
        weight = observation.weight * (self._pace.catch_up if reading.margins.allowed < 0 else 1)
        status = rules.after_speech(self._policy, self.status, reading.margins, weight)
        margin = reading.margins.owner if was_covered else reading.margins.allowed
        if margin < 0 and reading.scores.embedding is not None:
            self._stranger.hear(observation.end_sample, reading.scores.embedding)
        if reading.guest is not None:
            self._company.hear(reading.guest, observation.weight)
        if status.recognition >= 1:
            self._company.renew()
        if status.state in (State.COVERED, State.LOCKED):
            self._last_hidden_by = self._stranger
        elif was_covered:
            self._admit_stranger()
        elif not status.suspicion:
            self._stranger = Stranger()
        if reading.guest is not None or status.suspicion > _DOUBT:
            for voice in self._voices:
                voice.doubt()
        elif observation.weight >= _LEARNING_WEIGHT:
            self._learn(observation, reading)
        self._advance(status)

    def _learn(self, observation: Observation, reading: _Reading) -> None:
        reading.voice.hear(reading.scores, reading.bonus, over_playback=observation.over_playback)
        if reading.margins.is_recognised:
            self._distance.learn(observation)

    def _admit_stranger(self) -> None:
        self._company.admit(self._stranger.print)
        self._stranger = Stranger()

    def _advance(self, status: Status, seconds: float = STEP_S) -> None:
        self._company.wait(seconds)
        left_s = self._company.left_s
        self.status = status if left_s == status.guest_left_s else replace(status, guest_left_s=left_s)
