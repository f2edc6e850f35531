from argparse import ArgumentParser, Namespace
from pathlib import Path

from ava_cli import terminal
from ava_engine.enrollment.takes import CONSENT_TEXT, Consent
from ava_engine.errors import BadInput, Refused
from ava_engine.names import clean_name
from ava_engine.runtime.people import enrolling


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="any text, up to 80 characters")
    parser.add_argument(
        "audio", metavar="AUDIO", nargs="+", type=Path, help="this person alone; two minutes in all is best"
    )
    parser.add_argument("--consent", action="store_true", help=f"confirm that the speaker has said: “{CONSENT_TEXT}”")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--add", action="store_true", help="add the speech to the profile of this name")
    existing.add_argument("--replace", action="store_true", help="discard the recordings of the profile of this name")


def run(arguments: Namespace) -> None:
    if not arguments.consent:
        raise BadInput("A voice is personal data: add --consent to confirm that the speaker agrees to AVA keeping it.")
    name, takes = clean_name(arguments.name), enrolling.takes_from_files(arguments.audio)
    workspace = terminal.workspace(create=True)
    if (existing := workspace.profiles.find(name)) and not (arguments.add or arguments.replace):
        raise Refused(f"There is already a profile named “{existing.name}”; use --add or --replace.")
    access = terminal.access(workspace)
    with terminal.progress_bar() as progress:
        if arguments.add:
            profile = enrolling.add_speech(access, workspace.profiles.named(name), takes, progress)
        else:
            profile = enrolling.enroll(access, name, takes, Consent.now(), progress, replacing=existing)
    terminal.say(f"Enrolled {profile.name} from {profile.speech_s:.0f} seconds of speech.")
