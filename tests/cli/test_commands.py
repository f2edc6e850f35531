import subprocess
import sys

import numpy as np
import pytest

from ava_cli.main import COMMANDS
from samples import PIN, clip, hiss, rows, seconds, takeover, wav


@pytest.fixture
def talk(tmp_path):
    return {
        voice: wav(tmp_path / f"{voice}.wav", seconds(clip(voice, "talk"), 0, 11)) for voice in ("ljspeech", "john")
    }


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_explains_itself(ava, command):
    status, out, _ = ava(command, "--help")
    assert status == 0 and COMMANDS[command][1:25] in " ".join(out.split())


def test_help_loads_none_of_the_engine():
    code = (
        "import sys; from ava_cli.main import execute\ntry: execute(['--help'])\nfinally: print('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.endswith("False\n")


def test_the_demo_locks_after_the_takeover_and_leaves_no_trace(ava, tmp_path):
    status, out, said = ava("demo")
    assert status == 0 and out.index("Recognised") < out.index("Someone else?") < out.index("LOCKED")
    assert "synthetic" in said and not (tmp_path / "home").exists()


def test_score_gives_a_row_every_100_ms_and_starts_afresh_for_each_file(workspace, ava, tmp_path, talk):
    first = wav(tmp_path / "a.wav", np.concatenate([hiss(3), takeover(4), hiss(4)]))
    found = rows(ava("score", first, talk["ljspeech"], "--profile", "owner")[1])
    own, second = ([row for row in found if row["file"] == str(path)] for path in (first, talk["ljspeech"]))
    assert list(own[0]) == ["file", "profile", "time_s", "llr", "state", "set_aside"]
    assert list(own[0].values()) == [str(first), "Owner", "1.025", "", "listening", ""]
    np.testing.assert_allclose(np.diff([float(row["time_s"]) for row in own]), 0.1)
    assert own[-1]["state"] == "locked" and "locked" not in [row["state"] for row in second]


def test_windows_votes_and_the_silence_limit(workspace, ava, tmp_path, talk):
    assert rows(ava("score", talk["john"], "--all", "--window", "2")[1])[0]["time_s"] == "2.025"
    assert [row["decision"] for row in rows(ava("score", *talk.values(), "--all", "--vote")[1])] == [
        "owner",
        "impostor",
    ]
    _, out, said = ava("score", wav(tmp_path / "quiet.wav", hiss(6)), "--all", "--silence-limit", "3")
    assert rows(out)[-1]["state"] == "locked" and "nothing in it was scored" in said


def test_any_text_is_just_a_name(workspace, ava, tmp_path, talk):
    before = "Owner"
    for name in ("../x", "CON", "<b>Zoë</b>", "=1+1"):
        assert ava("profiles", "rename", before, before := name)[0] == 0
        assert name in ava("profiles")[1]
    assert rows(ava("score", talk["john"], "--all")[1])[0]["profile"] == "'=1+1"
    assert ava("profiles", "delete", before)[0] == 0
    assert workspace.profiles.all() == [] and not (tmp_path / "x").exists()


def test_enrolling_needs_consent_and_never_overwrites_unasked(workspace, ava, talk):
    assert ava("enroll", "New", talk["john"])[0] == 2
    assert ava("enroll", "OWNER", talk["john"], "--consent")[0] == 1
    assert "does not sound like Owner" in ava("enroll", "Owner", talk["john"], "--consent", "--add")[2]
    before = workspace.profiles.named("Owner").speech_s
    assert ava("enroll", "Owner", talk["ljspeech"], "--consent", "--add")[0] == 0
    assert workspace.profiles.named("Owner").speech_s > before + 8


def test_a_check_in_changes_the_scores_and_a_strangers_does_not(workspace, ava, talk, tmp_path):
    before = ava("score", talk["john"], "--all")[1]
    deep_voice = wav(tmp_path / "deep.wav", seconds(clip("john", "talk"), 0, 6), rate_hz=12300)
    assert ava("check-in", "Owner", deep_voice)[0] == 1
    assert ava("score", talk["john"], "--all")[1] == before
    assert ava("check-in", "Owner", talk["ljspeech"])[0] == 0
    assert ava("score", talk["john"], "--all")[1] != before


def test_once_a_pin_is_set_every_change_needs_it(workspace, ava, talk, monkeypatch, tmp_path):
    monkeypatch.setenv("AVA_NEW_PIN", PIN)
    assert ava("pin", "set")[0] == 0
    changes = [
        ("enroll", "New", talk["john"], "--consent"),
        ("check-in", "Owner", talk["ljspeech"]),
        ("profiles", "trust", "Owner"),
        ("profiles", "delete", "Owner"),
        ("profiles", "export", "Owner", tmp_path / "out"),
        ("models", "use", "bundled"),
        ("train-background", tmp_path),
        ("pin", "set"),
        ("settings", "preset", "relaxed"),
    ]
    for words in changes:
        status, _, said = ava(*words)
        assert status == 1 and "needs the PIN" in said, words
    assert ava("score", talk["john"], "--all")[0] == 0
    monkeypatch.setenv("AVA_PIN", PIN)
    assert ava(*changes[-1])[0] == 0 and workspace.settings.preset == "relaxed"


def test_a_wrong_password_is_a_refusal(workspace, ava, monkeypatch):
    monkeypatch.setenv("AVA_PASSWORD", "not the password")
    assert ava("profiles") == (1, "", "ava: The password is wrong.\n")


def test_a_damaged_profile_is_named_and_can_be_erased(workspace, ava):
    (workspace.home.folder / (name := workspace.home.names("profiles/*/profile.ava")[0])).write_bytes(b"AVA")
    status, _, said = ava("profiles")
    assert status == 2 and name in said
    assert ava("profiles", "delete", said.split()[-1])[0] == 0 and workspace.home.names("profiles/*") == []


@pytest.mark.parametrize("background", ["paper", "custom"])
def test_another_background_model_retrains_the_profile_and_works(workspace, ava, tmp_path, talk, background):
    before = workspace.profiles.named("Owner").models
    if background == "paper":
        assert ava("settings", "background", "paper")[0] == 0
    else:
        for number in range(8):
            wav(tmp_path / "mine" / f"{number}.wav", clip(("john", "cori")[number % 2], "enroll")[800 * number :])
        assert ava("train-background", tmp_path / "mine", "--states", 4, "--mixtures", 8)[0] == 0
    assert workspace.profiles.named("Owner").models != before
    assert [row["decision"] for row in rows(ava("score", *talk.values(), "--all", "--vote", "--scorer", "hmm")[1])] == [
        "owner",
        "impostor",
    ]


def test_listen_plays_a_file_through_the_meter(workspace, ava, tmp_path):
    status, out, _ = ava("listen", "--file", wav(tmp_path / "a.wav", seconds(clip("ljspeech", "talk"), 0, 2)))
    assert status == 0 and "Recognised  Owner" in out


def test_without_portaudio_the_doctor_says_what_to_install(workspace, tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    done = subprocess.run(
        [sys.executable, "-m", "ava_cli", "doctor"], capture_output=True, encoding="utf-8", cwd=tmp_path
    )
    assert done.returncode == 1
    assert "libportaudio2" in done.stdout
    assert "ok      Models" in done.stdout
    assert "profiles: 1" in done.stdout
