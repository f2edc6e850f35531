"""Whether the real window's memory stays flat: by the clock, and over a working day of audio at full speed."""

from bench_window import memory_mb
from material import report, speech

from ava_engine.devices.sources import Playback
from ava_engine.values import RATE_HZ, AudioBlock
from driver import pause
from samples import PIN

HOURS_PUSHED = 8


class Torrent(Playback):
    def __init__(self, talk):
        super().__init__("torrent", list)
        self._seconds, self.memory_mb = talk.reshape(-1, RATE_HZ), []

    def blocks(self, stop):
        for second in range(3600 * HOURS_PUSHED):
            yield AudioBlock(self._seconds[second % len(self._seconds)], RATE_HZ)
            if second % 3600 == 3599:
                self.memory_mb.append(memory_mb())


def listed(megabytes):
    return ", ".join(f"{one:.0f}" for one in megabytes) + " MB"


def run(bench, minutes):
    talk, guard, found = speech(30, "same-day"), bench.window.guard, []
    for seconds in (20, *[20 * minutes] * 3):
        bench.hear(talk, seconds)
        found.append(memory_mb())
    report(f"Memory while live: at first, and after each third of {minutes:g} minutes", listed(found))
    source = Torrent(talk)
    controller = bench.window.shell.controller
    controller.stop(controller.prove(PIN))
    guard.play(source)
    while guard.status.is_playing:
        pause(1)
    report(f"Memory after each of {HOURS_PUSHED} hours of speech pushed through it", listed(source.memory_mb))
