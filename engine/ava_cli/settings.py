from argparse import ArgumentParser, Namespace

from ava_cli import terminal
from ava_engine.errors import BadInput
from ava_engine.runtime.models.catalog import CUSTOM_BACKGROUND
from ava_engine.runtime.people.voices import retrain_all
from ava_engine.runtime.records import CHOICES

_TAKES = {name: " | ".join(values) for name, values in CHOICES.items()} | {
    "silence_limit_s": "whole seconds; 0 for never",
    "microphone": "a name from `ava listen --list-microphones`; empty for the default",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", choices=list(_TAKES), help=", ".join(_TAKES))
    parser.add_argument("value", metavar="VALUE", nargs="?")


def run(arguments: Namespace) -> None:
    name, value = arguments.name, arguments.value
    workspace = terminal.workspace(open_store=value is not None)
    if value is None:
        terminal.table(
            (one, str(getattr(workspace.settings, one)), f"({_TAKES[one]})") for one in ([name] if name else _TAKES)
        )
        return
    if name == "silence_limit_s" and not value.isdecimal():
        raise BadInput(f"“{value}” is not a whole number of seconds.")
    if (name, value) == ("background", "custom") and not workspace.home.has(CUSTOM_BACKGROUND):
        raise BadInput("There is no custom background model yet; make one with: ava train-background FOLDER")
    terminal.access(workspace).change_settings(**{name: int(value) if name == "silence_limit_s" else value})
    with terminal.progress_bar() as progress:
        retrain_all(workspace, progress)
