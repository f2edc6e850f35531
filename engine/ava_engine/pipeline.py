"""The one streaming path: audio in, decisions out. No clock, no files, no Qt; time is a sample index."""

from collections.abc import Iterable, Iterator, Mapping

from ava_engine.policy import Policy
from ava_engine.scoring.models import Models
from ava_engine.scoring.scorers import FUSED
from ava_engine.scoring.voice import Voice
from ava_engine.tracking.decision import Decision
from ava_engine.tracking.teams import Team, one_each
from ava_engine.tracking.todays_voice import Member
from ava_engine.values import RATE_HZ, WINDOW_FRAMES, AudioBlock, Floats, Gap
from ava_engine.window_scorer import Heard, Observation, WindowScorer

__all__ = ["Decision", "Event", "Heard", "Pipeline"]

Event = Heard | Decision


class Pipeline:
    """Any split of the same audio into blocks gives the same decisions."""

    def __init__(
        self,
        models: Models,
        voices: Mapping[str, Voice],
        policy: Policy,
        *,
        trackers: Team = one_each,
        every_window: bool = False,
        sparing: bool = False,
        scorer: str = FUSED,
        window_frames: int = WINDOW_FRAMES,
    ) -> None:
        """`sparing` measures only what the trackers judge. States are the same, and the LLRs between are repeats."""
        self.window_scorer = WindowScorer(
            models, list(voices.values()), scorer=scorer, every_window=every_window, window_frames=window_frames
        )
        self.members = [
            Member(name, row, voice.expected_llr, voice.checked_in) for row, (name, voice) in enumerate(voices.items())
        ]
        self.is_checked_in = next(iter(voices.values())).checked_in
        """Of the first voice."""
        self._policy = policy
        self._team = trackers
        self._is_sparing = sparing
        self.restart()

    def restart(self) -> None:
        """A new recording, from sample 0."""
        self.window_scorer.restart()
        self._trackers = self._team(self._policy, self.members)
        self._decided_to = 0

    @property
    def position(self) -> int:
        return self.window_scorer.position

    def doubted_speech(self) -> Floats | None:
        """[windows, dimensions] embeddings of the speech that raised the first tracker's last cover or lock."""
        return self._trackers[0].doubted_speech()

    def reset_trackers(self) -> None:
        """For when the PIN has lifted a cover."""
        for tracker in self._trackers:
            tracker.lift_cover()

    def push(self, item: AudioBlock | Gap) -> list[Event]:
        if isinstance(item, AudioBlock) and self._is_sparing:
            return self._decide(*self.window_scorer.push_sparingly(item, self._is_sure))
        if isinstance(item, AudioBlock):
            return self._decide(*self.window_scorer.push(item))
        events = self._decide(*self.window_scorer.skip(item))
        end = self.position
        # The audio before a gap that never filled a window went unjudged too.
        unheard_s = (end - self._decided_to) / RATE_HZ
        self._decided_to = end
        return [*events, *(tracker.miss(end, unheard_s, item.reason) for tracker in self._trackers)]

    def finish(self) -> list[Event]:
        return self._decide(*self.window_scorer.finish())

    def stream(self, items: Iterable[AudioBlock | Gap]) -> Iterator[list[Event]]:
        """A whole recording, from the start."""
        self.restart()
        yield from map(self.push, items)
        yield self.finish()

    def run(self, items: Iterable[AudioBlock | Gap]) -> Iterator[Decision]:
        return (event for events in self.stream(items) for event in events if isinstance(event, Decision))

    def _is_sure(self) -> bool:
        return all(tracker.is_sure for tracker in self._trackers)

    def _decide(self, heard: Heard, observations: Iterable[Observation]) -> list[Event]:
        events: list[Event] = [heard] if len(heard.frames) else []
        for observation in observations:
            events += (tracker.observe(observation) for tracker in self._trackers)
            self._decided_to = observation.end_sample
        return events
