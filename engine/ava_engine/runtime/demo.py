"""The demonstration: synthetic voices enroll, speak and hand over, in a home that is thrown away."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ava_engine.assets import asset
from ava_engine.audio.decode import read_audio
from ava_engine.devices.sources import Playback
from ava_engine.enrollment.takes import Consent, Take
from ava_engine.runtime.people.enrolling import enroll
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.profiles import Profile
from ava_engine.values import RATE_HZ, AudioBlock, Floats, Progress

OWNER, INTRUDER = "ljspeech", "cori"
OWNER_NAME = "Synthetic voice A"
PIN = "1234"
TAKEOVER_S = 9


def sample_voice(voice: str, clip: str) -> Floats:
    return read_audio(asset("demo", voice, f"{clip}.opus"), longest_s=120)


@contextmanager
def throwaway_workspace() -> Iterator[Workspace]:
    """Its key is only ever in memory, so even after a crash nothing in it can be read."""
    with tempfile.TemporaryDirectory(prefix="ava-", ignore_cleanup_errors=True) as folder:
        yield Workspace(Path(folder), secrets.token_hex(16))


def enroll_sample_voice(workspace: Workspace, progress: Progress) -> Profile:
    takes = [Take.of(sample_voice(OWNER, "enroll"), "reading")]
    takes += [Take.of(sample_voice(OWNER, "phrase"), "phrase")]
    consent = Consent.now("A synthetic voice, which needs no consent.")
    return enroll(workspace.access(), OWNER_NAME, takes, consent, progress)


def handover(speed: float = 1.0) -> Playback:
    def read() -> list[AudioBlock]:
        owner, intruder = sample_voice(OWNER, "talk"), sample_voice(INTRUDER, "talk")
        return [
            AudioBlock(owner[: TAKEOVER_S * RATE_HZ], RATE_HZ),
            AudioBlock(intruder[TAKEOVER_S * RATE_HZ :], RATE_HZ),
        ]

    return Playback("Synthetic sample voices", read, speed=speed)
