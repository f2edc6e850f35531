from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ava_cli import terminal
from ava_engine.errors import BadInput
from ava_engine.runtime.models.background import train_custom_background
from ava_engine.scoring.background import METHODS

MOST_STATES = 32
MOST_COMPONENTS = 1024


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It becomes the one in use; `ava settings background default` goes back."
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="speech by many people; any amount, in any folders")
    parser.add_argument("--method", choices=list(METHODS), default="default", help="whose features and settings to use")
    parser.add_argument("--states", type=int, help="1 to 32")
    parser.add_argument("--mixtures", type=int, help="for each state; at most 1,024 in all")


def run(arguments: Namespace) -> None:
    method = METHODS[arguments.method]
    states = method.states if arguments.states is None else arguments.states
    mixtures = method.mixtures // max(1, states) if arguments.mixtures is None else arguments.mixtures
    if not (0 < states <= MOST_STATES and 0 < states * mixtures <= MOST_COMPONENTS):
        raise BadInput(f"A model has 1 to {MOST_STATES} states and at most {MOST_COMPONENTS} components in all.")
    access = terminal.access(terminal.workspace(create=True))
    with terminal.progress_bar() as progress:
        train_custom_background(access, arguments.folder, replace(method, states=states, mixtures=mixtures), progress)
    terminal.say(f"A background model of {states} × {mixtures} is in use.")
