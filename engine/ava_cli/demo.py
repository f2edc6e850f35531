import sys
from argparse import ArgumentParser, Namespace

from ava_cli import meter, terminal
from ava_engine.runtime import demo
from ava_engine.values import State


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "The voices are synthetic. Your own profiles are not touched."
    parser.add_argument("--fast", action="store_true", help="do not keep to real time; the default into a pipe")


def run(arguments: Namespace) -> int:
    with demo.throwaway_workspace() as workspace:
        terminal.say("Enrolling a synthetic voice in a throwaway home.")
        with terminal.progress_bar() as progress:
            profile = demo.enroll_sample_voice(workspace, progress)
        terminal.say(f"It now says new sentences. After {demo.TAKEOVER_S} s a second synthetic voice takes over.")
        source = demo.handover(speed=1 if sys.stdout.isatty() and not arguments.fast else 100)
        shown = meter.Meter()
        shown.run(workspace, profile, source)
    delays_s = {state: at_s - demo.TAKEOVER_S for state, at_s in shown.first_s.items()}
    if State.LOCKED not in delays_s or delays_s.get(State.COVERED, delays_s[State.LOCKED]) < 0:
        terminal.say("The lock did not follow the takeover; `ava doctor` checks the models.")
        return 1
    if State.COVERED in delays_s:
        print(f"Covered {delays_s[State.COVERED]:.1f} s after the takeover. The owner's voice would have lifted that.")
    print(f"Locked {delays_s[State.LOCKED]:.1f} s after the takeover.")
    return 0
