"""The display's sleep and the Mac's logout, against fakes that follow their headers. Neither has run on its system."""

import ctypes
import struct
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from ava_engine.devices.display import MacDisplay, WindowsDisplay
from ava_engine.devices.logout import mac_is_logging_out

GUID_SESSION_DISPLAY_STATUS = struct.pack("<IHH", 0x2B84C20E, 0xAD23, 0x4DDF) + bytes.fromhex("93db05ffbd7efca5")
PBT_POWERSETTINGCHANGE = 0x8013


def test_windows_says_when_the_display_goes_off_and_a_dimmed_one_is_awake():
    powrprof = MagicMock()
    display = WindowsDisplay(powrprof)
    guid, flags, recipient, _ = powrprof.PowerSettingRegisterNotification.call_args.args
    assert (guid, flags) == (GUID_SESSION_DISPLAY_STATUS, 2)
    routine = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_void_p, ctypes.c_uint32, ctypes.c_char_p)
    callback = routine(ctypes.c_void_p.from_buffer(recipient._obj).value)
    for state, is_asleep in ((0, True), (2, False), (0, True), (1, False)):
        callback(None, PBT_POWERSETTINGCHANGE, GUID_SESSION_DISPLAY_STATUS + struct.pack("<II", 4, state))
        assert display.is_asleep() == is_asleep


@pytest.mark.parametrize("sleeping", [7, 8])
def test_macos_is_asked_about_the_main_display(sleeping):
    graphics = SimpleNamespace(CGMainDisplayID=lambda: 7, CGDisplayIsAsleep=lambda display: int(display == sleeping))
    assert MacDisplay(graphics).is_asleep() == (sleeping == 7)


@pytest.mark.parametrize(("event", "has_reason", "expected"), [(2, True, True), (2, False, False), (None, True, False)])
def test_only_a_quit_event_with_a_reason_is_a_logout(event, has_reason, expected):
    answers = {
        (b"NSAppleEventManager", b"sharedAppleEventManager"): 1,
        (1, b"currentAppleEvent"): event,
        (2, b"attributeDescriptorForKeyword:", 0x7768793F): 3 if has_reason else None,
    }
    objc = MagicMock()
    objc.objc_getClass.side_effect = objc.sel_registerName.side_effect = lambda name: name
    objc.objc_msgSend.side_effect = lambda *message: answers.get(message)
    assert mac_is_logging_out(objc) == expected
