"""What the OS knows of the microphone and PortAudio does not: which one it really is, and whether it is muted."""

import ctypes
import math
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from typing import Any

Status = tuple[str, bool]
"""A name, or nothing if the OS adds none to PortAudio's; and whether it is muted."""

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


def windows_status(volume: Any) -> Status:
    """From an IAudioEndpointVolume."""
    return "", bool(volume.GetMute() or volume.GetMasterVolumeLevelScalar() < _LOWEST_VOLUME)


def core_audio_status(core_audio: Any) -> Status:
    def read(audio_object: int, selector: bytes, scope: bytes) -> int | None:
        address = (ctypes.c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(scope), 0)
        value, size = ctypes.c_uint32(), ctypes.c_uint32(4)
        failed = core_audio.AudioObjectGetPropertyData(
            audio_object, address, 0, None, ctypes.byref(size), ctypes.byref(value)
        )
        return None if failed else value.value

    device = read(1, b"dIn ", b"glob") or 0  # 1 is kAudioObjectSystemObject.
    volume_bits = read(device, b"volm", b"inpt")  # A Float32. A device may have neither control.
    is_down = volume_bits is not None and struct.unpack("f", struct.pack("I", volume_bits))[0] < _LOWEST_VOLUME
    return "", read(device, b"mute", b"inpt") == 1 or is_down


def _statuses(device_name: str, is_default: bool) -> Iterator[Status]:
    if sys.platform == "win32":
        import comtypes
        from pycaw.pycaw import AudioUtilities, IAudioEndpointVolume

        comtypes.CoInitialize()
        interface = AudioUtilities.GetMicrophone().Activate(IAudioEndpointVolume._iid_, comtypes.CLSCTX_ALL, None)
        while is_default:
            yield windows_status(interface.QueryInterface(IAudioEndpointVolume))
    elif sys.platform == "darwin":
        core_audio = ctypes.CDLL("/System/Library/Frameworks/CoreAudio.framework/CoreAudio")
        while is_default:
            yield core_audio_status(core_audio)
    elif "(hw:" not in device_name:
        import pulsectl

        with pulsectl.Pulse("AVA") as pulse:
            while True:
                yield pulse_status(pulse)


def watch_input(device_name: str, *, is_default: bool) -> Iterator[Status]:
    """The status each time it is asked for. Where the OS cannot tell, the last that was known."""
    status: Status = ("", False)
    with suppress(Exception):  # No sound server, no library, no such control: capture works without them.
        for status in _statuses(device_name, is_default):
            yield status
    yield from repeat(status)
