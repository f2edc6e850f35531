import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ava_cli import terminal
from ava_cli.label_options import add_label_options, label_choices
from ava_engine.errors import BadInput
from ava_engine.evaluation.formats.writing import FORMATS
from ava_engine.names import name_key
from ava_engine.runtime.people import erasure
from ava_engine.runtime.records import SessionEntry
from ava_engine.runtime.sessions import changes, exporting, importing
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import RATE_HZ


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Sessions are recorded and reviewed in the app."
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("list", help="show the sessions (the default)")
    one = actions.add_parser("import", help="store a recording with its labels")
    one.add_argument("audio", metavar="AUDIO", type=Path)
    one.add_argument(
        "labels", metavar="LABELS", type=Path, nargs="?", help="default: the label file beside it, or an RTTM nearby"
    )
    one.add_argument("--consent", action="store_true", required=True, help="confirm that everyone in it agreed")
    add_label_options(one)
    one = actions.add_parser("export", help="write unencrypted audio, labels, scores, a Kaldi directory and a manifest")
    one.add_argument("folder", metavar="FOLDER", type=Path, help="new or empty")
    one.add_argument("ids", metavar="ID", nargs="*", help="default: every session that is not damaged")
    one.add_argument("--labels", choices=list(FORMATS), default="audacity")
    deleting = actions.add_parser("delete", help="erase sessions")
    salvaging = actions.add_parser("salvage", help="keep what can still be read of damaged sessions")
    erasing = actions.add_parser("erase-participant", help="remove a person's voice and name from every session")
    erasing.add_argument("pseudonym", metavar="PSEUDONYM")
    for one in (deleting, salvaging):
        one.add_argument("ids", metavar="ID", nargs="+")
    for one in (deleting, salvaging, erasing):
        one.add_argument("--yes", action="store_true", help="do not ask first")


def _entries(workspace: Workspace) -> list[SessionEntry]:
    return workspace.sessions.scan() if workspace.exists else []


def _chosen(workspace: Workspace, ids: list[str]) -> list[SessionEntry]:
    known = {entry.id: entry for entry in _entries(workspace)}
    unknown = [one for one in ids if one not in known]
    if unknown or not known:
        raise BadInput(f"There is no session {' '.join(unknown) or 'yet'}.")
    return [known[one] for one in dict.fromkeys(ids) or known]


def _list(workspace: Workspace, arguments: Namespace) -> None:
    entries = _entries(workspace)
    rows = [("ID", "DATE", "LENGTH", "TITLE", "PARTICIPANTS")]
    for entry in entries:
        length = "damaged" if entry.damage else f"{entry.length_samples / RATE_HZ:.0f} s"
        if session := entry.session:
            date = time.strftime("%Y-%m-%d %H:%M", time.localtime(session.at))
            rows.append((entry.id, date, length, session.title, ", ".join(session.participants)))
        else:
            rows.append((entry.id, "", length, "", ""))
    terminal.table(rows)
    for entry in entries:
        if entry.damage:
            remedy = "keep what is left: ava sessions salvage" if entry.session else "erase it: ava sessions delete"
            terminal.say(f"ava: {entry.damage} To {remedy} {entry.id}")


def _import(workspace: Workspace, arguments: Namespace) -> None:
    choices = label_choices(arguments)
    labels = arguments.labels or importing.find_labels(arguments.audio, choices)
    access = terminal.access(workspace)
    with terminal.progress_bar() as progress:
        imported = importing.import_session(access, arguments.audio, labels, progress, choices)
    for note in imported.notes:
        terminal.say(note)
    print(imported.session.id)


def _export(workspace: Workspace, arguments: Namespace) -> None:
    entries = _chosen(workspace, arguments.ids)
    sessions = [entry.session for entry in entries if entry.session and not entry.damage]
    damages = [entry.damage for entry in entries if entry.damage]
    if damages and (arguments.ids or not sessions):
        raise damages[0]
    access = terminal.access(workspace)
    with terminal.progress_bar() as progress:
        exporting.export_sessions(access, sessions, arguments.folder, arguments.labels, progress)
    for damage in damages:
        terminal.say(f"ava: A session was left out: {damage}")
    terminal.say(exporting.UNENCRYPTED)


def _delete(workspace: Workspace, arguments: Namespace) -> None:
    ids = [entry.id for entry in _chosen(workspace, arguments.ids)]
    what = "this session" if len(ids) == 1 else f"{len(ids)} sessions"
    terminal.confirm(f"Erase {what} for good?", assumed=arguments.yes)
    changes.delete_sessions(terminal.access(workspace), ids)


def _salvage(workspace: Workspace, arguments: Namespace) -> None:
    entries = _chosen(workspace, arguments.ids)
    terminal.confirm("Give up for good the audio that cannot be read?", assumed=arguments.yes)
    access = terminal.access(workspace)
    for entry in entries:
        changes.salvage(access, entry.id)


def _is_participant(workspace: Workspace, pseudonym: str) -> bool:
    if any(entry.session and entry.session.has(pseudonym) for entry in _entries(workspace)):
        return True
    known = workspace.sessions.participants() if workspace.exists else ()
    return name_key(pseudonym) in [name_key(one.pseudonym) for one in known]


def _erase_participant(workspace: Workspace, arguments: Namespace) -> None:
    name = arguments.pseudonym
    if not _is_participant(workspace, name):
        raise BadInput(f"There is no participant called “{name}”.")
    terminal.confirm(f"Erase {name}'s voice, and all unlabelled audio, from their sessions?", assumed=arguments.yes)
    for note in erasure.erase_participant(terminal.access(workspace), name):
        terminal.say(note)


_ACTIONS = {
    "list": _list,
    "import": _import,
    "export": _export,
    "delete": _delete,
    "salvage": _salvage,
    "erase-participant": _erase_participant,
}


def run(arguments: Namespace) -> None:
    workspace = terminal.workspace(create=arguments.action == "import")
    _ACTIONS[arguments.action or "list"](workspace, arguments)
