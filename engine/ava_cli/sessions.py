import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ava_cli import terminal
from ava_engine.errors import BadInput
from ava_engine.evaluation.formats import FORMATS, labels_beside
from ava_engine.names import name_key
from ava_engine.runtime.records import Session
from ava_engine.runtime.sessions import exchange
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import RATE_HZ


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Sessions are recorded and reviewed in the app."
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("list", help="show the sessions (the default)")
    importing = actions.add_parser("import", help="store a recording with its labels")
    importing.add_argument("audio", metavar="AUDIO", type=Path)
    importing.add_argument("labels", metavar="LABELS", type=Path, nargs="?", help="default: the label file beside it")
    importing.add_argument("--consent", action="store_true", required=True, help="confirm that everyone in it agreed")
    exporting = actions.add_parser(
        "export", help="write unencrypted audio, labels, scores, a Kaldi directory and a manifest"
    )
    exporting.add_argument("folder", metavar="FOLDER", type=Path)
    exporting.add_argument("ids", metavar="ID", nargs="*", help="default: every session")
    exporting.add_argument("--labels", choices=list(FORMATS), default="audacity")
    deleting = actions.add_parser("delete", help="erase sessions")
    deleting.add_argument("ids", metavar="ID", nargs="+")
    erasing = actions.add_parser("erase-participant", help="remove a person's voice from every session")
    erasing.add_argument("pseudonym", metavar="PSEUDONYM")
    for one in (deleting, erasing):
        one.add_argument("--yes", action="store_true", help="do not ask first")


def _chosen(workspace: Workspace, ids: list[str]) -> list[Session]:
    known = {session.id: session for session in workspace.sessions.all()} if workspace.exists else {}
    if not known or not set(ids) <= set(known):
        raise BadInput(f"There is no session {' '.join(set(ids) - set(known)) or 'yet'}.")
    return [known[one] for one in ids or known]


def _list(workspace: Workspace) -> None:
    rows = [("ID", "DATE", "LENGTH", "TITLE", "PARTICIPANTS")]
    for session, tape in map(workspace.sessions.open, workspace.sessions.all()) if workspace.exists else []:
        date = time.strftime("%Y-%m-%d %H:%M", time.localtime(session.at))
        rows.append(
            (session.id, date, f"{tape.length_samples / RATE_HZ:.0f} s", session.title, ", ".join(session.participants))
        )
    terminal.table(rows)


def run(arguments: Namespace) -> None:
    workspace = terminal.workspace(create=arguments.action == "import")
    if arguments.action in (None, "list"):
        _list(workspace)
    elif arguments.action == "import":
        labels = arguments.labels or labels_beside(arguments.audio)
        print(exchange.import_session(terminal.access(workspace), arguments.audio, labels).id)
    elif arguments.action == "export":
        sessions, access = _chosen(workspace, arguments.ids), terminal.access(workspace)
        with terminal.progress_bar() as progress:
            exchange.export_sessions(access, sessions, arguments.folder, arguments.labels, progress)
        terminal.say(exchange.UNENCRYPTED)
    elif arguments.action == "delete":
        sessions = _chosen(workspace, arguments.ids)
        terminal.confirm(f"Erase {len(sessions)} sessions for good?", assumed=arguments.yes)
        store = terminal.access(workspace).workspace.sessions
        for session in sessions:
            store.erase(session.id)
    else:
        known = workspace.sessions.participants() if workspace.exists else ()
        if name_key(arguments.pseudonym) not in [name_key(one.pseudonym) for one in known]:
            raise BadInput(f"There is no participant called “{arguments.pseudonym}”.")
        terminal.confirm(
            f"Erase {arguments.pseudonym}'s voice, and all unlabelled audio, from their sessions?",
            assumed=arguments.yes,
        )
        terminal.access(workspace).workspace.sessions.erase_participant(arguments.pseudonym)
