"""The owner's pipeline on a live source."""

import math
import time
from dataclasses import dataclass

from ava_engine.devices.sources import Source
from ava_engine.pipeline import Decision, Event, Pipeline
from ava_engine.runtime.people.voices import guard_pipeline
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.profiles import CHECK_IN_LASTS_S, Profile
from ava_engine.values import AudioBlock, Floats, Gap, State


@dataclass(frozen=True)
class Armed:
    """A new pipeline has begun, from sample 0."""

    checked_in: bool
    microphone: str


ListeningEvent = Event | Armed
_AT_EASE = (State.LISTENING, State.OWNER)


class OwnerPipeline:
    """It is built again when a check-in lapses: by time, or with the microphone."""

    def __init__(self, workspace: Workspace, owner: Profile, source: Source) -> None:
        self._workspace = workspace
        self._owner = owner
        self._source = source
        self._pipeline: Pipeline | None = None
        self._microphone = ""
        self._lapses_at = math.inf
        self._is_at_ease = True

    def push(self, item: AudioBlock | Gap) -> list[ListeningEvent]:
        events: list[ListeningEvent] = []
        # A new pipeline knows of no doubt or cover, so a lapse waits until there is none.
        has_lapsed = self._is_at_ease and time.time() >= self._lapses_at
        if self._pipeline is None or self._microphone != self._source.name or has_lapsed:
            self._pipeline = self._build()
            events.append(Armed(self._pipeline.is_checked_in, self._microphone))
        events += self._pipeline.push(item)
        if events and isinstance(events[-1], Decision):
            self._is_at_ease = events[-1].status.state in _AT_EASE
        return events

    def _build(self) -> Pipeline:
        self._microphone = self._source.name
        pipeline = guard_pipeline(self._workspace, self._owner, self._microphone)
        profiles = self._workspace.profiles
        today = profiles.check_in(profiles.reread(self._owner), self._microphone)
        self._lapses_at = today.at + CHECK_IN_LASTS_S if today else math.inf
        return pipeline

    def doubted_speech(self) -> Floats | None:
        return self._pipeline.doubted_speech() if self._pipeline else None

    def reset_trackers(self) -> None:
        if self._pipeline:
            self._pipeline.reset_trackers()
