"""Processor time and delays of the real window."""

import subprocess
import threading
import time

import numpy as np
from material import report, speech
from PySide6.QtCore import QTimer

from ava_engine.audio.resample import to_pcm
from ava_engine.enrollment.takes import Consent, Take
from ava_engine.evaluation.labels import Label
from ava_engine.pipeline import Heard
from ava_engine.runtime.passphrases import Examiner
from ava_engine.runtime.people import enrolling
from ava_engine.store.phrases import Phrase, Reference
from ava_engine.store.sessions import Session
from ava_engine.store.tape import ROW
from avagui.bridge import Job
from avagui.sessions.review import Review
from driver import pause, until, visible
from samples import clip, hiss


def processor(bench):
    talk = speech(30, "same-day")
    report("Live view, 1280 × 800, scoring", "{:.1f}% of a core at {:.1f} fps".format(*bench.hear(talk, 20)))
    bench.window.hide()
    speaking, silent = (bench.hear(sound, 15)[0] for sound in (talk, hiss(30)))
    video = bench.hear(clip("cori", "enroll"), 15, outputs=("speakers", "room"))[0]
    report(
        "Out of sight: during speech; in silence; a video", f"{speaking:.1f}%; {silent:.1f}%; {video:.1f}% of a core"
    )
    bench.window.show()
    pause(1)


def latency(bench):
    window, paints = bench.window, bench.paints
    sent, arrived = [], []

    def send_bursts(pipe):
        started = time.perf_counter()
        for block in range(1500):
            time.sleep(max(0, started + block / 100 - time.perf_counter()))
            sent.extend([time.perf_counter()] * (block % 37 == 0 and block > 100))
            pipe.write(to_pcm(hiss(0.01, 0.2 if block % 37 == 0 and block > 100 else 1e-4)))

    def note(events):
        arrived.extend(
            time.perf_counter() for event in events if isinstance(event, Heard) and event.frames.mean(axis=1).max() > 17
        )

    window.guard.listened.connect(note)
    with subprocess.Popen(
        ["pacat", "--rate=16000", "--channels=1", "--latency-msec=20"], stdin=subprocess.PIPE, bufsize=0
    ) as player:
        (sender := threading.Thread(target=send_bursts, args=(player.stdin,))).start()
        until(lambda: not sender.is_alive())
        pause(0.5)
    shown = np.array(paints)[np.searchsorted(paints, np.array(arrived)[np.searchsorted(arrived, sent)])]
    report(
        "A sound to its column, with the desk's own delay; 95th percentile",
        f"{1000 * np.percentile(shown - sent, 95):.0f} ms",
    )


def ticking():
    """(timer, times), for the gaps between the times to show how late a frame would be."""
    ticks = [time.perf_counter()]
    (timer := QTimer(interval=10)).timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    return timer, ticks


def enrollment(bench):
    window, workspace, access = bench.window, bench.workspace, bench.access
    done, takes = [], [Take.of(speech(120), "file")]
    _timer, ticks = ticking()
    Job(
        window,
        lambda progress: enrolling.enroll(access, "Again", takes, Consent.now(), progress),
        done.append,
        done.append,
    )
    until(lambda: done)
    report(
        "Enrollment of 120 s in the app; the latest frame",
        f"{ticks[-1] - ticks[0]:.1f} s; {1000 * np.diff(ticks).max():.0f} ms",
    )

    workspace.phrases.save(phrase := Phrase("1", "Phrase", (Reference(Take.of(speech(4), "phrase")),)))
    for name, asked in (("a phrase", phrase), ("a challenge", None)):
        examiner, started = Examiner(workspace, done[0], asked), time.perf_counter()
        examiner.examine(speech(4, "same-day"))
        report(f"First verdict on 4 s, for {name}", f"{1000 * (time.perf_counter() - started):.0f} ms")


def long_session(bench):
    window, workspace, access, talk = bench.window, bench.workspace, bench.access, speech(30, "same-day")
    labels = tuple(Label(at * 160_000, (at + 1) * 160_000, "AB"[at % 2]) for at in range(720))
    session = Session("1", "Long", 0.0, ("A", "B"), labels=labels)
    rows = np.zeros(5, ROW)
    with workspace.sessions.creating(session) as writer:
        for record in range(14_400):
            rows["end"], rows["llr"] = 8000 * record + 1600 * np.arange(5), np.sin(record / 20 + np.arange(5))
            writer.append(to_pcm(talk[record % 60 * 8000 :][:8000]), rows)
        workspace.sessions.save(session)
    window.shell.with_access = lambda purpose, then: then(access)
    page = window.show_page("Sessions")
    until(lambda: page.sessions)
    page.table.selectRow(0)
    started = time.perf_counter()
    page.review()
    tracks = until(lambda: visible(Review))[0].tracks
    until(lambda: tracks._image.image is not None)
    opened_s, (_timer, ticks) = time.perf_counter() - started, ticking()
    for step in range(100):
        tracks.look_at(3000 + step, 60)
        pause(0.016)
    report(
        "A two-hour session: to open; the latest frame while scrolling",
        f"{opened_s:.2f} s; {1000 * np.diff(ticks).max():.0f} ms",
    )


def run(bench):
    bench.count_paints()
    latency(bench)  # First: for a while after a video, the microphone waits for the playback.
    processor(bench)
    bench.window.guard.hold(bench.access)
    enrollment(bench)
    long_session(bench)
