from ava_engine.devices import audio_process, portaudio
from ava_engine.devices.endpoints import Bus, Endpoint
from avagui.widgets.microphones import MicrophoneChoice
from fake_portaudio import SoundDevice, use_fake_sound


def test_a_headset_brings_advice_until_the_built_in_microphone_is_chosen(qtbot, monkeypatch):
    use_fake_sound(monkeypatch, SoundDevice(("AirPods", "Core Audio", 1), ("MacBook Microphone", "Core Audio", 1)))
    endpoints = [
        Endpoint("AirPods", Bus.BLUETOOTH, is_default=True, volume=lambda: 1),
        Endpoint("MacBook Microphone", Bus.BUILT_IN, is_default=False, volume=lambda: 1),
    ]
    monkeypatch.setattr(portaudio, "system_endpoints", lambda: endpoints)
    monkeypatch.setattr("avagui.widgets.microphones.better_microphone", audio_process.better_microphone)
    chosen = [""]
    choice = MicrophoneChoice(lambda: chosen[-1], chosen.append)
    qtbot.addWidget(choice)
    choice.show()
    qtbot.waitUntil(choice.advice.isVisible)
    assert "“MacBook Microphone”" in choice.advice.text()
    chosen.append("MacBook Microphone (Core Audio)")
    choice.show_current()
    qtbot.waitUntil(choice.advice.isHidden)
