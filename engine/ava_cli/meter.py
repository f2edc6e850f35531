"""The live meter at a terminal."""

import math
import sys
import time
from contextlib import closing

from ava_engine.devices.sources import Source
from ava_engine.errors import BadInput
from ava_engine.pipeline import Decision
from ava_engine.runtime.protection.controller import Controller
from ava_engine.runtime.protection.events import Listened
from ava_engine.runtime.protection.status import ProtectionState
from ava_engine.runtime.records import Profile
from ava_engine.runtime.workspace import Workspace
from ava_engine.scoring.calibration import confidence
from ava_engine.values import State

_WIDTH = 24
_TICK_S = 0.05
WORDS: dict[str, str] = {
    ProtectionState.OFF: "Not protecting",
    ProtectionState.SEALED: "Not protecting until the store is opened",
    ProtectionState.STARTING: "Starting",
    ProtectionState.LISTENING: "Listening",
    ProtectionState.OWNER: "Recognised",
    ProtectionState.SUSPECT: "Someone else?",
    ProtectionState.DEAF: "Cannot hear",
    ProtectionState.COVERED: "COVERED",
    ProtectionState.LOCKED: "LOCKED",
    ProtectionState.PAUSED: "Paused",
    ProtectionState.ASLEEP: "Resting while the system is locked or asleep",
    ProtectionState.FAULT: "Not protecting",
}


def _remark(decision: Decision) -> str:
    status = decision.status
    if status.state is State.COVERED:
        return f"locks in {math.ceil(status.cover_left_s - 1e-6)} s"
    if decision.is_guest and status.guest_left_s is not None:
        return f"a guest, for {math.ceil(status.guest_left_s)} s more"
    return decision.speaker if status.state is State.OWNER else status.reason


def _line(decision: Decision) -> str:
    filled = 0 if decision.llr is None else round(_WIDTH * confidence(decision.llr))
    llr = "no speech" if decision.llr is None else f"LLR {decision.llr:+5.1f}"
    bar = "█" * filled + "·" * (_WIDTH - filled)
    return f"{decision.time_s:6.1f} s  {bar}  {llr}  {WORDS[decision.status.state]}  {_remark(decision)}".rstrip()


class Meter:
    """One line that redraws itself; or, into a pipe, a line a second and at each change."""

    def __init__(self) -> None:
        self.first_s: dict[State, float] = {}
        """When each state was first reached."""
        self._redraws = sys.stdout.isatty()
        self._state: State | None = None
        self._printed_s = -1.0

    def _follow(self, listened: Listened) -> None:
        for event in listened.events:
            if isinstance(event, Decision):
                self._show(event)

    def _show(self, decision: Decision) -> None:
        state = decision.status.state
        has_changed = self._state not in (None, state)
        self._state = state
        self.first_s.setdefault(state, decision.time_s)
        if self._redraws:
            keeps_last_line = has_changed and state in (State.COVERED, State.LOCKED)
            print("\n" * keeps_last_line + f"\r{_line(decision):79.79}", end="", flush=True)
        elif has_changed or decision.time_s >= self._printed_s + 0.99:
            print(_line(decision), flush=True)
            self._printed_s = decision.time_s

    def run(self, workspace: Workspace, owner: Profile, source: Source) -> None:
        """Until the source ends, or the app would lock."""
        with closing(Controller(workspace)) as controller:
            controller.events.subscribe(Listened, self._follow)
            controller.rehearse(source, owner)
            try:
                while controller.status.is_playing:
                    time.sleep(_TICK_S)
                    controller.tick()
                controller.tick()
            finally:
                print(end="\n" * self._redraws)
            if controller.status.state is ProtectionState.FAULT:
                raise BadInput(controller.status.reason)
