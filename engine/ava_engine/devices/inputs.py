"""Names, chooses and opens PortAudio's input devices. It runs in the audio process, which passes `sounddevice` in."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ava_engine.errors import DeviceError

ALSA = "ALSA"
WASAPI = "Windows WASAPI"
_NO_MICROPHONE = "No microphone was found. Plug one in, and check that AVA is allowed to use it."
_HARDWARE_NAME = re.compile(r"(?P<name>.*) \(hw:[^,]+,(?P<number>\d+)\)")
_RAW_STREAM = 1  # eStreamOptionRaw, of pa_win_wasapi.h


@dataclass(frozen=True)
class Input:
    index: int
    name: str
    host_api: str
    channels: int
    rate_hz: int


def _plain_label(device: Input) -> str:
    """ALSA's names end in a card's number, which changes when the card is plugged in again."""
    hardware = _HARDWARE_NAME.fullmatch(device.name)
    return f"{hardware['name'] if hardware else device.name} ({device.host_api})"


def _label(device: Input) -> str:
    """A card's devices often have no names of their own, shown as "-", and so keep their numbers."""
    hardware = _HARDWARE_NAME.fullmatch(device.name)
    if not hardware or (hardware["number"] == "0" and not hardware["name"].endswith(": -")):
        return _plain_label(device)
    return f"{hardware['name'].removesuffix(': -')}, device {hardware['number']} ({device.host_api})"


def inputs_by_label(sounddevice: Any) -> dict[str, Input]:
    """Two devices of one make have one name, so the second is "#2"."""
    found: dict[str, Input] = {}
    for listed in sounddevice.query_devices():
        if not listed["max_input_channels"]:
            continue
        device = Input(
            listed["index"],
            listed["name"],
            host_api=sounddevice.query_hostapis(listed["hostapi"])["name"],
            channels=listed["max_input_channels"],
            rate_hz=int(listed["default_samplerate"]),
        )
        namesakes = sum(_label(other) == _label(device) for other in found.values())
        found[f"{_label(device)} #{namesakes + 1}" if namesakes else _label(device)] = device
    return found


def _default_label(sounddevice: Any, inputs: dict[str, Input]) -> str:
    """On Windows PortAudio's own default is by way of MME, which has no raw streams."""
    by_wasapi = [api["default_input_device"] for api in sounddevice.query_hostapis() if api["name"] == WASAPI]
    labels = {device.index: label for label, device in inputs.items()}
    return next(labels[index] for index in [*by_wasapi, sounddevice.default.device[0], *labels] if index in labels)


def choose(sounddevice: Any, wanted: str) -> tuple[str, Input]:
    """With its label. Nothing wanted means the system's default."""
    inputs = inputs_by_label(sounddevice)
    if not inputs:
        raise DeviceError(_NO_MICROPHONE)
    label = wanted or _default_label(sounddevice, inputs)
    # Settings may hold a label without its number, which has always meant the last of that name.
    device = ({_plain_label(one): one for one in inputs.values()} | inputs).get(label)
    if device is None:
        raise DeviceError(f"The microphone “{wanted}” is not connected.")
    return label, device


def _host_settings(sounddevice: Any, device: Input) -> list[Any]:
    """The best first. A raw stream has none of Windows' noise suppression, which alters a voice and gates silence."""
    if device.host_api != WASAPI:
        return [None]
    raw = sounddevice.WasapiSettings()
    raw._streaminfo.streamOption = _RAW_STREAM  # sounddevice declares the field, and has no option for it.
    return [raw, None]


def start_stream(sounddevice: Any, device: Input, block_s: float, callback: Callable[..., None]) -> Any:
    """Of float32 samples. A WASAPI array may give all of its channels or none."""
    refusals = []
    for settings in _host_settings(sounddevice, device):
        for channels in dict.fromkeys([min(2, device.channels), device.channels]):
            try:
                stream = sounddevice.RawInputStream(
                    device.rate_hz,
                    blocksize=int(device.rate_hz * block_s),
                    device=device.index,
                    channels=channels,
                    dtype="float32",
                    latency=block_s,
                    extra_settings=settings,
                    callback=callback,
                )
            except sounddevice.PortAudioError as refusal:
                refusals.append(refusal)
                continue
            stream.start()
            return stream
    raise refusals[-1]
