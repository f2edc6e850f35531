"""Adds to a profile: more speech, perhaps on a new microphone, or the ten digits in the person's own language."""

import secrets
from collections.abc import Sequence

from ava_engine.enrollment.script import Prompt, digit_rows, harvard_sentences, lively_lines
from ava_engine.enrollment.takes import Take
from ava_engine.runtime.passphrases import check_digit_take
from ava_engine.runtime.people import enrolling
from ava_engine.runtime.records import Profile
from ava_engine.runtime.workspace import Access
from ava_engine.values import Floats
from avagui.guard import Guard
from avagui.shell import Shell
from avagui.widgets.takes import Check, RecordTakes
from avagui.words import tr

_SENTENCES = 6


def _takes(prompts: Sequence[Prompt], recordings: Sequence[Floats], microphone: str = "") -> list[Take]:
    pairs = zip(prompts, recordings, strict=False)
    return [Take.of(samples, prompt.kind, prompt.text, microphone) for prompt, samples in pairs]


def _record(
    shell: Shell,
    guard: Guard,
    profile: Profile,
    prompts: Sequence[Prompt],
    *,
    title: str,
    advice: str,
    check: Check | None = None,
) -> None:
    def begin(access: Access) -> None:
        def recorded(recordings: list[Floats], microphone: str) -> None:
            takes = _takes(prompts, recordings, microphone)
            shell.busy(title, lambda progress: enrolling.add_speech(access, profile, takes, progress))

        guard.hold(access)
        sheet = RecordTakes(shell.window, title, advice, prompts, shell.settings.microphone, recorded, check)
        sheet.finished.connect(guard.release)

    shell.with_access(title, begin)


def add_speech(shell: Shell, guard: Guard, profile: Profile) -> None:
    prompts = [*harvard_sentences(secrets.randbits(32), _SENTENCES), *lively_lines()]
    advice = tr("Read each sentence aloud, or say something of your own.")
    _record(shell, guard, profile, prompts, title=tr("Add speech"), advice=advice)


def record_digits(shell: Shell, guard: Guard, profile: Profile) -> None:
    prompts = digit_rows(secrets.randbits(32))
    advice = tr("Say the digits one by one, in the language that you want for challenges and check-ins.")

    def check(prompt: Prompt, samples: Floats, earlier: Sequence[Floats]) -> None:
        check_digit_take(prompt.text, samples, _takes(prompts, earlier))

    _record(shell, guard, profile, prompts, title=tr("Record the digits"), advice=advice, check=check)
