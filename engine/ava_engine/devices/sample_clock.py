"""Places a stream's blocks on the computer's clock, so that two streams can be laid side by side."""

import math

TOLERANCE_S = 0.05
_PATIENCE_S = 3.0


class SampleClock:
    """Blocks arrive late by chance and never early, so it goes by the promptest. They stay end to end if they can."""

    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._end: int | None = None
        self._prompt_at_s = 0.0
        self._least_late_s = math.inf

    def place(self, length: int, arrived_s: float) -> int:
        """The block's first sample, counted from the zero of `time.monotonic`."""
        end = round(arrived_s * self._rate_hz) if self._end is None else self._end + length
        late_s = arrived_s - end / self._rate_hz
        self._least_late_s = min(self._least_late_s, late_s)
        has_slipped = late_s > TOLERANCE_S and arrived_s - self._prompt_at_s > _PATIENCE_S
        if late_s < -TOLERANCE_S or has_slipped:
            end += round(self._least_late_s * self._rate_hz)
        if late_s <= TOLERANCE_S or has_slipped:
            self._prompt_at_s = arrived_s
            self._least_late_s = math.inf
        self._end = end
        return end - length
