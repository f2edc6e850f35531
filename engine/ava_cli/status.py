import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from ava_cli import meter, terminal
from ava_engine.runtime.protection.beacon import AppStatus, app_status
from ava_engine.runtime.protection.status import ProtectionState


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It needs neither the password nor the PIN, and exits with 0 whether or not the app runs."
    parser.add_argument("--json", action="store_true", help="one object, for scripts")


def _sentences(status: AppStatus) -> list[str]:
    if not status.running:
        return ["AVA is not running."]
    words = meter.WORDS[status.state].capitalize()
    sentences = [f"Protecting: {words.lower()}" if status.protecting else words]
    sentences[0] += "" if words.endswith("?") else "."
    if status.reason:
        sentences.append(status.reason)
    if status.seconds_left is not None:
        what = "Resumes" if status.state == ProtectionState.PAUSED else "Locks"
        sentences.append(f"{what} in {status.seconds_left} s.")
    if status.check_in_due:
        sentences.append("A check-in is due.")
    return sentences


def run(arguments: Namespace) -> None:
    status = app_status(terminal.workspace(open_store=False))
    print(json.dumps(asdict(status), ensure_ascii=False) if arguments.json else " ".join(_sentences(status)))
