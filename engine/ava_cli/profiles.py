import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ava_cli import terminal
from ava_engine.runtime.people import erasure, learning, roles, transfer
from ava_engine.runtime.workspace import Workspace

_FILE_PASSWORD = "AVA_FILE_PASSWORD", "The file's password"


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("list", help="show who is enrolled (the default)")
    named = {
        "rename": "give a profile another name",
        "delete": "erase a person's recordings, model and pass-phrase, and their part in sessions",
        "owner": "make this the person whom protection listens for",
        "trust": "let this person speak without causing a lock",
        "distrust": "undo trust",
        "forget": "drop the voiceprints learned from check-ins and from “That was me”",
        "export": "write a profile to a file, under a password (asked for, or AVA_FILE_PASSWORD)",
    }
    parsers = {name: actions.add_parser(name, help=summary, description=summary) for name, summary in named.items()}
    for one in parsers.values():
        one.add_argument("name", metavar="NAME")
    parsers["rename"].add_argument("new_name", metavar="NEW_NAME")
    parsers["delete"].add_argument("--yes", action="store_true", help="do not ask first")
    parsers["export"].add_argument("file", metavar="FILE", type=Path)
    parsers["export"].add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    importing = actions.add_parser("import", help="read an exported profile")
    importing.add_argument("file", metavar="FILE", type=Path)
    importing.add_argument("--name", default="", help="store it under another name")


def _list(workspace: Workspace) -> int:
    profiles, damaged = workspace.profiles.scan() if workspace.exists else ([], {})
    rows: list[tuple[str, ...]] = [("NAME", "SPEECH", "CONSENT", "TRUSTED", "CHECKED IN", "LEARNED")]
    for one in profiles:
        flags = ("yes" if flag else "no" for flag in (one.trusted, workspace.profiles.check_in(one)))
        consented = time.strftime("%Y-%m-%d", time.localtime(one.consent.at))
        rows.append((one.name, f"{one.speech_s:.0f} s", consented, *flags, str(len(learning.learned(workspace, one)))))
    if profiles:
        terminal.table(rows)
    elif not damaged:
        terminal.say("Nobody is enrolled yet.")
    for profile_id, error in damaged.items():
        terminal.say(f"ava: {error} To erase it: ava profiles delete {profile_id}")
    return 2 if damaged else 0


def _delete(workspace: Workspace, arguments: Namespace) -> None:
    is_damaged = arguments.name in workspace.profiles.scan()[1]
    profile_id = arguments.name if is_damaged else workspace.profiles.named(arguments.name).id
    question = f"Erase {arguments.name}'s recordings and model, and their voice in recorded sessions, for good?"
    terminal.confirm(question, assumed=arguments.yes)
    notes = erasure.erase(terminal.access(workspace), profile_id)
    terminal.say(" ".join([f"Erased {arguments.name}.", *notes]))


def run(arguments: Namespace) -> int:
    if arguments.action in (None, "list"):
        return _list(terminal.workspace())
    if arguments.action == "import":
        access, password = terminal.access(terminal.workspace(create=True)), terminal.required_secret(*_FILE_PASSWORD)
        with terminal.progress_bar() as progress:
            terminal.say(
                f"Imported {transfer.import_profile(access, arguments.file, password, progress, arguments.name).name}."
            )
        return 0
    workspace = terminal.enrolled_workspace()
    if arguments.action == "delete":
        _delete(workspace, arguments)
        return 0
    profile, access = workspace.profiles.named(arguments.name), terminal.access(workspace)
    if arguments.action == "rename":
        roles.rename(access, profile, arguments.new_name)
    elif arguments.action == "export":
        password = terminal.required_secret(*_FILE_PASSWORD, twice=True)
        transfer.export_profile(access, profile, arguments.file, password, overwrite=arguments.overwrite)
    elif arguments.action == "forget":
        learning.forget(access, profile, [one.id for one in learning.learned(workspace, profile)])
    elif arguments.action == "owner":
        roles.make_owner(access, profile)
    else:
        roles.trust(access, profile, arguments.action == "trust")
    return 0
