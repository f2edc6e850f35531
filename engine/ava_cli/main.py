"""Parses the command line and turns failures into one sentence and an exit status."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from ava_engine.errors import AvaError

COMMANDS = {
    "demo": "watch sample voices enroll, speak and cause a lock; needs no microphone",
    "enroll": "train and store a profile from recordings",
    "check-in": "adapt a profile to today's voice and room",
    "score": "judge recordings, a CSV row every 100 ms",
    "listen": "show the live meter in the terminal",
    "status": "say what the running app is doing",
    "phrase": "match recordings against spoken references of a phrase",
    "profiles": "list, rename, trust, export, import or delete profiles, and choose the owner",
    "sessions": "list, import, export or delete labelled sessions",
    "evaluate": "measure errors on a folder of labelled audio, with a report",
    "models": "list, install, add, choose or remove pretrained models",
    "train-background": "build the HMM's background model from your own audio",
    "settings": "show or change settings",
    "pin": "set the PIN, or reset it with the recovery code",
    "doctor": "check audio, models, keyring and locking",
}
_EPILOG = """\
environment:
  AVA_HOME      the folder that holds profiles and settings
  AVA_PASSWORD  encrypts the store in place of the OS keyring
  AVA_PIN       the PIN, for changes once one is set

exit status: 0 done, 1 refused, 2 bad usage or unreadable input"""


def _parse(words: Sequence[str]) -> argparse.Namespace:
    description = "Active Voice Authentication. `avagui` opens the app; this does the rest."
    parser = argparse.ArgumentParser(
        "ava", None, description, _EPILOG, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if words and words[0] == name:  # Only the chosen command is imported, so that help comes at once.
            module = importlib.import_module(f"ava_cli.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words or ["--help"])


def execute(words: Sequence[str]) -> int:
    try:
        arguments = _parse(words)
        status = arguments.run(arguments)
        sys.stdout.flush()
    except AvaError as error:
        print(f"ava: {error}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"ava: {error.filename or 'A file'} could not be used: {error.strerror}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("ava: Interrupted.", file=sys.stderr)
        return 130
    return int(status or 0)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Saves starting threads that AVA would not use.
    # Names and paths can hold any character, which a Windows pipe's code page cannot.
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    sys.exit(execute(sys.argv[1:]))
