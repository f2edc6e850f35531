"""Checks that AVA can hear, score, keep its key and lock on this machine."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np

from ava_engine.devices.audio_process import START_LIMIT_S
from ava_engine.devices.screen_lock import system_lockers
from ava_engine.devices.sources import Microphone
from ava_engine.enrollment.train import windows_of
from ava_engine.errors import AvaError, BadInput, DeviceError, Refused
from ava_engine.runtime import repair
from ava_engine.runtime.demo import sample_voice
from ava_engine.runtime.live import explain
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.passphrases import method_for
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.damage import Damage
from ava_engine.store.vault import secure_keyring
from ava_engine.values import Gap


@dataclass(frozen=True)
class Finding:
    topic: str
    is_well: bool
    detail: str
    damage: tuple[Damage, ...] = ()
    """These may name a person or a session."""


def _audio(workspace: Workspace) -> str:
    microphone, seconds, peak = Microphone(workspace.settings.microphone), 0.0, 0.0
    deadline = time.monotonic() + START_LIMIT_S + 1
    with closing(microphone.blocks(threading.Event())) as items:
        for item in items:
            if not isinstance(item, Gap):
                seconds, peak = seconds + len(item.samples) / item.rate_hz, max(peak, float(np.abs(item.samples).max()))
            elif item.reason == Microphone.ASKING:
                deadline = time.monotonic() + START_LIMIT_S
            elif item.reason != Microphone.WAITING or time.monotonic() > deadline:
                raise DeviceError(item.reason)
            if seconds > 1:
                break
    if not peak:
        raise DeviceError(
            f"{microphone.name} gives only zeros: it is muted, gates its silence, or is not allowed for AVA."
        )
    return f"{microphone.name}, peak {20 * np.log10(peak):.0f} dBFS."


def _models(workspace: Workspace) -> str:
    models = current_models(workspace)
    clips = [("ljspeech", "phrase"), ("ljspeech", "other-phrase"), ("john", "phrase")]
    first, same, other = (
        models.network.embed(windows_of(models, [sample_voice(*clip)])).mean(axis=0) for clip in clips
    )
    if not first @ same > first @ other:
        raise Refused(f"The speaker model “{models.network_name}” cannot tell the sample voices apart.")
    return f"Speakers: {models.network_name}. Passphrases: {method_for(workspace).name}."


def _keyring(workspace: Workspace) -> str:
    backend = secure_keyring()
    return f"{backend.name} is available." if backend else "There is none, so a password protects the store."


class _StoreDamaged(BadInput):
    def __init__(self, found: list[Damage]) -> None:
        super().__init__(f"Damaged records: {len(found)}.")
        self.found = found


def _store(workspace: Workspace) -> str:
    if not workspace.exists:
        return f"Nothing is stored yet in {workspace.home.folder}."
    if found := repair.find_damage(workspace):
        raise _StoreDamaged(found)
    if left := repair.unfinished(workspace):
        raise BadInput(f"Work that was cut short could not be cleared; a disk may be full or gone: {', '.join(left)}.")
    counts = f"profiles: {len(workspace.profiles.all())}, sessions: {len(workspace.sessions.ids())}"
    detail = f"All is intact in {workspace.home.folder} ({counts}); {'a' if workspace.has_pin else 'no'} PIN is set."
    if aside := repair.count_set_aside(workspace):
        detail += f" Damaged records set aside: {aside}; `ava doctor --erase-set-aside` erases them."
    return detail


def _locking(workspace: Workspace) -> str:
    for locker in system_lockers():
        with suppress(Exception):  # No such service on this desktop.
            locker.is_locked()
            return (
                "The system lock is in use."
                if workspace.settings.os_lock
                else "The curtain is in use. “Test lock” in Settings tries the system lock."
            )
    if workspace.settings.os_lock:
        raise AvaError("The system lock is chosen but does not answer, so the curtain would be used.")
    return "No system lock answers here, so the curtain is in use."


def examine(workspace: Workspace) -> Iterator[Finding]:
    checks: dict[str, Callable[[Workspace], str]] = {
        "Audio": _audio,
        "Models": _models,
        "Keyring": _keyring,
        "Store": _store,
        "Locking": _locking,
    }
    for topic, check in checks.items():
        try:
            yield Finding(topic, True, check(workspace))
        except _StoreDamaged as error:
            yield Finding(topic, False, str(error), tuple(error.found))
        except Exception as error:  # One broken part must not hide the state of the others.
            yield Finding(topic, False, explain(error))
