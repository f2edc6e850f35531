"""A real sound server plays a video into the microphone. AVA_VIDEO_SECONDS=60 makes the video longer."""

import os
import subprocess

import pytest

from ava_engine.devices.sources import Microphone
from ava_engine.pipeline import Decision, Pipeline
from ava_engine.policy import PRESETS
from ava_engine.runtime.live import LiveSession
from ava_engine.values import SetAside, State
from driver import pause, until
from rooms import talk
from samples import hiss, wav

VIDEO_S = float(os.environ.get("AVA_VIDEO_SECONDS", "10"))


@pytest.mark.timeout(VIDEO_S + 120)
def test_a_video_never_covers_on_any_output_and_a_stranger_over_it_is_locked_out(
    sound_server, start, tmp_path, models, voice
):
    def play(path, *outputs):
        return [start("paplay", "--latency-msec=100", f"--device={output}", path) for output in outputs]

    def heard():
        decisions.extend(event for event in session.drain() if isinstance(event, Decision))
        return decisions

    sound_server()
    decisions = []
    video = wav(tmp_path / "video.wav", talk("cori", VIDEO_S + 40))
    play(wav(tmp_path / "hiss.wav", hiss(VIDEO_S + 100)), "room")
    session = LiveSession(Microphone(), Pipeline(models, {"Owner": voice}, PRESETS["balanced"]))
    session.start()
    try:
        until(lambda: session.source.hears_playback)
        players = play(video, "speakers", "room")
        pause(VIDEO_S / 2)
        for player in players:
            player.kill()
        subprocess.run(["pactl", "load-module", "module-null-sink", "sink_name=tv", "norewinds=1"], check=True)
        subprocess.run(["pactl", "set-default-sink", "tv"], check=True)
        pause(0.5)
        play(video, "tv", "room")
        pause(VIDEO_S / 2)
        assert not {State.COVERED, State.LOCKED} & {one.status.state for one in heard()}
        assert sum(one.set_aside is SetAside.SPEAKERS for one in decisions) > 7 * VIDEO_S

        play(wav(tmp_path / "stranger.wav", talk("john", 30)), "room")
        until(lambda: heard()[-1].status.state is State.LOCKED)
        assert "microphone" not in decisions[-1].status.reason
    finally:
        session.stop()
        session.join()
