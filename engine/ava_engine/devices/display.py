"""Whether the display is asleep. Only Windows and macOS are asked: on Linux an open microphone blocks no sleep."""

import ctypes
import sys
import uuid
from collections.abc import Callable
from functools import cache
from typing import Any

_SESSION_DISPLAY_STATUS = uuid.UUID("2b84c20e-ad23-4ddf-93db-05ffbd7efca5")
_DEVICE_NOTIFY_CALLBACK = 2
_DISPLAY_OFF = 0
"""1 is on, and 2 is dimmed."""


class PowerSetting(ctypes.Structure):
    """POWERBROADCAST_SETTING, with a DWORD for its data."""

    _fields_ = (("guid", ctypes.c_ubyte * 16), ("length", ctypes.c_uint32), ("value", ctypes.c_uint32))


# 64-bit Windows has one calling convention, so CFUNCTYPE serves.
_Callback = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_void_p, ctypes.c_uint32, ctypes.POINTER(PowerSetting))


class _Subscription(ctypes.Structure):
    """DEVICE_NOTIFY_SUBSCRIBE_PARAMETERS"""

    _fields_ = (("callback", _Callback), ("context", ctypes.c_void_p))


class WindowsDisplay:
    """Windows cannot be asked, only subscribed to. It calls back for as long as the process lives, so this must too."""

    def __init__(self, powrprof: Any) -> None:
        self._is_off = False
        self._subscription = _Subscription(_Callback(self._note), None)
        self._registration = ctypes.c_void_p()
        powrprof.PowerSettingRegisterNotification(
            _SESSION_DISPLAY_STATUS.bytes_le,
            _DEVICE_NOTIFY_CALLBACK,
            ctypes.byref(self._subscription),
            ctypes.byref(self._registration),
        )

    def _note(self, context: object, kind: int, setting: Any) -> int:
        if setting and bytes(setting.contents.guid) == _SESSION_DISPLAY_STATUS.bytes_le:
            self._is_off = setting.contents.value == _DISPLAY_OFF
        return 0

    def is_asleep(self) -> bool:
        return self._is_off


class MacDisplay:
    def __init__(self, graphics: Any) -> None:
        self._graphics = graphics

    def is_asleep(self) -> bool:
        return bool(self._graphics.CGDisplayIsAsleep(self._graphics.CGMainDisplayID()))


@cache
def _probe() -> Callable[[], bool]:
    if sys.platform == "win32":
        return WindowsDisplay(ctypes.windll.powrprof).is_asleep
    if sys.platform == "darwin":
        return MacDisplay(ctypes.CDLL("/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics")).is_asleep
    return lambda: False


def is_display_asleep() -> bool:
    return _probe()()
