"""The one streaming path: audio in, decisions out. No clock, no files, no Qt; time is a sample index."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ava_engine import policy as rules
from ava_engine.frontend.analysis import Analyser, Analysis
from ava_engine.policy import Limits, Policy, Status
from ava_engine.scoring.models import Models
from ava_engine.scoring.verifier import Verifier
from ava_engine.scoring.voice import Voice
from ava_engine.values import HOP_SAMPLES, RATE_HZ, STEP_FRAMES, WINDOW_FRAMES, AudioBlock, Floats, Gap, State


@dataclass(frozen=True)
class Heard:
    """For display only: the log-mel frames that end at `end_sample`."""

    end_sample: int
    frames: Floats


@dataclass(frozen=True, slots=True)
class Decision:
    end_sample: int
    profile: str
    status: Status
    threshold: float
    """What the window's LLR was held against."""
    llr: float | None = None
    """None without speech."""
    speaker: str = ""
    """The allowed voice that the window is most like."""
    traces: Mapping[str, float] = field(default_factory=dict)
    """Each scorer's own LLR."""

    @property
    def time_s(self) -> float:
        return self.end_sample / RATE_HZ


Event = Heard | Decision


class Pipeline:
    """Any split of the same audio into blocks gives the same decisions."""

    def __init__(
        self,
        models: Models,
        voices: Mapping[str, Voice],
        policy: Policy,
        *,
        together: bool = False,
        rearms: bool = False,
        every_window: bool = False,
        scorer: str = "fused",
        window_frames: int = WINDOW_FRAMES,
    ) -> None:
        """Each voice has a policy of its own. `together` there is one, the first voice's, and the rest are trusted.

        A pipeline that `rearms` reports a lock once and starts afresh, for testers who want every would-be lock.
        """
        self._names, self._judge = list(voices), Verifier(models, list(voices.values()), scorer)
        self._policy, self._together, self._rearms, self._window_frames = policy, together, rearms, window_frames
        self._stride = 1 if every_window else self._judge.stride
        watched = self._judge.is_checked_in[: 1 if together else None]
        self.is_checked_in = bool(watched[0])
        self.limits: list[Limits] = [policy.checked_in if checked_in else policy.enrolled for checked_in in watched]
        self.restart()

    def restart(self) -> None:
        """A new recording, from sample 0."""
        self._analyser, self._decided_to = self._new_analyser(0), 0
        self._statuses = [Status()] * len(self.limits)

    @property
    def position(self) -> int:
        return self._analyser.position

    def _new_analyser(self, start_sample: int) -> Analyser:
        self._window: dict[str, list[float]] | None = None
        taper = self._judge.models.backend.taper
        return Analyser(taper=taper, window_frames=self._window_frames, start_sample=start_sample)

    def push(self, item: AudioBlock | Gap) -> list[Event]:
        if isinstance(item, AudioBlock):
            return self._decide(self._analyser.push(item))
        events = self.finish()
        end = self._analyser.position + item.length_samples
        # The audio before a gap that never filled a window went unjudged too.
        unheard_s, self._decided_to, self._analyser = (end - self._decided_to) / RATE_HZ, end, self._new_analyser(end)
        self._statuses = [
            rules.after_fault(self._before(watch), unheard_s, item.reason) for watch in range(len(self.limits))
        ]
        return [*events, *(self._unscored(watch, end) for watch in range(len(self.limits)))]

    def finish(self) -> list[Event]:
        return self._decide(self._analyser.finish())

    def stream(self, items: Iterable[AudioBlock | Gap]) -> Iterator[list[Event]]:
        """A whole recording, from the start."""
        self.restart()
        yield from map(self.push, items)
        yield self.finish()

    def run(self, items: Iterable[AudioBlock | Gap]) -> Iterator[Decision]:
        return (event for events in self.stream(items) for event in events if isinstance(event, Decision))

    def _decide(self, found: Analysis) -> list[Event]:
        events: list[Event] = [Heard(self._analyser.position, found.frames)] if len(found.frames) else []
        if not len(found.ends):
            return events
        speech, numbers = found.speech, found.ends // (STEP_FRAMES * HOP_SAMPLES)
        starts_speech = ~np.append(self._window is not None, speech[:-1])
        is_judged = speech & (starts_speech | (numbers % self._stride == 0))
        traces = self._judge.traces(found.windows.pick(is_judged)) if is_judged.any() else {}
        scored = zip(*(trace.T.tolist() for trace in traces.values()), strict=True)
        for end, is_speech, is_new, is_blank in zip(found.ends.tolist(), speech, is_judged, found.blank, strict=True):
            if is_new or not is_speech:  # Otherwise the last judgement stands.
                self._window = dict(zip(traces, next(scored), strict=True)) if is_new else None
            events += (self._step(watch, end, self._window, is_blank) for watch in range(len(self.limits)))
            self._decided_to = end
        return events

    def _before(self, watch: int) -> Status:
        status = self._statuses[watch]
        return Status() if self._rearms and status.state is State.LOCKED else status

    def _unscored(self, watch: int, end: int) -> Decision:
        status = self._statuses[watch]
        return Decision(end, self._names[watch], status, rules.threshold_now(self.limits[watch], status))

    def _step(self, watch: int, end: int, window: dict[str, list[float]] | None, is_blank: bool) -> Decision:
        context = self._policy, self.limits[watch], self._before(watch)
        if window is None:
            self._statuses[watch] = rules.after_blank(*context) if is_blank else rules.after_window(*context, None)
            return self._unscored(watch, end)
        voice = int(np.argmax(window[self._judge.scorer])) if self._together else watch
        traces = {name: by_voice[voice] for name, by_voice in window.items()}
        llr, is_guest = traces[self._judge.scorer], voice != watch
        threshold = rules.threshold_now(*context[1:], is_guest=is_guest)
        self._statuses[watch] = rules.after_window(*context, llr, is_guest=is_guest)
        return Decision(end, self._names[watch], self._statuses[watch], threshold, llr, self._names[voice], traces)
