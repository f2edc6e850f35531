"""Records a tester's session: it goes to disk as it arrives, with the speaker marked on the sample clock."""

import queue
import random
import threading
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from ava_engine.audio.resample import from_pcm, to_pcm
from ava_engine.devices.sources import Source
from ava_engine.enrollment.script import Prompt, digit_pairs, enrollment_script, harvard_sentences
from ava_engine.errors import AvaError, BadInput
from ava_engine.evaluation.labels import Label
from ava_engine.frontend.echo import EchoCanceller
from ava_engine.pipeline import Decision, Event, Pipeline
from ava_engine.runtime.live import LiveSession
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.sessions import STILL_OPEN, Session
from ava_engine.store.tape import TapeWriter, Track, as_track
from ava_engine.values import RATE_HZ, AudioBlock, Gap, Ints

_TAKEOVERS = 6


@dataclass(frozen=True)
class Cue:
    speaker: str
    prompt: Prompt


def cues(session: Session) -> list[Cue]:
    """The same seed gives the same script. In takeovers the first participant is the owner."""
    if session.script == "paper":
        before = [prompt for prompt in enrollment_script(session.seed) if prompt.kind != "digits"]
        prompts = [*before, *harvard_sentences(session.seed, 20), *digit_pairs(session.seed)]
        return [Cue(speaker, prompt) for speaker in session.participants for prompt in prompts]
    if session.script == "takeovers":
        owner, *others = session.participants
        generator = random.Random(session.seed)
        speakers = [who for _ in range(_TAKEOVERS) for who in [owner] * 2 + [generator.choice(others or [owner])] * 2]
        return [Cue(*cue) for cue in zip(speakers, harvard_sentences(session.seed, len(speakers)), strict=True)]
    return []


def _track(events: list[Event]) -> Track:
    return as_track(event for event in events if isinstance(event, Decision))


class _Piece(NamedTuple):
    pcm: bytes
    track: Track
    echo: Ints | None = None


class Recording(LiveSession[Event]):
    """The pipeline hears the very samples that are stored, so rescoring repeats the live decisions.

    What the device plays is cancelled first, and is not stored.
    """

    def __init__(self, workspace: Workspace, session: Session, source: Source, pipeline: Pipeline) -> None:
        super().__init__(source, self)
        self.session = session
        self.position = 0
        self._store = workspace.sessions
        self._pipeline = pipeline
        self._canceller = EchoCanceller()
        self._marks: list[tuple[int, str]] = []
        self._jobs: queue.SimpleQueue[_Piece | Session | None] = queue.SimpleQueue()
        self._failure = ""

    def mark(self, speaker: str) -> None:
        """From now on this person speaks; or nobody, if it is empty."""
        self._marks.append((self.position, speaker))
        self._relabel()

    def undo(self) -> None:
        self._marks = self._marks[:-1]
        self._relabel()

    @property
    def speaker(self) -> str:
        return self._marks[-1][1] if self._marks else ""

    def _relabel(self) -> None:
        spans = pairwise([*self._marks, (STILL_OPEN, "")])
        labels = tuple(Label(start, end, who) for (start, who), (end, _) in spans if who and end > start)
        self.session = replace(self.session, labels=labels)
        self._jobs.put(self.session)

    def push(self, item: AudioBlock | Gap) -> list[Event]:
        if self._failure or self.position >= STILL_OPEN:
            raise BadInput(
                f"The recording stopped, and what came before is saved. {self._failure or 'It reached 12 hours.'}"
            )
        if isinstance(item, AudioBlock):
            return self._hear(self._canceller.push(item))
        return self._hear(self._canceller.flush()) + self._miss(item) if item.length_samples else []

    def _hear(self, block: AudioBlock) -> list[Event]:
        pcm = to_pcm(block.samples)
        events = self._pipeline.push(AudioBlock(from_pcm(pcm), RATE_HZ, echo=block.echo))
        self._append(_Piece(pcm, _track(events), block.echo))
        return events

    def _miss(self, gap: Gap) -> list[Event]:
        events = self._pipeline.push(gap)
        track = _track(events)
        track["gap"][-1:] = gap.length_samples
        self._append(_Piece(bytes(2 * gap.length_samples), track))
        return events

    def _append(self, piece: _Piece) -> None:
        self.position += len(piece.pcm) // 2
        self._jobs.put(piece)

    def _keep(self, writer: TapeWriter) -> None:
        session = self.session
        self._store.save(replace(session, labels=()))
        while (job := self._jobs.get()) is not None:
            if isinstance(job, Session):
                session = job
                writer.sync()  # So that after a loss of power no label lies beyond the audio.
                self._store.save(session)
            else:
                writer.append(*job)
        extent = writer.finish()
        self._store.save(replace(session.cut_to(extent.samples), extent=extent))

    def _write(self) -> None:
        try:
            with self._store.creating(self.session) as writer:
                self._keep(writer)
        except OSError as error:
            self._failure = f"The disk could not be written: {error.strerror}."
        except AvaError as error:
            self._failure = str(error)

    def _work(self) -> None:
        writer = threading.Thread(target=self._write, name="writer")
        writer.start()
        try:
            super()._work()
        finally:
            self._jobs.put(None)
            writer.join()
        if self._failure:
            raise BadInput(self._failure)
