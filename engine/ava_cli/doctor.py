import json
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ava_cli import terminal
from ava_engine.errors import AvaError, BadInput, Cancelled
from ava_engine.runtime import repair
from ava_engine.runtime.doctor import examine
from ava_engine.runtime.records import Damage
from ava_engine.runtime.report import LISTEN_S, hardware_report
from ava_engine.runtime.workspace import Workspace


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "It listens for one second, keeps nothing and locks nothing. Exit status 1 means that a check failed."
    )
    parser.add_argument("--set-aside", action="store_true", help="move damaged records out of the way, without asking")
    parser.add_argument("--erase-set-aside", action="store_true", help="erase what has been set aside")
    parser.add_argument(
        "--report",
        metavar="FILE",
        nargs="?",
        type=Path,
        const=Path(time.strftime("ava-report-%Y%m%d-%H%M%S.json")),
        help="instead, try the devices, loopback, mute, lock and speed, and write a file with no voice data or names",
    )


def _report(workspace: Workspace, path: Path) -> None:
    if path.exists():
        raise BadInput(f"{path} already exists.")
    terminal.say(f"Listening for {LISTEN_S:.0f} s. Meanwhile play some sound, and mute and unmute the microphone.")
    text = json.dumps(hardware_report(workspace), indent=1, ensure_ascii=False)
    try:
        path.write_text(f"{text}\n", encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{path} could not be saved: {error.strerror}.") from error
    terminal.say(f"Wrote {path}. It holds no sound and no names, and has been sent nowhere.")


def _set_aside(workspace: Workspace, damage: Sequence[Damage]) -> None:
    if movable := [one for one in damage if one.can_set_aside]:
        repair.set_damage_aside(terminal.access(workspace), movable)
        terminal.say(f"Set aside, still encrypted: {', '.join(one.name for one in movable)}.")


def _offer(workspace: Workspace, damage: Sequence[Damage]) -> None:
    if any(one.name.startswith("sessions/") and one.people is not None for one in damage):
        terminal.say("To keep what can still be read of a session: ava sessions salvage ID")
    if not sys.stdin.isatty():
        terminal.say("To set aside what is damaged: ava doctor --set-aside")
        return
    with suppress(Cancelled):
        terminal.confirm("Set aside what is damaged, so that the rest can be used?", assumed=False)
        _set_aside(workspace, damage)


def run(arguments: Namespace) -> int:
    workspace = terminal.workspace(open_store=False)
    with suppress(AvaError):  # A store that will not open is one of the findings.
        workspace = terminal.workspace()
    if arguments.report:
        _report(workspace, arguments.report)
        return 0
    if arguments.set_aside and workspace.exists:
        _set_aside(workspace, repair.find_damage(workspace))
    if arguments.erase_set_aside and workspace.exists:
        repair.erase_set_aside(terminal.access(workspace))
    status = 0
    damage: list[Damage] = []
    for finding in examine(workspace):
        print(f"{'ok' if finding.is_well else 'PROBLEM':8}{finding.topic:9}{finding.detail}", flush=True)
        for one in finding.damage:
            print(f"{'':17}{one.description}", flush=True)
        damage += finding.damage
        status |= not finding.is_well
    if any(one.can_set_aside for one in damage):
        _offer(workspace, damage)
    return status
