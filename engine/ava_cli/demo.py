import sys
from argparse import ArgumentParser, Namespace

from ava_cli import meter, terminal
from ava_engine.runtime import demo
from ava_engine.runtime.live import LiveSession
from ava_engine.runtime.people.voices import guard_pipeline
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
        last = meter.show(LiveSession(source, guard_pipeline(workspace, profile)), until_locked=True)
    if not last or last.status.state is not State.LOCKED or last.time_s < demo.TAKEOVER_S:
        terminal.say("The lock did not follow the takeover; `ava doctor` checks the models.")
        return 1
    print(f"Locked {last.time_s - demo.TAKEOVER_S:.1f} s after the takeover.")
    return 0
