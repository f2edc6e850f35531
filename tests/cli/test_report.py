"""`ava doctor --report`, on a fake sound system."""

import json
from itertools import chain, repeat

from ava_engine.devices import portaudio
from ava_engine.devices.endpoints import Bus, Endpoint
from ava_engine.runtime import report
from fake_portaudio import SoundDevice, use_fake_sound

HEADSET = "Zoë’s “best” AirPods"


def test_the_report_tells_of_the_hardware_and_names_nobody(workspace, ava, tmp_path, monkeypatch):
    system = SoundDevice((HEADSET, "Core Audio", 1), ("Webcam", "Core Audio", 2))
    use_fake_sound(monkeypatch, system)
    statuses = chain([(HEADSET, False)], repeat((HEADSET, True)))
    monkeypatch.setattr(portaudio, "watch_input", lambda *_, **__: statuses)
    monkeypatch.setattr(portaudio, "system_endpoints", lambda: [Endpoint(HEADSET, Bus.BLUETOOTH, True, lambda: 0.5)])
    monkeypatch.setattr(report, "LISTEN_S", 1.5)
    assert ava("doctor", "--report", tmp_path / "report.json")[0] == 0
    text = (tmp_path / "report.json").read_text(encoding="utf-8")
    found = json.loads(text)
    assert [one["is_in_use"] for one in found["devices"]["portaudio"]] == [True, False]
    assert found["devices"]["system"] == [{"bus": "Bluetooth", "volume": 0.5, "is_in_use": True}]
    assert found["listening"]["mute_was_noticed"]
    assert found["timings"]["share_of_a_core_in_speech"] > 0
    assert found["locks"]["states"]
    assert not any(private in text for private in ("Zoë", "AirPods", "Owner", tmp_path.name))


def test_a_missing_microphone_is_reported_without_its_name(workspace, monkeypatch):
    system = SoundDevice(("Webcam", "Core Audio", 2))
    use_fake_sound(monkeypatch, system)
    monkeypatch.setattr(report, "LISTEN_S", 0.5)
    monkeypatch.setattr(report, "_timings", dict)
    workspace.access().change_settings(microphone=HEADSET)
    found = report.hardware_report(workspace)
    assert found["devices"] == {"failed": "The microphone “…” is not connected."}
    assert list(found["listening"]["gaps_s"]) == ["The microphone “…” is not connected."]


def test_an_existing_file_is_not_replaced(ava, tmp_path):
    (tmp_path / "notes").write_text("mine")
    status, _, said = ava("doctor", "--report", tmp_path / "notes")
    assert (status, (tmp_path / "notes").read_text()) == (2, "mine")
    assert "already exists" in said
