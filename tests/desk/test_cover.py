"""The cover, with real speech played into the microphone."""

import json
import subprocess

from PySide6.QtWidgets import QApplication

from driver import see, speak, until, window_named
from samples import clip, seconds


def test_the_cover_rises_the_owners_voice_lifts_it_and_a_strangers_lets_it_lock(protect):
    guard = protect()
    owner = clip("ljspeech", "talk")
    speak(seconds(owner, 0, 4))
    assert not guard.curtain
    speak(clip("john", "talk"), until_then=lambda: guard.curtain)
    see("Owner, speak to lift the cover", within_s=0)
    speak(seconds(owner, 4, 12), until_then=lambda: not guard.curtain)
    assert guard.status.is_protecting and not window_named("AVA has")
    speak(clip("cori", "talk"), until_then=lambda: guard.curtain)
    window = guard.curtain.windows[0]
    until(lambda: window.size() == QApplication.primaryScreen().size() and window.isActiveWindow())
    told = json.loads(subprocess.run(["ava", "status", "--json"], capture_output=True).stdout)
    assert told["running"] and told["state"] in ("covered", "locked")
    speak(seconds(clip("cori", "talk"), 5, 20), until_then=lambda: guard.status.state == "locked")
    speak(seconds(owner, 12, 15))
    assert guard.status.state == "locked" and window_named("AVA has locked")
