"""Naming, opening and listening to microphones, against a fake of PortAudio. None of it has met real hardware."""

import threading
from contextlib import closing
from itertools import islice

import pytest
from _sounddevice import ffi

from ava_engine.devices import portaudio, sources
from ava_engine.devices.core_audio import Permission
from ava_engine.devices.inputs import WASAPI, choose, inputs_by_label, start_stream
from ava_engine.errors import DeviceError
from ava_engine.values import AudioBlock, Gap
from fake_portaudio import RATE_HZ, SoundDevice, use_fake_sound


def alsa(*names):
    return SoundDevice(*((name, "ALSA", 2) for name in names))


def test_each_of_a_cards_unnamed_devices_is_found_again_on_another_card_number():
    labels = list(inputs_by_label(alsa(*(f"sof-hda-dsp: - (hw:0,{number})" for number in (0, 6, 7)))))
    assert labels == [f"sof-hda-dsp, device {number} (ALSA)" for number in (0, 6, 7)]
    # PortAudio leaves out a device that is busy.
    later = alsa("Webcam: USB Audio (hw:0,0)", "sof-hda-dsp: - (hw:1,6)")
    assert choose(later, labels[1])[1].name == "sof-hda-dsp: - (hw:1,6)"
    with pytest.raises(DeviceError, match="is not connected"):
        choose(later, labels[0])


def test_a_label_in_stored_settings_still_means_the_same_device():
    system = alsa("sof-hda-dsp: - (hw:0,0)", "sof-hda-dsp: - (hw:0,7)", "PCH: Alt (hw:1,2)", "Yeti: Audio (hw:2,0)")
    stored = ["sof-hda-dsp: - (ALSA)", "PCH: Alt (ALSA)", "Yeti: Audio (ALSA)"]
    assert [choose(system, label)[1].index for label in stored] == [1, 2, 3]


def test_two_microphones_of_one_make_are_both_offered():
    system = alsa("Yeti: Audio (hw:1,0)", "Yeti: Audio (hw:2,0)")
    assert {label: choose(system, label)[1].index for label in inputs_by_label(system)} == {
        "Yeti: Audio (ALSA)": 0,
        "Yeti: Audio (ALSA) #2": 1,
    }


@pytest.mark.parametrize("allows_raw", [True, False])
def test_windows_default_array_opens_with_its_four_channels_and_raw_where_it_can(allows_raw):
    system = SoundDevice(("Array", "MME", 4), ("Array", WASAPI, 4), allows_raw=allows_raw)
    label, device = choose(system, "")
    with closing(start_stream(system, device, 0.04, lambda *_: None)) as stream:
        assert (label, stream.channels) == ("Array (Windows WASAPI)", 4)
        if allows_raw:
            option = ffi.cast("PaWasapiStreamOption", stream.settings._streaminfo.streamOption)
            assert ffi.string(option) == "eStreamOptionRaw"
        else:
            assert stream.settings is None


@pytest.fixture
def listen(monkeypatch):
    """Gives a `Microphone` on a fake system, and what it hears."""
    started = []

    def start(system, permission=Permission.GRANTED):
        use_fake_sound(monkeypatch, system)
        monkeypatch.setattr(portaudio, "_permission", lambda: permission)
        microphone = sources.Microphone()
        started.append(microphone.blocks(threading.Event()))
        return microphone, started[-1]

    yield start
    for items in started:
        items.close()


def until_a_block(items, *, longer_than_s=0.0):
    """That block, and the reasons of the gaps before it."""
    reasons = set()
    for item in islice(items, 100):
        if isinstance(item, Gap):
            reasons.add(item.reason)
        elif len(item.samples) > longer_than_s * RATE_HZ:
            return item, reasons
    raise AssertionError(f"No such block came: {reasons}")


def test_a_headset_that_is_slow_to_start_is_waited_for_each_time(listen):
    system = SoundDevice(("Headset", "ALSA", 1), first_block_s=1.5)
    microphone, items = listen(system)
    assert until_a_block(items)[1] <= {microphone.WAITING}
    microphone.is_displayed = False
    assert until_a_block(items, longer_than_s=0.2)[1] <= {microphone.WAITING}
    assert len(system.streams) == 2


def test_hiding_the_window_keeps_to_the_microphone_when_windows_has_renumbered_them(listen):
    system = SoundDevice(("Built-in", "MME", 2), ("Webcam", "MME", 2))
    microphone, items = listen(system)
    first, _ = until_a_block(items)
    system.renumbered_by = 1
    microphone.is_displayed = False
    long_block, gaps = until_a_block(items, longer_than_s=0.2)
    assert long_block.samples[-1] == first.samples[0]
    assert not gaps


def test_the_audio_process_outlives_its_start_limit_while_macos_asks(listen, monkeypatch):
    monkeypatch.setattr(sources, "START_LIMIT_S", 0.2)
    system = SoundDevice(("Built-in", "Core Audio", 1), first_block_s=0.8)
    block, reasons = until_a_block(listen(system, Permission.UNDECIDED)[1])
    assert isinstance(block, AudioBlock)
    assert reasons == {"The system is asking whether AVA may use the microphone."}
    assert len(system.streams) == 1


def test_a_refused_permission_is_named(listen):
    _, items = listen(SoundDevice(("Built-in", "Core Audio", 1)), Permission.DENIED)
    assert "Privacy & Security" in next(items).reason
