"""Wall time and peak memory of whole programs."""

import os
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from material import report, speech

from ava_engine.runtime.workspace import Workspace
from ava_engine.store.vault import new_id
from ava_engine.values import RATE_HZ
from samples import PASSWORD, clip, wav


def ava(*words, cores=None):
    """(seconds, peak MB), on Linux."""
    started, peak_kb = time.perf_counter(), 0
    pinned = ["taskset", "--cpu-list", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))] if cores else []
    process = subprocess.Popen([*pinned, "ava", *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while process.poll() is None:
        with Path(f"/proc/{process.pid}/status").open() as status:
            peak_kb = max([peak_kb, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
        time.sleep(0.005 if time.perf_counter() - started < 5 else 0.1)
    assert process.returncode == 0, process.stderr.read()
    return time.perf_counter() - started, peak_kb / 1024


def line(what, *words):
    before_s, (seconds, megabytes) = sum(os.times()[2:4]), ava(*words)
    report(what, f"{seconds:.2f} s, {megabytes:.0f} MB, {sum(os.times()[2:4]) - before_s:.1f} s of processor time")
    return seconds


def enroll(scratch):
    line("ava enroll, 120 s", "enroll", "Owner", wav(scratch / "enroll.wav", speech(120)), "--consent")


def run(scratch):
    report("ava --help", f"{min(ava('--help')[0] for _ in range(5)):.2f} s")
    line("ava check-in, 6 s", "check-in", "Owner", wav(scratch / "short.wav", speech(6, "same-day")))
    line("ava score, 6 s", "score", scratch / "short.wav", "--all")
    line(
        "ava phrase",
        "phrase",
        wav(scratch / "a.wav", clip("john", "phrase")),
        "--reference",
        wav(scratch / "b.wav", clip("cori", "phrase")),
    )
    one = line("ava score, 5 minutes, 1 profile", "score", wav(scratch / "test.wav", speech(300, "later")), "--all")
    store = Workspace(password=PASSWORD).profiles
    owner = store.named("Owner")
    copies = [
        store.commit(replace(owner, id=new_id(), name=f"Z{number}", revision=""), (), store.voice(owner))
        for number in range(29)
    ]
    many = line("ava score, 5 minutes, 30 profiles", "score", scratch / "test.wav", "--all")
    report("30 profiles against one", f"{many / one:.1f} times")
    for profile in copies:
        store.erase(profile.id)


def two_cores(scratch):
    """Eight recordings of three minutes."""
    wav(scratch / "many/enroll/Owner/a.wav", speech(30))
    talk = np.concatenate([speech(165, "later"), clip("cori", "talk")[: 15 * RATE_HZ]])
    files = [wav(scratch / f"many/test/{number}.wav", np.roll(talk, number)) for number in range(8)]
    for file in files:
        Path(file).with_suffix(".txt").write_text("0\t165\tOwner\n165\t180\tGuest\n")
    for words in (("score", *files, "--all"), ("evaluate", scratch / "many")):
        one, two = (ava(*words, cores=cores)[0] for cores in (1, 2))
        report(f"ava {words[0]}, 8 files: one core; two", f"{one:.1f} s; {two:.1f} s; {one / two:.2f} times as fast")


def long_files(scratch, hours):
    """Evaluation of the longer one, and scoring of both."""
    wav(scratch / "set/enroll/Owner/a.wav", speech(120))
    piece, path, found = (
        np.concatenate([speech(45, "later"), clip("cori", "talk")[: 15 * RATE_HZ]]),
        scratch / "set/test/a.wav",
        [],
    )
    path.parent.mkdir()
    for minutes in (round(6 * hours), round(60 * hours)):
        with soundfile.SoundFile(path, "w", RATE_HZ, 1) as file:
            for _ in range(minutes):
                file.write(piece)
        found.append(line(f"ava score, {minutes} minutes", "score", path, "--all"))
    report("Ten times the audio takes", f"{found[1] / found[0]:.1f} times as long")
    path.with_suffix(".txt").write_text(
        "".join(f"{at}\t{at + 45}\tOwner\n{at + 45}\t{at + 60}\tGuest\n" for at in range(0, 60 * minutes, 60))
    )
    line(f"ava evaluate, {minutes} minutes", "evaluate", scratch / "set")
