"""Tells the end of the user's session from an ordinary request to quit, on macOS, where Qt reports both alike."""

import ctypes
from typing import Any

_QUIT_REASON = int.from_bytes(b"why?")
"""kAEQuitReason, which only the quit event of a logout, restart or shutdown has."""


def mac_is_logging_out(objc: Any) -> bool:
    """Call it while the quit is being handled. `objc` is libobjc, loaded by ctypes."""
    objc.objc_getClass.restype = ctypes.c_void_p
    objc.sel_registerName.restype = ctypes.c_void_p
    objc.objc_msgSend.restype = ctypes.c_void_p

    def send(receiver: int | None, selector: bytes, *codes: int) -> int | None:
        objc.objc_msgSend.argtypes = [ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_uint32] * len(codes)]
        answer: int | None = objc.objc_msgSend(receiver, objc.sel_registerName(selector), *codes)
        return answer

    manager = send(objc.objc_getClass(b"NSAppleEventManager"), b"sharedAppleEventManager")
    event = send(manager, b"currentAppleEvent")
    lookups = b"attributeDescriptorForKeyword:", b"paramDescriptorForKeyword:"
    return bool(event) and any(send(event, lookup, _QUIT_REASON) for lookup in lookups)
