"""What runs in the playback process: it records what the device plays, from whichever outputs are in use.

It is apart from the microphone's process, so that no fault here can stop AVA from hearing.
"""

import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ava_engine.devices.pulse_events import PulseEvents
from ava_engine.devices.sample_clock import SampleClock

CANNOT_CAPTURE = "AVA cannot capture what this device plays."
_BLOCK_S = 0.08
_PAUSE_S = 20.0
"""Silence is sent for this long too. The microphone then waits for it, and a caller's next word is not missed."""
_WINDOWS_BUFFER_S = 0.5
_QUEUED_BLOCKS = 200
_LOOK_EVERY_S = 1.0
_LINGER_S = 60.0
"""An output is recorded for this long after its last stream, so that the next finds the echo's path still known."""
_PA_SINK_HARDWARE = 0x4
_PA_INVALID_INDEX = 0xFFFFFFFF


def _recordable_sinks(pulse: Any) -> list[Any]:
    """Never one that feeds a virtual microphone: that would cancel every voice."""
    microphone = pulse.server_info().default_source_name
    fed_onward = {stream.source for stream in pulse.source_output_list() if stream.client == _PA_INVALID_INDEX}
    return [
        sink
        for sink in pulse.sink_list()
        if sink.monitor_source not in fed_onward and sink.monitor_source_name != microphone
    ]


def still_recordable(pulse: Any, monitors: set[str]) -> set[str]:
    return monitors & {sink.monitor_source_name for sink in _recordable_sinks(pulse)}


def pulse_monitors(pulse: Any) -> set[str]:
    """The monitor sources to record. None while no stream runs: recording would keep the sound card awake."""
    server = pulse.server_info()
    sinks = _recordable_sinks(pulse)
    in_use = {stream.sink for stream in pulse.sink_input_list() if not stream.corked}
    if not any(sink.index in in_use for sink in sinks):
        return set()
    default = [sink for sink in sinks if sink.name == server.default_sink_name]
    # A virtual sink, such as an equaliser, plays on into a real one, and the sound must not be taken twice.
    real = [sink for sink in sinks if sink.flags & _PA_SINK_HARDWARE and (sink in default or sink.index in in_use)]
    return {sink.monitor_source_name for sink in real or default or sinks}


def _outputs(soundcard: Any) -> Iterator[set[str]]:
    """Those to record, again whenever they may have changed."""
    while sys.platform == "win32":
        yield {soundcard.default_speaker().id}
        time.sleep(_LOOK_EVERY_S)
    import pulsectl

    with pulsectl.Pulse("AVA") as pulse:
        events = PulseEvents(pulse, "server", "sink", "sink_input")
        monitors: set[str] = set()
        wanted_at = time.monotonic()
        while True:
            if wanted := pulse_monitors(pulse):
                monitors = wanted
                wanted_at = time.monotonic()
            elif time.monotonic() - wanted_at > _LINGER_S:
                monitors = set()
            else:
                monitors = still_recordable(pulse, monitors)
            yield monitors
            events.wait(5 * _LOOK_EVERY_S)


class _Recorders:
    """A thread for each output."""

    def __init__(self, soundcard: Any, rate_hz: int) -> None:
        self.messages: queue.Queue[tuple[str, Any]] = queue.Queue(_QUEUED_BLOCKS)
        self._soundcard = soundcard
        self._rate_hz = rate_hz
        self._stops: dict[str, threading.Event] = {}

    def follow(self) -> None:
        _join_com()
        with suppress(Exception):  # The libraries' errors share no base.
            for outputs in _outputs(self._soundcard):
                for gone in self._stops.keys() - outputs:
                    self._stops.pop(gone).set()
                for new in outputs - self._stops.keys():
                    self._stops[new] = threading.Event()
                    threading.Thread(target=self._record, args=(new, self._stops[new]), daemon=True).start()
                if not outputs:  # Nothing plays, or there is no output to play on.
                    self.messages.put(("opened", None))
        self.messages.put(("error", CANNOT_CAPTURE))

    def _record(self, output: str, stop: threading.Event) -> None:
        _join_com()
        with suppress(Exception):
            self._relay(output, stop)
        if not stop.wait(_LOOK_EVERY_S):  # An output that was unplugged is no fault.
            self.messages.put(("error", CANNOT_CAPTURE))

    def _relay(self, output: str, stop: threading.Event) -> None:
        is_windows = sys.platform == "win32"
        buffer_frames = int(self._rate_hz * (_WINDOWS_BUFFER_S if is_windows else _BLOCK_S))
        loopback = self._soundcard.get_microphone(output, include_loopback=True)
        clock = SampleClock(self._rate_hz)
        silent_s = _PAUSE_S
        # Two channels, because soundcard records noise from WASAPI with one.
        with loopback.recorder(self._rate_hz, channels=2, blocksize=buffer_frames) as recorder:
            self.messages.put(("opened", None))
            while not stop.is_set():
                samples = recorder.record(int(self._rate_hz * _BLOCK_S)).mean(axis=1)
                start = clock.place(len(samples), time.monotonic())
                silent_s = 0.0 if samples.any() else silent_s + _BLOCK_S
                if silent_s < _PAUSE_S:
                    self.messages.put(("played", (start, samples)))
                time.sleep(0.75 * _BLOCK_S)  # `record` wakes for every fragment, and on Windows every millisecond.


def _join_com() -> None:
    """Each thread that uses WASAPI must join COM's multithreaded apartment."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.ole32.CoInitializeEx(None, 0)


def capture(soundcard: Any, pipe: Any, rate_hz: int) -> None:
    """Sends "opened", then "played" (its place on the `SampleClock`, samples) for each block while something plays."""
    recorders = _Recorders(soundcard, rate_hz)
    threading.Thread(target=recorders.follow, daemon=True).start()
    while True:
        try:
            pipe.send(recorders.messages.get(timeout=_LOOK_EVERY_S))
        except queue.Empty:
            pipe.send(("nothing", None))  # Fails if AVA has gone, and so ends this process.


def serve(task: Callable[..., None], pipe: Any, *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        import soundcard
    except Exception:  # OSError without libpulse; AssertionError without a sound server.
        pipe.send(("error", CANNOT_CAPTURE))
        return
    with suppress(ConnectionError):
        task(soundcard, pipe, *arguments)
    os._exit(0)  # An orderly exit could hang in the sound library.
