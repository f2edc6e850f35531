"""The command line neither erases, overwrites nor weakens anything unasked."""

import subprocess
import sys

import pytest

from samples import PIN, clip, seconds, wav


@pytest.mark.parametrize(("answer", "status"), [("n\n", 1), ("\n", 1), ("Y\r\n", 0)])
def test_a_piped_answer_is_heeded(workspace, answer, status):
    command = [sys.executable, "-m", "ava_cli", "profiles", "delete", "Owner"]
    assert subprocess.run(command, input=answer.encode(), capture_output=True).returncode == status
    assert len(workspace.profiles.all()) == status


def test_an_export_replaces_a_file_only_when_told_to(workspace, ava, tmp_path, monkeypatch):
    monkeypatch.setenv("AVA_FILE_PASSWORD", "for the journey")
    path = tmp_path / "thesis.txt"
    path.write_text("years of work")
    status, _, said = ava("profiles", "export", "Owner", path)
    assert status == 1 and "exists already" in said and path.read_text() == "years of work"
    assert ava("profiles", "export", "Owner", path, "--overwrite")[0] == 0
    assert path.read_bytes().startswith(b"AVAPROFILE")


def test_a_new_store_refuses_a_short_password(empty_workspace, ava, monkeypatch):
    monkeypatch.setenv("AVA_PASSWORD", "x")
    monkeypatch.setenv("AVA_NEW_PIN", PIN)
    status, _, said = ava("pin", "set")
    assert status == 2 and "at least 8 characters" in said and not empty_workspace.exists


def test_what_a_profile_has_learned_is_counted_and_can_be_forgotten(workspace, ava, tmp_path):
    assert ava("check-in", "Owner", wav(tmp_path / "a.wav", seconds(clip("ljspeech", "talk"), 0, 6)))[0] == 0
    assert ava("profiles")[1].split()[-2:] == ["yes", "1"]
    assert ava("profiles", "forget", "Owner")[0] == 0
    assert ava("profiles")[1].split()[-2:] == ["no", "0"]
