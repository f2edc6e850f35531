"""How AVA fares on this machine's hardware, in a form that its user can pass on: no sound, names or paths."""

import platform
import re
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from importlib import metadata
from typing import Any

import numpy as np

from ava_engine.devices.audio_process import describe_inputs
from ava_engine.devices.screen_lock import Locker, system_lockers
from ava_engine.devices.sources import Microphone
from ava_engine.errors import DeviceError
from ava_engine.inference import CORES
from ava_engine.runtime import demo
from ava_engine.runtime.models.catalog import BUNDLED, HUB, network_in_use
from ava_engine.runtime.people.voices import guard_pipeline
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import RATE_HZ, AudioBlock, Gap, no_progress

LISTEN_S = 12.0
Section = dict[str, Any]


def _nameless(message: str) -> str:
    """A device's name often holds its owner's. Messages give such names in quotation marks."""
    return re.sub("“.*”", "“…”", message, flags=re.DOTALL)


def _attempt(measure: Callable[[], object]) -> object:
    try:
        return measure()
    except Exception as error:  # One broken part must not hide the others. Only a device's message holds no path.
        return {"failed": _nameless(str(error)) if isinstance(error, DeviceError) else type(error).__name__}


def _system(workspace: Workspace) -> Section:
    network = network_in_use(workspace)
    return {
        **{package: metadata.version(package) for package in ("ava", "numpy", "onnxruntime")},
        "platform": platform.platform(),
        "python": platform.python_version(),
        "is_frozen": hasattr(sys, "frozen"),
        "cores": CORES,
        "speaker_model": network if network in (BUNDLED, *HUB) else "added from a file",
    }


def _listening(workspace: Workspace) -> Section:
    """First as with the window showing, and then as out of sight."""
    microphone = Microphone(workspace.settings.microphone)
    arrivals_s = []
    gaps_s: dict[str, float] = {}
    heard_s = 0.0
    played_s = 0.0
    peak = 0.0
    could_hear_playback = False
    started = time.monotonic()
    with closing(microphone.blocks(threading.Event())) as items:
        for item in items:
            elapsed_s = time.monotonic() - started
            if isinstance(item, Gap):
                reason = _nameless(item.reason)
                gaps_s[reason] = round(gaps_s.get(reason, 0) + item.length_samples / RATE_HZ, 2)
            else:
                arrivals_s.append(elapsed_s)
                heard_s += len(item.samples) / item.rate_hz
                if item.playback is not None and item.playback.any():
                    played_s += len(item.samples) / item.rate_hz
                peak = max(peak, float(np.abs(item.samples).max(initial=0)))
            could_hear_playback |= microphone.hears_playback
            microphone.is_displayed = elapsed_s < LISTEN_S / 2
            if elapsed_s > LISTEN_S:
                break
    return {
        "first_block_after_s": round(arrivals_s[0], 2) if arrivals_s else None,
        "longest_wait_s": round(float(np.diff(arrivals_s).max(initial=0)), 2),
        "heard_s": round(heard_s, 1),
        "peak_dbfs": round(20 * np.log10(peak)) if peak else None,
        "gaps_s": gaps_s,
        "mute_was_noticed": Microphone.MUTED in gaps_s,
        "loopback": {
            "opened": could_hear_playback,
            "played_s": round(played_s, 1),
            "problem": _nameless(microphone.playback_problem),
        },
    }


def _lock_state(locker: Locker) -> object:
    return _attempt(lambda: "locked" if locker.is_locked() else "unlocked")


def _locks(workspace: Workspace) -> Section:
    """It asks each way of locking for its state, and locks nothing."""
    states = {type(locker).__name__: _lock_state(locker) for locker in system_lockers()}
    return {"system_lock_is_chosen": workspace.settings.os_lock, "states": states}


def _timings() -> Section:
    """Of the demo's synthetic voice on the bundled models, so that machines can be compared."""
    with demo.throwaway_workspace() as workspace:
        started = time.monotonic()
        profile = demo.enroll_sample_voice(workspace, no_progress)
        enrolling_s = time.monotonic() - started
        pipeline = guard_pipeline(workspace, profile)
    speech = demo.sample_voice(demo.OWNER, "talk")[: 10 * RATE_HZ]
    started = time.process_time()
    for block in np.array_split(speech, 100):
        pipeline.push(AudioBlock(block, RATE_HZ))
    share = (time.process_time() - started) / (len(speech) / RATE_HZ)
    return {"enrolling_s": round(enrolling_s, 1), "share_of_a_core_in_speech": round(share, 3)}


def hardware_report(workspace: Workspace) -> Section:
    """It listens for `LISTEN_S` near its start."""
    return {
        "system": _attempt(lambda: _system(workspace)),
        "listening": _attempt(lambda: _listening(workspace)),
        "devices": _attempt(lambda: describe_inputs(workspace.settings.microphone)),
        "locks": _attempt(lambda: _locks(workspace)),
        "timings": _attempt(_timings),
    }
