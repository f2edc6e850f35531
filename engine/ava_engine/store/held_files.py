"""Windows cannot replace, move or delete a file that a virus scanner or an indexer has open, as they do new files."""

import time
from collections.abc import Callable

_HELD = (5, 32, 33, 145)  # ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_DIR_NOT_EMPTY
_WAITS_S = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0, 1.0)


def once_released(operation: Callable[..., object], *arguments: object) -> None:
    """Tries for about three seconds. Other errors, and every error of other systems, are raised at once."""
    for wait_s in _WAITS_S:
        try:
            operation(*arguments)
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _HELD:
                raise
        time.sleep(wait_s)
    operation(*arguments)
