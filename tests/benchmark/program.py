"""The app as users start it, with none of the benchmark's own code or sound in its memory."""

import os
import subprocess
import time
from pathlib import Path

from material import report, speech

from ava_engine.runtime.protection.beacon import app_status
from ava_engine.runtime.workspace import Workspace
from samples import PASSWORD, PIN, wav


def has_window():
    return not subprocess.run(["xdotool", "search", "--onlyvisible", "--name", "^AVA"], capture_output=True).returncode


def memory_kb(pid):
    """[resident, proportional] of a process and its children. The second counts a shared library's pages once."""
    process = Path("/proc", str(pid))
    fields = dict(line.split()[:2] for line in (process / "smaps_rollup").read_text().splitlines())
    children = [memory_kb(child) for file in process.glob("task/*/children") for child in file.read_text().split()]
    return [sum(each) for each in zip([int(fields["Rss:"]), int(fields["Pss:"])], *children, strict=True)]


def run(home):
    environment = os.environ | {"AVA_HOME": str(home)}
    times = []
    for _ in range(3):
        started = time.perf_counter()
        with subprocess.Popen(["avagui"], stderr=subprocess.DEVNULL, env=environment) as app:
            while not has_window():
                time.sleep(0.03)
            times.append(time.perf_counter() - started)
            app.kill()
    report("avagui, to its window", f"{min(times):.2f} s")

    workspace = Workspace(home, password=PASSWORD)
    access = workspace.access()
    access.change_settings(protecting=True)
    access.set_pin(PIN)
    with subprocess.Popen(["avagui"], stderr=subprocess.DEVNULL, env=environment) as app:
        subprocess.run(["paplay", wav(home.with_suffix(".wav"), speech(20, "same-day"))], check=True)
        is_protecting = app_status(workspace).protecting
        resident_kb, proportional_kb = memory_kb(app.pid)
        app.kill()
    assert is_protecting
    report(
        "Memory of all its processes, live: resident; proportional", f"{resident_kb >> 10}; {proportional_kb >> 10} MB"
    )
