"""What training does to a voice, against the engine's front end."""

import numpy as np
from scipy.signal import iirpeak, lfilter

from ava_engine.frontend.logmel import FFT_SAMPLES, log_mel
from ava_engine.values import RATE_HZ
from ava_training.network import spectra
from samples import clip, seconds


def test_trainings_features_are_the_engines():
    speech = seconds(clip("john", "talk"), 1, 3)
    ours, engines = spectra.to_log_mel(spectra.power_spectra(speech)), log_mel(speech)
    assert np.median(np.abs(ours - engines)) < 0.01


def test_another_mood_moves_the_pitch_and_keeps_the_formant():
    pulses = np.zeros(RATE_HZ)
    pulses[:: RATE_HZ // 125] = 1
    vowel = lfilter(*iirpeak(1500, 4, fs=RATE_HZ), pulses) + 1e-5 * np.random.default_rng(0).standard_normal(RATE_HZ)
    calm = spectra.power_spectra(vowel)

    def pitch_hz(power):
        cepstra = np.fft.irfft(np.log(power))
        return np.median(RATE_HZ / (55 + cepstra[:, 55:200].argmax(axis=1)))

    def formant_hz(power):
        return np.median(power.argmax(axis=1)) * RATE_HZ / FFT_SAMPLES

    moods = [spectra.in_another_mood(np.random.default_rng(seed), calm) for seed in range(12)]
    assert abs(pitch_hz(calm) - 125) < 2
    assert max(map(pitch_hz, moods)) > 1.3 * 125
    assert all(abs(formant_hz(mood) / formant_hz(calm) - 1) < 0.08 for mood in moods)
