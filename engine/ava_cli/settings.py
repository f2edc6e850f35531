from argparse import ArgumentParser, Namespace

from ava_cli import terminal
from ava_engine.errors import BadInput
from ava_engine.runtime.models.changes import use_background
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
    if name == "theme":
        workspace.change_theme(value)
        return
    access = terminal.access(workspace)
    if name == "background":
        with terminal.progress_bar() as progress:
            use_background(access, value, progress)
    else:
        access.change_settings(**{name: int(value) if name == "silence_limit_s" else value})
