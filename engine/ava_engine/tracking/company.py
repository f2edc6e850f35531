"""Guests: voices that raised a cover which the owner then lifted. They live in memory only."""

from dataclasses import dataclass

from ava_engine.scoring.verifier import Embedding
from ava_engine.tracking.running_print import RunningPrint
from ava_engine.values import STEP_S

GUEST_SPEECH_S = 30.0
"""How much guests may say, between them, with no word from the owner."""
GUEST_TIME_S = 180.0
"""How long they stay with no word from the owner, or of their own."""
_MOST_GUESTS = 6


@dataclass
class Guest:
    print: RunningPrint
    unheard_s: float = 0.0


class Company:
    def __init__(self) -> None:
        self._guests: list[Guest] = []
        self.renew()

    @property
    def left_s(self) -> float | None:
        return min(self._speech_left_s, self._time_left_s) if self._guests else None

    def renew(self) -> None:
        """The owner has had a word."""
        self._speech_left_s = GUEST_SPEECH_S
        self._time_left_s = GUEST_TIME_S

    def admit(self, voice: RunningPrint) -> None:
        self.renew()
        if voice.speech_s:
            self._guests.sort(key=lambda guest: guest.unheard_s)
            self._guests = [Guest(voice), *self._guests][:_MOST_GUESTS]

    def dismiss(self) -> None:
        self._guests = []

    def nearest(self, embedding: Embedding, row: int) -> tuple[Guest, float] | None:
        """The guest whom the window is most like, and their `RunningPrint.advantage`."""
        advantages = ((guest, guest.print.advantage(embedding, row)) for guest in self._guests)
        return max(advantages, key=lambda pair: pair[1], default=None)

    def hear(self, guest: Guest, weight: float) -> None:
        guest.unheard_s = 0.0
        self._speech_left_s -= weight * STEP_S

    def wait(self, seconds: float) -> None:
        self._time_left_s -= seconds
        if min(self._speech_left_s, self._time_left_s) <= 0:
            self.dismiss()
        for guest in self._guests:
            guest.unheard_s += seconds
        self._guests = [guest for guest in self._guests if guest.unheard_s < GUEST_TIME_S]
