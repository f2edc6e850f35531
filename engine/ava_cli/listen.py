from argparse import ArgumentParser, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

from ava_cli import meter, terminal
from ava_engine.audio.decode import duration_s, read_blocks
from ava_engine.devices.audio_process import microphones
from ava_engine.devices.sources import Microphone, Playback, Source
from ava_engine.errors import BadInput, DeviceError
from ava_engine.runtime.people import roles


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It ends where the app would lock, and locks nothing itself. Ctrl-C stops it."
    parser.add_argument("--profile", metavar="NAME", help="default: the owner")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--microphone", metavar="NAME", help="default: as in the settings")
    source.add_argument("--file", metavar="AUDIO", type=Path, help="play this through the pipeline at its own pace")
    source.add_argument("--list-microphones", action="store_true")


def run(arguments: Namespace) -> None:
    if arguments.list_microphones:
        print(*microphones(), sep="\n")
        return
    workspace = terminal.enrolled_workspace()
    owner = workspace.profiles.named(arguments.profile) if arguments.profile else roles.owner_of(workspace)
    if owner is None:
        workspace.profiles.all()  # Names a damaged profile, if that is the cause.
        raise BadInput("Say whose voice to listen for, with --profile NAME.")
    source: Source = Microphone(arguments.microphone or workspace.settings.microphone)
    if arguments.file:
        duration_s(arguments.file)
        source = Playback(arguments.file.name, partial(read_blocks, arguments.file))
    elif not microphones():
        raise DeviceError("No microphone was found; plug one in, or use --file.")
    with suppress(KeyboardInterrupt):
        terminal.say(f"Listening for {owner.name}.")
        meter.Meter().run(workspace, owner, source)
