from argparse import ArgumentParser, Namespace
from pathlib import Path

from ava_cli import terminal
from ava_engine.runtime.models import catalog
from ava_engine.runtime.people.voices import retrain_all
from ava_engine.values import part_of


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "An installed model becomes the default, and profiles are retrained from their stored takes."
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("list", help="show the models (the default)")
    actions.add_parser("install", help="download a model from its hub").add_argument("name", choices=list(catalog.HUB))
    actions.add_parser("add", help="add a 3D-Speaker or WeSpeaker ONNX file").add_argument(
        "file", metavar="FILE", type=Path
    )
    actions.add_parser("use", help="switch to an installed speaker model").add_argument("name", metavar="NAME")
    actions.add_parser("remove", help="delete an installed model").add_argument("name", metavar="NAME")


def run(arguments: Namespace) -> None:
    if arguments.action in (None, "list"):
        rows = [("NAME", "STATE", "ABOUT")]
        for one in catalog.list_models(terminal.workspace(open_store=False)):
            state = (
                "in use"
                if one.in_use
                else "installed"
                if one.installed
                else f"{one.download_bytes / 1e6:.0f} MB to download"
            )
            rows.append((one.name, state, one.about))
        terminal.table(rows)
        return
    access = terminal.access(terminal.workspace())
    with terminal.progress_bar() as progress:
        if arguments.action == "install":
            catalog.install_model(access, arguments.name, part_of(progress, 0, 0.8))
        elif arguments.action == "add":
            arguments.name = catalog.add_model(access, arguments.file, part_of(progress, 0, 0.8))
        else:
            (catalog.use_model if arguments.action == "use" else catalog.remove_model)(access, arguments.name)
        retrain_all(access.workspace, part_of(progress, 0.8, 1))
    terminal.say(f"{arguments.name} is {'removed' if arguments.action == 'remove' else 'in use'}.")
