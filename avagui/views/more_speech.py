"""Adds to a profile: more speech, perhaps on a new microphone, or the ten digits in the person's own language."""

import secrets
from collections.abc import Sequence

from ava_engine.enrollment.script import Prompt, harvard_sentences
from ava_engine.enrollment.takes import Take
from ava_engine.runtime.people import enrolling
from ava_engine.runtime.records import Profile
from ava_engine.runtime.workspace import Access
from ava_engine.values import Floats
from avagui.guard import Guard
from avagui.shell import Shell
from avagui.widgets.takes import RecordTakes
from avagui.words import tr

_SENTENCES = 8


def _record(shell: Shell, guard: Guard, profile: Profile, title: str, advice: str, prompts: Sequence[Prompt]) -> None:
    def begin(access: Access) -> None:
        def recorded(takes: list[Floats], microphone: str) -> None:
            made = [
                Take.of(samples, prompt.kind, prompt.text, microphone)
                for samples, prompt in zip(takes, prompts, strict=True)
            ]
            shell.busy(title, lambda progress: enrolling.add_speech(access, profile, made, progress))

        guard.hold(access)
        RecordTakes(shell.window, title, advice, prompts, shell.settings.microphone, recorded).finished.connect(
            guard.release
        )

    shell.with_access(title, begin)


def add_speech(shell: Shell, guard: Guard, profile: Profile) -> None:
    advice = tr("Read each sentence aloud, or say something of your own.")
    _record(shell, guard, profile, tr("Add speech"), advice, harvard_sentences(secrets.randbits(32), _SENTENCES))


def record_digits(shell: Shell, guard: Guard, profile: Profile) -> None:
    advice = tr("Say each digit in the language that you want to use for challenges and check-ins.")
    _record(
        shell, guard, profile, tr("Record the digits"), advice, [Prompt("digits", str(digit)) for digit in range(10)]
    )
