"""The microphones as each system lists them, with what PortAudio leaves out: their bus and their volume."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

from ava_engine.devices.core_audio import CoreAudio


class Bus(StrEnum):
    BUILT_IN = "built in"
    BLUETOOTH = "Bluetooth"
    OTHER = "other"


@dataclass(frozen=True)
class Endpoint:
    name: str
    bus: Bus
    is_default: bool
    volume: Callable[[], float]
    """As it is now, from 0 to 1. A mute gives 0."""


_MAC_BUSES = {b"bltn": Bus.BUILT_IN, b"blue": Bus.BLUETOOTH, b"blea": Bus.BLUETOOTH}
_PULSE_BUSES = {"pci": Bus.BUILT_IN, "bluetooth": Bus.BLUETOOTH}
_WINDOWS_BUILT_IN = ("HDAUDIO", "INTELAUDIO", "ACPI")
_ENUMERATOR_KEY = "{A45C254E-DF1C-4EFD-8020-67D146A850E0} 24"  # PKEY_Device_EnumeratorName, as pycaw spells it
_CAPTURE = 1  # eCapture
_ACTIVE = 1  # DEVICE_STATE_ACTIVE


def mac_endpoints(core_audio: CoreAudio) -> list[Endpoint]:
    return [
        Endpoint(
            core_audio.name(device),
            bus=_MAC_BUSES.get(core_audio.transport(device), Bus.OTHER),
            is_default=core_audio.is_default_input(device),
            volume=partial(core_audio.volume, device),
        )
        for device in core_audio.inputs()
    ]


def _windows_bus(device: Any) -> Bus:
    enumerator = str(device.properties.get(_ENUMERATOR_KEY)).upper()
    # The name covers a headset that its driver lists on another bus.
    if enumerator.startswith("BTH") or "Hands-Free" in device.FriendlyName:
        return Bus.BLUETOOTH
    return Bus.BUILT_IN if enumerator in _WINDOWS_BUILT_IN else Bus.OTHER


def _windows_volume(device: Any) -> float:
    control = device.EndpointVolume
    return 0.0 if control.GetMute() else float(control.GetMasterVolumeLevelScalar())


def windows_endpoints(utilities: Any) -> list[Endpoint]:
    """From pycaw's `AudioUtilities`."""
    default_id = utilities.GetMicrophone().GetId()
    return [
        Endpoint(device.FriendlyName, _windows_bus(device), device.id == default_id, partial(_windows_volume, device))
        for device in utilities.GetAllDevices(_CAPTURE, _ACTIVE)
    ]


def pulse_endpoints(pulse: Any) -> list[Endpoint]:
    """Their volumes are as they were when listed."""
    default_name = pulse.server_info().default_source_name
    return [
        Endpoint(
            source.description,
            bus=_PULSE_BUSES.get(source.proplist.get("device.bus"), Bus.OTHER),
            is_default=source.name == default_name,
            volume=partial(float, 0 if source.mute else source.volume.value_flat),
        )
        for source in pulse.source_list()
        if source.proplist.get("device.class") != "monitor"
    ]


def system_endpoints() -> list[Endpoint]:
    """For the audio process, as it can hang. It raises the system's own errors."""
    if sys.platform == "darwin":
        return mac_endpoints(CoreAudio())
    elif sys.platform == "win32":  # noqa: RET505 - mypy knows a branch for another system only in this form
        import comtypes
        from pycaw.pycaw import AudioUtilities

        comtypes.CoInitialize()
        return windows_endpoints(AudioUtilities)
    else:
        import pulsectl

        with pulsectl.Pulse("AVA") as pulse:
            return pulse_endpoints(pulse)


def endpoint_of(endpoints: Sequence[Endpoint], device_name: str, *, is_default: bool) -> Endpoint | None:
    """The one that PortAudio calls by that name, if there is no doubt. MME cuts a name at 31 characters."""
    named = [one for one in endpoints if one.name == device_name]
    named = named or [one for one in endpoints if one.name.startswith(device_name)]
    if len(named) == 1:
        return named[0]
    return next((one for one in named or endpoints if is_default and one.is_default), None)


def built_in_instead_of(in_use: Endpoint | None, endpoints: Sequence[Endpoint]) -> str:
    """The name of a built-in microphone, if a Bluetooth one is in use: listening holds a headset at call quality."""
    if in_use is None or in_use.bus is not Bus.BLUETOOTH:
        return ""
    return next((one.name for one in endpoints if one.bus is Bus.BUILT_IN), "")
