"""The live meter at a terminal."""

import sys
import time

from ava_engine.errors import BadInput
from ava_engine.pipeline import Decision
from ava_engine.runtime.live import Ended, LiveSession
from ava_engine.scoring.calibration import confidence
from ava_engine.values import State

_WIDTH = 24
_WORDS = {
    State.LISTENING: "Listening",
    State.OWNER: "Recognised",
    State.SUSPECT: "Someone else?",
    State.LOCKED: "LOCKED",
    State.DEAF: "Cannot hear",
}


def _line(decision: Decision) -> str:
    filled = 0 if decision.llr is None else round(_WIDTH * confidence(decision.llr))
    llr = "no speech" if decision.llr is None else f"LLR {decision.llr:+5.1f}"
    who = decision.speaker if decision.status.state is State.OWNER else decision.status.reason
    meter = "█" * filled + "·" * (_WIDTH - filled)
    return f"{decision.time_s:6.1f} s  {meter}  {llr}  {_WORDS[decision.status.state]}  {who}".rstrip()


def show(session: LiveSession, *, until_locked: bool) -> Decision | None:
    """One line that redraws itself; or, into a pipe, a line a second and at each change. Returns the last decision."""
    last, printed_s, redraws = None, -1.0, sys.stdout.isatty()
    session.start()
    try:
        while True:
            time.sleep(0.05)
            for event in session.drain():
                if isinstance(event, Ended):
                    if event.error:
                        raise BadInput(event.error)
                    return last
                if not isinstance(event, Decision):
                    continue
                changed, last = last is not None and last.status.state is not event.status.state, event
                if redraws:
                    print(
                        "\n" * (changed and event.status.state is State.LOCKED) + f"\r{_line(event):79.79}",
                        end="",
                        flush=True,
                    )
                elif changed or event.time_s >= printed_s + 0.99:
                    print(_line(event), flush=True)
                    printed_s = event.time_s
                if until_locked and event.status.state is State.LOCKED:
                    return last
    finally:
        print(end="\n" * redraws)
        session.stop()
        session.join()
