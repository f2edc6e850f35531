"""A stand-in for `sounddevice`, after the source of PortAudio 19.7, and an audio process that runs on it."""

import multiprocessing
import threading
from contextlib import suppress
from itertools import repeat
from types import SimpleNamespace

import numpy as np
from _sounddevice import ffi  # sounddevice's declarations alone: it loads no PortAudio.

from ava_engine.devices import audio_process, playback, portaudio, sources
from ava_engine.devices.audio_process import AudioProcess
from ava_engine.devices.core_audio import Permission
from ava_engine.errors import DeviceError

RATE_HZ = 16000


class PortAudioError(Exception):
    pass


class Stream:
    """Every sample holds the number of the device that it came from, in tenths."""

    def __init__(self, source, first_block_s, *, channels, blocksize, callback, extra_settings):
        self.channels = channels
        self.settings = extra_settings
        self._block = np.full(blocksize * channels, source / 10, np.float32).tobytes()
        self._frames = blocksize
        self._first_block_s = first_block_s
        self._callback = callback
        self._closed = threading.Event()

    def _run(self):
        self._closed.wait(self._first_block_s)
        while not self._closed.wait(self._frames / RATE_HZ):
            self._callback(self._block, self._frames, None, SimpleNamespace(input_overflow=False))

    def start(self):
        threading.Thread(target=self._run, daemon=True).start()

    def close(self):
        self._closed.set()


class SoundDevice:
    PortAudioError = PortAudioError

    def __init__(self, *devices, first_block_s=0.0, allows_raw=True):
        """Each device is (name, host API, channels). The first of each host API is its default."""
        self.default = SimpleNamespace(device=(0, -1))
        self.streams = []
        self.renumbered_by = 0
        """MME opens a device by the place that it had when PortAudio started, and Windows may have moved it since."""
        self._devices = devices
        self._apis = list(dict.fromkeys(api for _, api, _ in devices))
        self._first_block_s = first_block_s
        self._allows_raw = allows_raw

    def query_devices(self):
        return [
            {
                "index": index,
                "name": name,
                "hostapi": self._apis.index(api),
                "max_input_channels": channels,
                "default_samplerate": float(RATE_HZ),
            }
            for index, (name, api, channels) in enumerate(self._devices)
        ]

    def query_hostapis(self, index=None):
        of_devices = [api for _, api, _ in self._devices]
        apis = [{"name": api, "default_input_device": of_devices.index(api)} for api in self._apis]
        return apis if index is None else apis[index]

    def WasapiSettings(self):
        return SimpleNamespace(_streaminfo=ffi.new("PaWasapiStreamInfo*"))

    def RawInputStream(self, samplerate, *, device, channels, dtype, latency, extra_settings, **options):
        _, api, mix_channels = self._devices[device]
        if api == "Windows WASAPI" and channels != mix_channels:  # As GetClosestFormat does, in shared mode.
            raise PortAudioError("Invalid number of channels")
        if extra_settings and not (api == "Windows WASAPI" and self._allows_raw):
            raise PortAudioError("Invalid sample rate")
        source = device + (self.renumbered_by if api == "MME" else 0)
        stream = Stream(source, self._first_block_s, channels=channels, extra_settings=extra_settings, **options)
        self.streams.append(stream)
        return stream


def _no_loopback(*_, **__):
    raise DeviceError("This sound system has no loopback.")


def use_fake_sound(monkeypatch, sounddevice):
    """Each audio process becomes a thread on `sounddevice`."""

    class Threaded(AudioProcess):
        def __init__(self, task, *arguments):
            self._pipe, far_end = multiprocessing.Pipe()
            threading.Thread(target=self._serve, args=(task, far_end, *arguments), daemon=True).start()

        def _serve(self, task, pipe, *arguments):
            with suppress(ConnectionError):
                try:
                    task(sounddevice, pipe, *arguments)
                except DeviceError as error:
                    pipe.send(("error", str(error)))

        def __exit__(self, *_):
            for stream in sounddevice.streams:
                stream.close()
            self._pipe.close()

    monkeypatch.setattr(sources, "AudioProcess", Threaded)
    monkeypatch.setattr(audio_process, "AudioProcess", Threaded)
    monkeypatch.setattr(playback, "AudioProcess", _no_loopback)
    monkeypatch.setattr(portaudio, "watch_input", lambda *_, **__: repeat(("", False)))
    monkeypatch.setattr(portaudio, "system_endpoints", list)
    monkeypatch.setattr(portaudio, "_permission", lambda: Permission.GRANTED)
