"""The OS's own screen lock. On every system a request can succeed without locking, so it is always confirmed."""

import ctypes
import logging
import os
import sys
import time
from collections.abc import Callable
from typing import Any, Protocol

CONFIRM_WITHIN_S = 3.0
_log = logging.getLogger(__name__)


class Locker(Protocol):
    def request(self) -> None: ...

    def is_locked(self) -> bool:
        """Raises if the state cannot be read, which must never pass for unlocked."""


class WindowsLocker:
    _WTS_CURRENT_SESSION = 0xFFFFFFFF
    _WTS_SESSION_INFO_EX = 25
    _WTS_SESSIONSTATE_LOCK = 0
    _WTS_SESSIONSTATE_UNLOCK = 1

    def __init__(self, libraries: Any) -> None:
        self._libraries = libraries

    def request(self) -> None:
        self._libraries.user32.LockWorkStation()

    def is_locked(self) -> bool:
        api, info, size = self._libraries.wtsapi32, ctypes.POINTER(ctypes.c_int32)(), ctypes.c_uint32()
        session = ctypes.c_uint32(self._WTS_CURRENT_SESSION)
        if not api.WTSQuerySessionInformationW(
            None, session, self._WTS_SESSION_INFO_EX, ctypes.byref(info), ctypes.byref(size)
        ):
            raise OSError("The session's state cannot be read.")
        # WTSINFOEXW: Level, padding to the union's 8-byte alignment, then SessionId, SessionState and SessionFlags.
        flags = info[4]
        api.WTSFreeMemory(info)
        if flags not in (self._WTS_SESSIONSTATE_LOCK, self._WTS_SESSIONSTATE_UNLOCK):
            raise OSError("The session's state is unknown.")
        return bool(flags == self._WTS_SESSIONSTATE_LOCK)


class MacLocker:
    _UTF8 = 0x08000100

    def __init__(self, load: Callable[[str], Any]) -> None:
        self._load = load

    def request(self) -> None:
        # There is no public call. This private one is what the menu bar's "Lock Screen" uses.
        self._load("/System/Library/PrivateFrameworks/login.framework/Versions/Current/login").SACLockScreenImmediate()

    def is_locked(self) -> bool:
        graphics = self._load("/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics")
        core = self._load("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation")
        for function in (
            graphics.CGSessionCopyCurrentDictionary,
            core.CFStringCreateWithCString,
            core.CFDictionaryGetValue,
        ):
            function.restype = ctypes.c_void_p
        core.CFBooleanGetValue.restype = ctypes.c_bool
        if not (session := ctypes.c_void_p(graphics.CGSessionCopyCurrentDictionary())):
            raise OSError("The session's state cannot be read.")
        key = ctypes.c_void_p(core.CFStringCreateWithCString(None, b"CGSSessionScreenIsLocked", self._UTF8))
        value = ctypes.c_void_p(core.CFDictionaryGetValue(session, key))
        locked = bool(value and core.CFBooleanGetValue(value))
        core.CFRelease(key)
        core.CFRelease(session)
        return locked


def _call(bus: str, service: str, path: str, method: str, signature: str | None = None, *arguments: object) -> Any:
    from jeepney import DBusAddress, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    interface, _, member = method.rpartition(".")
    message = new_method_call(DBusAddress(path, service, interface), member, signature, arguments)
    with open_dbus_connection(bus) as connection:
        return unwrap_msg(connection.send_and_get_reply(message, timeout=1))


class LogindLocker:
    _SERVICE = "org.freedesktop.login1"

    def _on_session(self, method: str, signature: str | None = None, *arguments: object) -> Any:
        # Started from a launcher, the process may lie outside the session's scope; "auto" then finds the display's.
        own = os.environ.get("XDG_SESSION_ID", "auto")
        (path,) = _call(
            "SYSTEM", self._SERVICE, "/org/freedesktop/login1", f"{self._SERVICE}.Manager.GetSession", "s", own
        )
        return _call("SYSTEM", self._SERVICE, path, method, signature, *arguments)

    def request(self) -> None:
        self._on_session(f"{self._SERVICE}.Session.Lock")

    def is_locked(self) -> bool:
        hint = self._on_session("org.freedesktop.DBus.Properties.Get", "ss", f"{self._SERVICE}.Session", "LockedHint")
        return bool(hint[0][1])


class ScreenSaverLocker:
    _NAMES = ("SESSION", "org.freedesktop.ScreenSaver", "/org/freedesktop/ScreenSaver")

    def request(self) -> None:
        _call(*self._NAMES, "org.freedesktop.ScreenSaver.Lock")

    def is_locked(self) -> bool:
        return bool(_call(*self._NAMES, "org.freedesktop.ScreenSaver.GetActive")[0])


def system_lockers() -> list[Locker]:
    if sys.platform == "win32":
        return [WindowsLocker(ctypes.windll)]
    if sys.platform == "darwin":
        return [MacLocker(ctypes.CDLL)]
    return [LogindLocker(), ScreenSaverLocker()]


def answers(locker: Locker) -> bool:
    """Whether this desktop has such a lock, as far as can be told without locking."""
    try:
        locker.is_locked()
    except Exception:  # Each bus and library has errors of its own.
        return False
    return True


def lock_screen(lockers: list[Locker], *, within_s: float = CONFIRM_WITHIN_S) -> Locker | None:
    """The first locker that confirms the lock."""
    for locker in lockers:
        try:
            locker.request()
            deadline = time.monotonic() + within_s
            while time.monotonic() < deadline:
                if locker.is_locked():
                    return locker
                time.sleep(0.1)
        except Exception as error:  # Whatever the desktop does wrong, the next locker and the curtain must follow.
            _log.warning("%s failed: %r", type(locker).__name__, error)
    return None
