import csv
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ava_cli import terminal
from ava_engine.audio.decode import read_audio
from ava_engine.errors import Refused
from ava_engine.inference import on_all_cores
from ava_engine.passphrase.match import LEAST_DISTINCTIVENESS
from ava_engine.passphrase.methods import METHODS
from ava_engine.passphrase.utterance import LONGEST_PHRASE_S, Utterance, utterance
from ava_engine.runtime.passphrases import matcher_for, method_for


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "It checks the words, not the speaker. Columns: file, score (higher is closer, and 0 is the "
        "threshold; empty without speech), match (yes or no), reason, and confidence (that the words are right, "
        f"from 0 to 1). A recording can be up to {LONGEST_PHRASE_S} seconds long."
    )
    parser.add_argument("audio", metavar="AUDIO", nargs="+")
    parser.add_argument(
        "--reference", metavar="AUDIO", action="append", required=True, help="may be given several times"
    )
    parser.add_argument("--method", choices=METHODS, help="default: whisper once it is installed, otherwise phones")


def _said(file: str) -> Utterance:
    return utterance(read_audio(Path(file), longest_s=LONGEST_PHRASE_S))


def run(arguments: Namespace) -> None:
    references = [_said(file) for file in arguments.reference]
    for file, said in zip(arguments.reference, references, strict=True):
        if not said.seconds:
            raise Refused(f"The reference {file} holds no speech.")
    matcher = matcher_for(method_for(terminal.workspace(open_store=False), arguments.method), references)
    if matcher.distinctiveness < LEAST_DISTINCTIVENESS:
        terminal.say(
            "For this method the reference is much like other phrases, so its threshold is high: "
            f"about {1 - matcher.distinctiveness:.0%} of right attempts by other people will fail. Use a longer phrase."
        )

    def row(file: str) -> tuple[str, ...]:
        found = matcher.match(_said(file))
        return (
            file,
            "" if found.score is None else f"{found.score:.6f}",
            "yes" if found.is_match else "no",
            found.reason,
            "" if found.confidence is None else f"{found.confidence:.4f}",
        )

    rows = on_all_cores(row, arguments.audio)
    csv.writer(sys.stdout, lineterminator="\n").writerows([("file", "score", "match", "reason", "confidence"), *rows])
