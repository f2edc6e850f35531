"""What the OS knows of the microphone and PortAudio does not: which one it really is, and whether it is muted."""

import math
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any

from ava_engine.devices.endpoints import Endpoint, endpoint_of, system_endpoints
from ava_engine.devices.pulse_events import PulseEvents

Status = tuple[str, bool]
"""A name, or nothing if the OS adds none to PortAudio's; and whether it is muted."""

_AT_ONCE_S = 1e-6
_LOWEST_VOLUME = 0.055
"""A slider at 5% or less counts as a mute: on PulseAudio's cubic scale that is −78 dB, which leaves no speech."""


def pulse_status(pulse: Any) -> Status:
    """The source that this process records from. A sound server moves a stream without telling its owner."""
    own = str(os.getpid())
    streams = [stream for stream in pulse.source_output_list() if stream.proplist.get("application.process.id") == own]
    if not streams:
        return "", False
    source = pulse.source_info(streams[0].source)
    stream = streams[0]
    volumes = [max(one.volume.values, default=1.0) for one in (source, stream)]
    # The two multiply, except under "flat volumes", where the stream's repeats the source's. So the product gets slack.
    is_down = min(volumes) < _LOWEST_VOLUME or math.prod(volumes) < _LOWEST_VOLUME / 4
    return source.description, bool(source.mute or stream.mute or is_down)


def endpoint_statuses(endpoints: Sequence[Endpoint], device_name: str, *, is_default: bool) -> Iterator[Status]:
    """Of the device that is open, which need not be the default. There are none where it cannot be told which."""
    endpoint = endpoint_of(endpoints, device_name, is_default=is_default)
    while endpoint:
        yield "", endpoint.volume() < _LOWEST_VOLUME


def _statuses(device_name: str, is_default: bool) -> Iterator[Status]:
    if sys.platform != "linux":
        yield from endpoint_statuses(system_endpoints(), device_name, is_default=is_default)
    elif "(hw:" not in device_name:
        import pulsectl

        with pulsectl.Pulse("AVA") as pulse:
            events = PulseEvents(pulse, "source", "source_output")
            while True:
                status = pulse_status(pulse)
                yield status
                while not events.wait(_AT_ONCE_S):
                    yield status


def watch_input(device_name: str, *, is_default: bool) -> Iterator[Status]:
    """The status each time it is asked for. Where the OS cannot tell, the last that was known."""
    status: Status = ("", False)
    with suppress(Exception):  # No sound server, no library, no such control: capture works without them.
        for status in _statuses(device_name, is_default):
            yield status
    yield from repeat(status)
