"""Each system's list of microphones, against fakes that follow its headers. They have not run on macOS or Windows."""

import ctypes
import struct
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from ava_engine.devices import core_audio, system_input
from ava_engine.devices.core_audio import CoreAudio, Permission, microphone_permission
from ava_engine.devices.endpoints import (
    built_in_instead_of,
    endpoint_of,
    mac_endpoints,
    pulse_endpoints,
    windows_endpoints,
)

BUILT_IN = "Microphone Array (Realtek(R) Audio)"
HEADSET = "Zoë’s AirPods"


class Mac:
    """Core Audio and Core Foundation. Device 40 is built in; 41 and 42 are the headset's output and input."""

    def __init__(self, *, built_in_muted, built_in_volume):
        self._strings = {1 << 40: BUILT_IN, 2 << 40: HEADSET}
        self._properties = {
            (1, b"dev#", b"glob"): struct.pack("3I", 40, 41, 42),
            (1, b"dIn ", b"glob"): struct.pack("I", 42),
            (40, b"mute", b"inpt"): struct.pack("I", built_in_muted),
            (40, b"volm", b"inpt"): struct.pack("f", built_in_volume),
        }
        for device, string, transport, streams in ((40, 1, b"bltn", 1), (41, 2, b"blue", 0), (42, 2, b"blue", 1)):
            self._properties[device, b"lnam", b"glob"] = struct.pack("P", string << 40)
            self._properties[device, b"tran", b"glob"] = struct.pack("I", int.from_bytes(transport))
            self._properties[device, b"stm#", b"inpt"] = bytes(4 * streams)

    def _find(self, audio_object, address):
        return self._properties.get((audio_object, address[0].to_bytes(4), address[1].to_bytes(4)))

    def AudioObjectGetPropertyDataSize(self, audio_object, address, qualifier_size, qualifier, size):
        found = self._find(audio_object, address)
        if found is None:
            return int.from_bytes(b"who?")
        size._obj.value = len(found)
        return 0

    def AudioObjectGetPropertyData(self, audio_object, address, qualifier_size, qualifier, size, data):
        ctypes.memmove(data, self._find(audio_object, address), size._obj.value)
        return 0

    def CFStringGetCString(self, string, buffer, size, encoding):
        buffer.value = self._strings[string.value].encode({0x08000100: "utf-8"}[encoding])

    def CFRelease(self, string):
        assert string.value in self._strings


def on_mac(*, muted=False, volume=0.5):
    return mac_endpoints(CoreAudio(lambda path: Mac(built_in_muted=muted, built_in_volume=volume)))


def on_windows(*, muted=False, volume=0.5):
    def device(name, enumerator, muted, volume):
        return SimpleNamespace(
            id=f"id of {name}",
            FriendlyName=name,
            properties={"{A45C254E-DF1C-4EFD-8020-67D146A850E0} 24": enumerator},
            EndpointVolume=SimpleNamespace(GetMute=lambda: muted, GetMasterVolumeLevelScalar=lambda: volume),
        )

    devices = [device(BUILT_IN, "HDAUDIO", muted, volume), device(HEADSET, "BTHHFENUM", False, 1.0)]
    default = SimpleNamespace(GetId=lambda: devices[1].id)
    return windows_endpoints(SimpleNamespace(GetMicrophone=lambda: default, GetAllDevices=lambda *_: devices))


def on_linux():
    def source(name, bus, kind):
        return SimpleNamespace(
            name=f"id of {name}",
            description=name,
            proplist={"device.bus": bus, "device.class": kind},
            mute=0,
            volume=SimpleNamespace(value_flat=1.0),
        )

    sources = [source("Monitor", "pci", "monitor"), source(BUILT_IN, "pci", "sound"), source(HEADSET, "bluetooth", "")]
    server = SimpleNamespace(default_source_name=sources[2].name)
    return pulse_endpoints(SimpleNamespace(source_list=lambda: sources, server_info=lambda: server))


@pytest.mark.parametrize("system", [on_mac, on_windows])
@pytest.mark.parametrize(
    ("muted", "volume", "is_silenced"), [(False, 0.5, False), (True, 0.5, True), (False, 0, True), (False, 0.01, True)]
)
def test_the_mute_is_that_of_the_open_device_and_not_the_defaults(system, muted, volume, is_silenced):
    endpoints = system(muted=muted, volume=volume)
    assert next(system_input.endpoint_statuses(endpoints, BUILT_IN, is_default=False)) == ("", is_silenced)
    assert next(system_input.endpoint_statuses(endpoints, HEADSET, is_default=True)) == ("", False)


def test_a_name_that_mme_has_cut_is_found_and_an_unknown_one_is_not():
    assert endpoint_of(on_windows(), BUILT_IN[:31], is_default=False).name == BUILT_IN
    assert endpoint_of(on_windows(), "Microsoft Sound Mapper - Input", is_default=False) is None
    assert endpoint_of(on_windows() * 2, BUILT_IN, is_default=False) is None


@pytest.mark.parametrize("system", [on_mac, on_windows, on_linux])
def test_the_built_in_microphone_is_recommended_over_a_headset_alone(system):
    built_in, headset = system()
    assert endpoint_of([built_in, headset], "default", is_default=True) is headset
    assert built_in_instead_of(headset, [built_in, headset]) == BUILT_IN
    assert built_in_instead_of(built_in, [built_in, headset]) == ""
    assert built_in_instead_of(headset, [headset]) == ""


def test_macos_is_asked_for_the_microphones_permission(monkeypatch):
    library = MagicMock()
    library.objc_getClass.side_effect = library.sel_registerName.side_effect = bytes.decode
    library.objc_msgSend.return_value = 2
    monkeypatch.setattr(core_audio.ctypes, "c_void_p", MagicMock(in_dll=lambda library, name: name))
    assert microphone_permission(lambda path: library) is Permission.DENIED
    library.objc_msgSend.assert_called_with("AVCaptureDevice", "authorizationStatusForMediaType:", "AVMediaTypeAudio")
