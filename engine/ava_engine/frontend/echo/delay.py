"""How late the playback reaches the microphone: generalised cross-correlation with the phase transform (GCC-PHAT)."""

import numpy as np

from ava_engine.values import RATE_HZ, Floats

LONGEST_DELAY_SAMPLES = RATE_HZ
"""Wireless loudspeakers take a third of this."""
SPAN_SAMPLES = 3840
_FFT_SAMPLES = 20480
_KEPT = 0.8
"""The share of the evidence that is kept from one span to the next."""
_PEAK_SIGMAS = 14
_TOP_HZ = 4000


class DelayFinder:
    def __init__(self) -> None:
        self._bins = _FFT_SAMPLES * _TOP_HZ // RATE_HZ
        self._cross = np.zeros(self._bins, np.complex128)

    def wait(self) -> None:
        """A span in which the delay is not in doubt."""
        self._cross *= _KEPT

    def update(self, heard: Floats, played: Floats) -> int | None:
        """The delay in samples, or None if no echo stands out. Both signals end now; call it once a span."""
        played_spectrum = np.fft.rfft(played[-SPAN_SAMPLES - LONGEST_DELAY_SAMPLES :], _FFT_SAMPLES)
        heard_spectrum = np.fft.rfft(heard[-SPAN_SAMPLES:] * np.hanning(SPAN_SAMPLES), _FFT_SAMPLES)
        cross = played_spectrum[: self._bins] * heard_spectrum[: self._bins].conj()
        self._cross = _KEPT * self._cross + cross / (np.abs(cross) + 1e-20)
        match = np.abs(np.fft.irfft(self._cross, _FFT_SAMPLES)[LONGEST_DELAY_SAMPLES::-1])
        best = int(match.argmax())
        return best if match[best] > _PEAK_SIGMAS * np.sqrt(np.mean(match**2)) else None
