"""Laying the playback beside the microphone, and choosing what to record."""

import sys
import threading
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from ava_engine.devices import loopback
from ava_engine.devices.playback import PlaybackCapture, PlaybackMixer
from ava_engine.devices.sample_clock import TOLERANCE_S, SampleClock
from ava_engine.values import AudioBlock, Gap

RATE = 1000
BLOCK = 40


def test_jitter_and_a_busy_second_leave_the_blocks_end_to_end():
    clock = SampleClock(RATE)
    due_s = 100 + np.arange(500) * BLOCK / RATE
    arrived_s = due_s + np.random.default_rng(0).uniform(0, 0.04, len(due_s))
    arrived_s[200:225] = arrived_s[225]
    assert set(np.diff([clock.place(BLOCK, at) for at in arrived_s])) == {BLOCK}


@pytest.mark.parametrize(("speed", "lost_s"), [(1.002, 0), (0.998, 0), (1, 0.5)])
def test_drift_and_lost_sound_do_not_add_up(speed, lost_s):
    clock = SampleClock(RATE)
    arrived_s = 100 + np.arange(5000) * BLOCK / RATE * speed
    arrived_s[1000:] += lost_s
    ends_s = [(clock.place(BLOCK, at) + BLOCK) / RATE for at in arrived_s]
    assert np.abs(ends_s - arrived_s)[1200:].max() < TOLERANCE_S + 0.01


def test_the_playback_comes_whole_and_a_little_early_and_silence_holds_nothing_back():
    mixer, out, waiting = PlaybackMixer(RATE), [], []
    for number in range(100):
        now = 100_000 + BLOCK * number
        ramp = np.arange(now - BLOCK, now, dtype=np.float32)
        if 20 <= number < 60:
            mixer.played.append((now - BLOCK, ramp))
        out += mixer.push(AudioBlock(ramp, RATE), now / RATE)
        waiting.append(number + 1 - len(out))
    heard = np.concatenate([block.samples for block in out])
    playback = np.concatenate([block.playback for block in out])
    assert set(np.diff(heard)) == {1}
    assert set((playback - heard)[playback > 0]) == {120} and np.count_nonzero(playback) == 37 * BLOCK
    assert not any(waiting[:20] + waiting[80:]) and max(waiting) * BLOCK <= 400


def server(*, default, playing=(), paused=(), feeds_microphone=()):
    kinds = {"laptop": 4, "headphones": 4, "hdmi": 4, "equaliser": 0, "denoiser": 0}
    sinks = [
        SimpleNamespace(name=name, index=name, flags=flags, monitor_source=name, monitor_source_name=name)
        for name, flags in kinds.items()
    ]
    return SimpleNamespace(
        server_info=lambda: SimpleNamespace(default_sink_name=default, default_source_name="microphone"),
        sink_list=lambda: sinks,
        sink_input_list=lambda: [SimpleNamespace(sink=name, corked=name in paused) for name in [*playing, *paused]],
        source_output_list=lambda: [SimpleNamespace(source=name, client=2**32 - 1) for name in feeds_microphone],
    )


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ({"default": "laptop", "playing": ["laptop"]}, {"laptop"}),
        ({"default": "laptop", "paused": ["laptop"]}, set()),
        ({"default": "laptop", "playing": ["denoiser"], "feeds_microphone": ["denoiser"]}, set()),
        ({"default": "headphones", "playing": ["laptop", "denoiser"]}, {"headphones", "laptop"}),
        ({"default": "equaliser", "playing": ["equaliser", "laptop"]}, {"laptop"}),
        ({"default": "denoiser", "playing": ["denoiser", "hdmi"], "feeds_microphone": ["denoiser"]}, {"hdmi"}),
    ],
)
def test_the_outputs_in_use_are_recorded_once_and_a_virtual_microphone_never(setting, expected):
    assert loopback.pulse_monitors(server(**setting)) == expected


def test_an_idle_output_is_let_go_once_it_is_gone_or_feeds_a_microphone():
    pulse = server(default="laptop", feeds_microphone=["denoiser"])
    assert loopback.still_recordable(pulse, {"laptop", "denoiser", "unplugged"}) == {"laptop"}


def test_on_windows_the_default_speaker_is_followed(monkeypatch):
    """Against a fake of soundcard; it has not run on Windows."""
    monkeypatch.setattr(loopback, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(loopback, "_join_com", lambda: None)
    monkeypatch.setattr(loopback, "_LOOK_EVERY_S", 0.01)

    def microphone(name, *, include_loopback):
        device = MagicMock()
        level = {"speakers": 1.0, "headset": 2.0}[name]
        device.recorder().__enter__().record = lambda frames: np.full((frames, 2), level * include_loopback)
        return device

    default = SimpleNamespace(id="speakers")
    recorders = loopback._Recorders(SimpleNamespace(default_speaker=lambda: default, get_microphone=microphone), RATE)
    threading.Thread(target=recorders.follow, daemon=True).start()
    messages = iter(lambda: recorders.messages.get(timeout=10), None)
    levels = (content[1][0] for kind, content in messages if kind == "played")
    assert next(levels) == 1
    default.id = "headset"
    assert 2 in levels
    del default.id
    assert ("error", loopback.CANNOT_CAPTURE) in messages
    for stop in recorders._stops.values():
        stop.set()


def test_macos_says_that_it_cannot_capture_and_listens_on(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    capture, items = PlaybackCapture(), [AudioBlock(np.ones(BLOCK), RATE), Gap(1, "It cut out.")]
    assert list(capture.beside(items)) == items
    assert capture.problem and not capture.is_open
