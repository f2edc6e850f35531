"""The Windows and macOS calls against fakes that follow their documentation. They have not run on those systems."""

import ctypes
import shlex
import sys
from unittest.mock import MagicMock

import pytest

from ava_engine.devices import autostart
from ava_engine.devices.screen_lock import MacLocker, WindowsLocker, lock_screen


class WtsInfoEx(ctypes.Structure):
    class Level1(ctypes.Structure):
        _fields_ = (
            ("SessionId", ctypes.c_uint32),
            ("SessionState", ctypes.c_int32),
            ("SessionFlags", ctypes.c_int32),
            ("LogonTime", ctypes.c_int64),
        )

    _fields_ = (("Level", ctypes.c_uint32), ("Data", Level1))


@pytest.mark.parametrize("obeys", [True, False])
def test_windows_confirms_by_the_sessions_flags(obeys):
    info, libraries = WtsInfoEx(1, WtsInfoEx.Level1(0, 0, 1)), MagicMock()

    def query(server, session, kind, buffer, size):
        buffer._obj.contents = ctypes.c_int32.from_buffer(info)
        return kind == 25

    libraries.wtsapi32.WTSQuerySessionInformationW = query
    libraries.user32.LockWorkStation = lambda: setattr(info.Data, "SessionFlags", 0 if obeys else 1)
    assert bool(lock_screen([WindowsLocker(libraries)], within_s=0.2)) == obeys
    assert libraries.wtsapi32.WTSFreeMemory.called


@pytest.mark.parametrize("obeys", [True, False])
def test_macos_confirms_by_the_session_dictionary(obeys):
    library = MagicMock()
    library.CGSessionCopyCurrentDictionary.return_value = library.CFStringCreateWithCString.return_value = 8
    library.CFDictionaryGetValue.side_effect = lambda *_: (
        16 if obeys and library.SACLockScreenImmediate.called else None
    )
    assert bool(lock_screen([MacLocker(lambda path: library)], within_s=0.2)) == obeys


def test_a_lock_state_that_cannot_be_read_is_not_taken_for_unlocked():
    libraries = MagicMock()
    libraries.wtsapi32.WTSQuerySessionInformationW.return_value = 0
    libraries.CGSessionCopyCurrentDictionary.return_value = None
    for locker in (WindowsLocker(libraries), MacLocker(lambda path: libraries)):
        with pytest.raises(OSError, match="cannot be read"):
            locker.is_locked()


def test_a_locker_that_raises_gives_way_to_the_next():
    broken, working = MagicMock(), MagicMock()
    broken.request.side_effect = OSError
    assert lock_screen([broken, working]) is working


@pytest.mark.skipif(sys.platform != "linux", reason="other systems would change the real account")
def test_start_at_login_comes_and_goes(tmp_path):
    autostart.start_at_login(True)
    command = (tmp_path / "config/autostart/ava.desktop").read_text().partition("Exec=")[2]
    assert autostart.starts_at_login() and shlex.split(command) == [sys.executable, "-m", "avagui", "--tray"]
    autostart.start_at_login(False)
    assert not autostart.starts_at_login()
