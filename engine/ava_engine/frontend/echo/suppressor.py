"""WebRTC's AEC3, and whether it hears anybody beside the playback."""

import math

from ava_engine.frontend.echo.path import BLOCK_S, BLOCK_SAMPLES, EchoPath
from ava_engine.frontend.echo.subtractor import Subtractor, power
from ava_engine.values import RATE_HZ, Floats

_REACH_SAMPLES = 6400
"""AEC3 finds a delay of up to about half a second by itself."""
_TOLERATED_GAIN = 4
"""It takes a playback that is much fainter than its echo for no playback."""
_NOBODY_SHARE = 0.1
"""If it keeps less of the power than this, it hears nobody."""
_SOMEBODY_STAYS_S = 0.3
_POWER_KEPT = 0.7


class Suppressor:
    def __init__(self) -> None:
        from pywebrtc_audio import EchoCanceller

        self._aec3 = EchoCanceller(RATE_HZ)
        self._delay_samples = 0
        self._gain = 1.0
        self._heard_power = 0.0
        self._kept_power = 0.0
        self._nobody_s = math.inf

    @property
    def hears_nobody(self) -> bool:
        return self._nobody_s > _SOMEBODY_STAYS_S

    def suppress(self, heard: Floats, subtractor: Subtractor) -> Floats:
        """One block, which the subtractor has just been given."""
        if subtractor.path:
            self._suit(subtractor.path)
        end = max(BLOCK_SAMPLES, len(subtractor.played) - self._delay_samples)
        played = self._gain * subtractor.played[end - BLOCK_SAMPLES : end]
        kept: Floats = self._aec3.process(heard, played.clip(-1, 1))
        self._heard_power += (1 - _POWER_KEPT) * (power(heard) - self._heard_power)
        self._kept_power += (1 - _POWER_KEPT) * (power(kept) - self._kept_power)
        is_nobody = self._kept_power < _NOBODY_SHARE * self._heard_power
        self._nobody_s = self._nobody_s + BLOCK_S if is_nobody else 0.0
        return kept

    def _suit(self, path: EchoPath) -> None:
        """AEC3 must learn again if its playback is moved or scaled, so that is done only where it could not cope."""
        delay_samples = max(0, round(path.delay_samples))
        if not 0 <= delay_samples - self._delay_samples < _REACH_SAMPLES:
            self._delay_samples = max(0, delay_samples - _REACH_SAMPLES // 2)
        gain = max(1.0, math.sqrt(path.power_gain))
        if not 1 / _TOLERATED_GAIN < gain / self._gain < _TOLERATED_GAIN:
            self._gain = gain
            self._aec3.reset()
