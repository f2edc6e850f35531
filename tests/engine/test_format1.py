"""What version 0.1.0 stored must open whole.

tests/format1 holds a store and an exported profile that commit 176d329 wrote from the synthetic voices. Never write
them again with newer code.
"""

import shutil
import time
import zlib
from pathlib import Path

import numpy as np
import pytest

from ava_engine.errors import Refused
from ava_engine.runtime.records import STATES
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import State
from samples import PASSWORD, PIN, clip, rows, seconds, wav

RELEASED = Path(__file__).parent.parent / "format1"
WRITTEN_AT = 1798951709
RECOVERY_CODE = "KENX-CTDM-8CPV-BP4H"
MICROPHONE = "Desk microphone (ALSA)"
OWNER_ID = "4ec789eb14756e9c"
OWNER_TAKES = [("reading", 2931618536), ("phrase", 4002985049), ("digits", 3139202064)]
GUEST_TAKES = [("file", 2520995466)]


@pytest.fixture
def released(tmp_path, monkeypatch):
    shutil.copytree(RELEASED / "store", tmp_path / "home")
    monkeypatch.setenv("AVA_PIN", PIN)
    return Workspace(tmp_path / "home", PASSWORD)


def checksums(workspace, name):
    return [(take.kind, zlib.crc32(take.pcm)) for take in workspace.profiles.takes(workspace.profiles.named(name))]


def assert_tells_voices_apart(ava, folder, name, voice):
    llrs = {}
    for speaker in (voice, "cori"):
        status, out, err = ava(
            "score", wav(folder / "talk.wav", seconds(clip(speaker, "talk"), 0, 4)), "--profile", name
        )
        assert status == 0, err
        llrs[speaker] = np.mean([float(row["llr"]) for row in rows(out) if row["llr"]])
    assert llrs[voice] > 0 > llrs["cori"]


def test_the_settings_and_the_lock_history(released):
    settings = released.settings
    assert (settings.preset, settings.silence_limit_s, settings.theme) == ("relaxed", 600, "dark")
    assert (settings.owner, settings.microphone) == (OWNER_ID, MICROPHONE)
    assert settings.protecting and settings.os_lock and not settings.locked
    assert [(event.reason, event.action) for event in released.lock_history()] == [
        ("The microphone is muted.", "System lock"),
        ("Another voice was heard.", "Curtain"),
    ]


def test_the_pin_and_its_recovery_code(released):
    with pytest.raises(Refused, match="wrong"):
        released.access("0000")
    released.access(PIN)
    released.pin.reset(RECOVERY_CODE, "2468")
    released.access("2468")


def test_the_profiles_with_their_takes_and_check_in(released, monkeypatch):
    guest, owner = released.profiles.all()
    assert (guest.name, guest.trusted) == ("Guest", True)
    assert (owner.name, owner.trusted, owner.microphones) == ("Zoë", False, (MICROPHONE,))
    assert owner.consent.text.startswith("A synthetic voice")
    assert checksums(released, "Zoë") == OWNER_TAKES
    assert checksums(released, "Guest") == GUEST_TAKES
    assert released.profiles.voice(owner).speech_s == pytest.approx(12.3)
    monkeypatch.setattr(time, "time", lambda: WRITTEN_AT + 60)
    assert released.profiles.check_in(owner, MICROPHONE).microphone == MICROPHONE


def test_the_profiles_score_and_keep_their_takes(released, ava, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: WRITTEN_AT + 60)
    assert_tells_voices_apart(ava, tmp_path, "Zoë", "ljspeech")
    assert_tells_voices_apart(ava, tmp_path, "Guest", "john")
    assert checksums(released, "Zoë") == OWNER_TAKES
    assert released.profiles.named("Guest").trusted


def test_the_custom_background_scores(released, ava, tmp_path):
    assert ava("settings", "background", "custom")[0] == 0
    assert released.profiles.voice(released.profiles.named("Zoë")).pair.target.means.shape[:2] == (2, 4)
    assert_tells_voices_apart(ava, tmp_path, "Zoë", "ljspeech")


def test_the_draft(released):
    draft, takes = released.drafts.load()
    assert (draft.name, draft.seed, draft.free_speech) == ("Cori", 7, True)
    assert {place: (take.kind, take.seconds) for place, take in takes.items()} == {2: ("free", 1)}


def test_the_phrases_and_their_attempts(released):
    enrolled, door = released.phrases.all()
    assert enrolled.speaker == OWNER_ID
    assert zlib.crc32(enrolled.references[0].take.pcm) == dict(OWNER_TAKES)["phrase"]
    assert (door.name, door.references[0].speaker) == ("Door", OWNER_ID)
    assert [(one.right_words, one.right_voice, one.voice_llr) for one in door.attempts] == [
        (False, False, None),
        (False, False, pytest.approx(-10.175, abs=1e-3)),
        (True, True, pytest.approx(7.342, abs=1e-3)),
    ]


def test_the_session_with_its_labels_track_and_gap(released, ava, tmp_path):
    assert [one.pseudonym for one in released.sessions.participants()] == ["Zoë", "Visitor"]
    session, tape = released.sessions.open(released.sessions.all()[0])
    assert (session.title, session.room, session.script, session.profile) == ("Desk", "Office", "takeovers", OWNER_ID)
    assert [(one.start_sample, one.end_sample, one.speaker) for one in session.labels] == [
        (0, 51200, "Zoë"),
        (51200, 115200, "Visitor"),
    ]
    np.testing.assert_allclose(tape.read(51200, 115200), seconds(clip("cori", "talk"), 0, 4), atol=2e-3)
    track = tape.track()
    assert (len(track), track["gap"].sum()) == (51, 3200)
    assert [STATES[track["state"][row]] for row in (0, 5, 26, 50)] == [
        State.OWNER,
        State.DEAF,
        State.LISTENING,
        State.SUSPECT,
    ]
    assert np.nanmean(track["llr"][:30]) == pytest.approx(2.7067, abs=1e-3)
    assert ava("sessions", "export", tmp_path / "exported")[0] == 0


def test_the_exported_profile(empty_workspace, ava, tmp_path, monkeypatch):
    monkeypatch.setenv("AVA_FILE_PASSWORD", "a file password")
    assert ava("profiles", "import", RELEASED / "guest.avaprofile")[0] == 0
    assert checksums(empty_workspace, "Guest") == GUEST_TAKES
    assert_tells_voices_apart(ava, tmp_path, "Guest", "john")
