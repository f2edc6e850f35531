"""Tells when a PulseAudio server has changed, so that it need not be asked over and over."""

from typing import Any


class PulseEvents:
    def __init__(self, pulse: Any, *facilities: str) -> None:
        self._pulse = pulse
        self._has_changed = False
        pulse.event_mask_set(*facilities)
        pulse.event_callback_set(self._note)

    def _note(self, event: object) -> None:
        """Also called in the middle of any other request, so the change is kept for the next `wait`."""
        import pulsectl

        self._has_changed = True
        raise pulsectl.PulseLoopStop

    def wait(self, timeout_s: float) -> bool:
        """Whether anything has changed since the last call. pulsectl takes a timeout of 0 for none."""
        if not self._has_changed:
            self._pulse.event_listen(timeout=timeout_s)
        has_changed = self._has_changed
        self._has_changed = False
        return has_changed
