"""A real window at the virtual desk, protecting, and what its processes use."""

import multiprocessing
import os
import subprocess
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QObject

from ava_engine.runtime.workspace import Workspace
from driver import open_window, pause, until
from samples import PASSWORD, PIN, wav


def own_processes():
    return [
        Path("/proc", str(pid)) for pid in (os.getpid(), *(child.pid for child in multiprocessing.active_children()))
    ]


def cpu_s():
    ticks = (path.joinpath("stat").read_text().rpartition(")")[2].split()[11:13] for path in own_processes())
    return sum(int(tick) for both in ticks for tick in both) / os.sysconf("SC_CLK_TCK")


def memory_mb():
    return (
        sum(int(path.joinpath("statm").read_text().split()[1]) for path in own_processes())
        * os.sysconf("SC_PAGESIZE")
        / 2**20
    )


class Bench(QObject):
    def __init__(self):
        super().__init__()
        self.workspace, self.paints = Workspace(password=PASSWORD), []
        self.access = self.workspace.access()
        self.access.change_settings(protecting=True)
        self.access.set_pin(PIN)
        self.window = open_window(self.workspace)
        self.window.resize(1280, 800)
        until(lambda: self.window.guard.status.state == "deaf")  # The idle desk gives exact zeros.

    def count_paints(self):
        self.window.pages["Live"].timeline.canvas.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.paints.append(time.perf_counter())
        return False

    def hear(self, samples, seconds, *, outputs=("room",)):
        """(% of a core, frames a second) while this is played over and over. The room is the microphone's."""
        path = wav(Path(os.environ["DESK_DIR"], "bench.wav"), samples)
        players = "".join(f'paplay --latency-msec=100 --device={output} "$0" & ' for output in outputs)
        with subprocess.Popen(["sh", "-c", f"while :; do {players}wait; done", path], start_new_session=True) as player:
            pause(2)
            before, self.paints[:] = cpu_s(), []
            pause(seconds)
            found = 100 * (cpu_s() - before) / seconds, len(self.paints) / seconds
            os.killpg(player.pid, 9)
        assert self.window.guard.is_listening
        return found
