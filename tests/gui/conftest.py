import pytest

import driver
from ava_engine.devices.sources import Microphone
from ava_engine.values import RATE_HZ, AudioBlock, Gap
from samples import PIN, hiss


@pytest.fixture(autouse=True)
def screen(qtbot):
    yield
    driver.close_everything()


@pytest.fixture(autouse=True)
def room(monkeypatch):
    """Stands in for the microphone: it hears a faint hiss, and whatever is added to this list, at speed.

    A `Gap` repeats until it is taken out.
    """
    waiting = []

    def blocks(self, stop):
        self.name = "Test microphone"
        while not stop.wait(0.02):
            if waiting and isinstance(waiting[0], Gap):
                yield from waiting[:1]
            elif waiting:
                yield AudioBlock(waiting[0][: RATE_HZ // 2], RATE_HZ)
                waiting[:1] = [rest] if len(rest := waiting[0][RATE_HZ // 2 :]) else []
            else:
                yield AudioBlock(hiss(0.02), RATE_HZ)

    monkeypatch.setattr(Microphone, "blocks", blocks)
    monkeypatch.setattr("avagui.widgets.microphones.microphones", lambda: ["Test microphone"])
    monkeypatch.setattr("avagui.widgets.microphones.better_microphone", lambda wanted: "")
    monkeypatch.setattr("avagui.widgets.audio_input.play", lambda samples, stop: None)
    return waiting


@pytest.fixture
def protected(workspace):
    """The window, with protection on."""
    workspace.access().change_settings(protecting=True)
    workspace.recovery_code = workspace.access().set_pin(PIN)
    window = driver.open_window(workspace)
    driver.until(lambda: window.guard.status.state == "listening")
    return window
