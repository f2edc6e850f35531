"""Lays what the device plays beside each block from the microphone. It stays in memory for a few seconds."""

import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ava_engine.devices import loopback
from ava_engine.devices.audio_process import AudioProcess
from ava_engine.devices.sample_clock import TOLERANCE_S, SampleClock
from ava_engine.errors import DeviceError
from ava_engine.values import AudioBlock, Floats, Gap

_LEAD_S = 2 * TOLERANCE_S + 0.02
"""The playback is laid this early, since an echo that seems to come before its cause cannot be cancelled."""
_LONGEST_WAIT_S = 0.4
_KEPT_BLOCKS = 150
_TICK_S = 0.5
_FIRST_RETRY_S = 2.0
_LONGEST_RETRY_S = 60.0


class PlaybackMixer:
    """Holds the microphone back only while something plays, and only until the playback has caught up."""

    def __init__(self, rate_hz: int) -> None:
        self.played: deque[tuple[int, Floats]] = deque(maxlen=_KEPT_BLOCKS)
        """Blocks with their places on the `SampleClock`. Another thread may append."""
        self._rate_hz = rate_hz
        self._clock = SampleClock(rate_hz)
        self._held: deque[tuple[int, AudioBlock]] = deque()

    def push(self, block: AudioBlock, arrived_s: float) -> list[AudioBlock]:
        start = self._clock.place(len(block.samples), arrived_s) + round(_LEAD_S * self._rate_hz)
        self._held.append((start, block))
        played = self.played.copy()
        played_to = max((at + len(samples) for at, samples in played), default=0)
        is_playing = start - played_to < _LONGEST_WAIT_S * self._rate_hz
        ready = []
        while self._held and (not is_playing or self._held[0][0] + len(self._held[0][1].samples) <= played_to):
            ready.append(_with_playback(*self._held.popleft(), played))
        if not is_playing:
            for _ in played:
                self.played.popleft()
        return ready

    def flush(self) -> list[AudioBlock]:
        """For a break in the microphone's stream."""
        ready = [_with_playback(start, block, self.played.copy()) for start, block in self._held]
        self._held.clear()
        self._clock = SampleClock(self._rate_hz)
        return ready


def _with_playback(start: int, block: AudioBlock, played: Iterable[tuple[int, Floats]]) -> AudioBlock:
    playback = np.zeros_like(block.samples)
    for at, samples in played:
        first = max(at, start)
        last = min(at + len(samples), start + len(playback))
        if first < last:
            playback[first - start : last - start] += np.nan_to_num(samples[first - at : last - at])
    return replace(block, playback=playback)


class PlaybackCapture:
    def __init__(self) -> None:
        self.is_open = False
        self.problem = ""
        """Why the playback is not being captured. Empty also until that is known."""

    def beside(self, items: Iterable[AudioBlock | Gap]) -> Iterator[AudioBlock | Gap]:
        """A live stream at one rate, with its playback."""
        if sys.platform == "darwin":
            self.problem = loopback.CANNOT_CAPTURE
            yield from items
            return
        stop = threading.Event()
        mixer = None
        try:
            for item in items:
                if isinstance(item, Gap):
                    yield from mixer.flush() if mixer else []
                    yield item
                    continue
                if mixer is None:
                    mixer = PlaybackMixer(item.rate_hz)
                    arguments = (mixer, item.rate_hz, stop)
                    threading.Thread(target=self._capture, args=arguments, name="playback", daemon=True).start()
                yield from mixer.push(item, time.monotonic())
        finally:
            stop.set()
            self.is_open = False

    def _capture(self, mixer: PlaybackMixer, rate_hz: int, stop: threading.Event) -> None:
        retry_s = _FIRST_RETRY_S
        while not stop.is_set():
            try:
                with AudioProcess(loopback.capture, rate_hz, serve=loopback.serve) as process:
                    self._relay(process, mixer, stop)
            except DeviceError:
                if stop.is_set():
                    return
                # One that had been working gets another try before anyone is told.
                self.problem = "" if self.is_open else loopback.CANNOT_CAPTURE
                self.is_open = False
                stop.wait(retry_s)
                retry_s = min(2 * retry_s, _LONGEST_RETRY_S)

    def _relay(self, process: AudioProcess, mixer: PlaybackMixer, stop: threading.Event) -> None:
        while not stop.is_set():
            kind, content = process.receive(_TICK_S) or ("nothing", None)
            if kind == "played" and content:
                mixer.played.append(content)
            elif kind == "opened" and not stop.is_set():
                self.is_open = True
                self.problem = ""
