from argparse import ArgumentParser, Namespace
from pathlib import Path

from ava_cli import terminal
from ava_engine.audio.decode import read_audio
from ava_engine.enrollment.train import LONGEST_CHECK_IN_S
from ava_engine.runtime.people import enrolling


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "It lasts 12 hours and replaces that day's previous one. Its voiceprint is kept for later days. "
        "It never changes the enrollment."
    )
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("audio", metavar="AUDIO", type=Path, help="about six seconds of this person saying anything")


def run(arguments: Namespace) -> None:
    samples, workspace = read_audio(arguments.audio, longest_s=LONGEST_CHECK_IN_S), terminal.enrolled_workspace()
    profile = workspace.profiles.named(arguments.name)
    enrolling.check_in(terminal.access(workspace), profile, samples)
    terminal.say(f"{profile.name} is checked in for 12 hours.")
