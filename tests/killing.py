"""Kills imports, erasures and exports at random moments, and checks the store after each.

Run as a program, so that it forks a process without threads: killing.py FOLDER PROCESSES_AT_ONCE KILLS
"""

import os
import random
import shutil
import signal
import sys
import time
import traceback
import wave
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from ava_engine.errors import Refused
from ava_engine.runtime import workspace as workspaces
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.people import erasure
from ava_engine.runtime.sessions import changes, exporting, importing
from ava_engine.store.home import Home
from ava_engine.store.vault import Vault

RATE_HZ = 16000
SPANS_S = {"Alice": (0, 1), "Bob": (2, 3), "Carol": (4, 5)}
PCM = np.random.default_rng(0).integers(1, 9000, 5 * RATE_HZ, np.int16)

folder = Path(sys.argv[1])
workspaces.open_vault = lambda home, password: Vault(home, bytes(32))  # Deriving a key would take most of the time.
described = exporting.manifest(current_models(workspaces.Workspace(folder / "home")))
exporting.current_models = lambda workspace: None
exporting.manifest = lambda models, **notes: {**described, **notes}


def start():
    return workspaces.Workspace(folder / "home").access()


def bring(access):
    importing.import_session(access, folder / "talk.wav", folder / "talk.txt")


def work(task, seed):
    access = start()
    generator = random.Random(seed)
    while True:
        sessions = access.workspace.sessions.all()
        with suppress(Refused):  # The other process has deleted the session.
            if task == "import":
                bring(access)
                changes.delete_sessions(access, [one.id for one in sessions[2:]])
            elif task == "export":
                target = folder / "exports" / f"{generator.random()}"
                if generator.random() < 0.5:
                    target.mkdir()
                exporting.export_sessions(access, sessions[:2], target, "rttm")
            else:
                erasure.erase_participant(access, task)
                bring(access)


def check_sessions(workspace):
    entries = workspace.sessions.scan()
    assert not [entry.damage for entry in entries if entry.damage]
    for entry in entries:
        session, tape = workspace.sessions.open(entry.session)
        pcm = np.rint(tape.read(0, 99 * RATE_HZ) * 32768)
        assert len(pcm) == len(PCM) and "Carol" in session.participants
        assert tuple(label.speaker for label in session.labels) == session.participants
        for name, (start_s, end_s) in SPANS_S.items():
            span = slice(start_s * RATE_HZ, end_s * RATE_HZ)
            assert (pcm[span] == (PCM[span] if name in session.participants else 0)).all(), name
    assert "Carol" in [one.pseudonym for one in workspace.sessions.participants()]
    listed = {f"sessions/{entry.id}/session.ava" for entry in entries} | {
        entry.session.tape_folder for entry in entries
    }
    assert set(workspace.home.names("sessions/*/*")) == listed
    assert len(workspace.home.names("sessions/*")) == len(entries)
    assert not any(workspace.home.names(f"{part}/*") for part in ("erasures", "exports", "claims"))


def check_exports():
    for export in (folder / "exports").iterdir():
        parts = {path.name for path in export.iterdir()}
        assert not export.name.startswith(".") and parts in (set(), {"test", "kaldi", "manifest.json"}), parts
        assert all(path.stat().st_size > PCM.nbytes for path in export.rglob("*.wav"))
        shutil.rmtree(export)


def fork(task, seed):
    if child := os.fork():
        return child
    try:
        work(task, seed)
    finally:
        traceback.print_exc()
        os._exit(1)


def interrupted(home):
    found = {part for part in ("erasures", "exports") if home.names(f"{part}/*.ava")}
    return found | ({"imports"} if home.names("sessions/*/unfinished") else set())


def main(at_once, kills):
    (folder / "exports").mkdir()
    (folder / "talk.txt").write_text("".join(f"{start}\t{end}\t{name}\n" for name, (start, end) in SPANS_S.items()))
    with wave.open(str(folder / "talk.wav"), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes(PCM.tobytes())
    bring(start())
    began = time.monotonic()
    bring(start())
    one_step_s = time.monotonic() - began
    generator = random.Random(0)
    caught = Counter()
    for _ in range(kills // at_once):
        tasks = generator.sample(["import", "export", "Alice", "Bob"], at_once)
        children = [fork(task, generator.random()) for task in tasks]
        for child in children:
            time.sleep(generator.uniform(0, 4 * one_step_s))
            os.kill(child, signal.SIGKILL)
        assert all(os.WIFSIGNALED(os.waitpid(child, 0)[1]) for child in children)
        caught.update(interrupted(Home(folder / "home")))
        access = start()
        check_sessions(access.workspace)
        check_exports()
        changes.delete_sessions(access, [one.id for one in access.workspace.sessions.all()[2:]])
    print(*sorted(caught))


main(int(sys.argv[2]), int(sys.argv[3]))
