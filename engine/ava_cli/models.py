from argparse import ArgumentParser, Namespace
from pathlib import Path

from ava_cli import terminal
from ava_engine.runtime.models import catalog, changes

_CHANGES = {"install": changes.install_model, "use": changes.use_model, "remove": changes.remove_model}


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


def _state(model: catalog.ModelInfo) -> str:
    if model.in_use:
        return "in use"
    return "installed" if model.installed else f"{model.download_bytes / 1e6:.0f} MB to download"


def run(arguments: Namespace) -> None:
    if arguments.action in (None, "list"):
        models = catalog.list_models(terminal.workspace(open_store=False))
        terminal.table([("NAME", "STATE", "ABOUT"), *((one.name, _state(one), one.about) for one in models)])
        return
    access = terminal.access(terminal.workspace())
    with terminal.progress_bar() as progress:
        if arguments.action == "add":
            name = changes.add_model(access, arguments.file, progress)
        else:
            name = arguments.name
            _CHANGES[arguments.action](access, name, progress)
    terminal.say(f"{name} is {'removed' if arguments.action == 'remove' else 'in use'}.")
