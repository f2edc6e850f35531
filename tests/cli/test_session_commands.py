"""Testers' data through the command: nothing left behind, and nothing lost."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from audio_files import encode
from ava_engine.errors import Cancelled, DeviceError
from ava_engine.evaluation.labels import Label
from ava_engine.names import without_name
from ava_engine.runtime import doctor
from ava_engine.runtime.people import roles
from ava_engine.runtime.sessions import changes, exporting
from ava_engine.runtime.workspace import Workspace
from ava_engine.store import vault
from ava_engine.store.sessions import Session
from ava_engine.values import RATE_HZ
from label_files import textgrid, turns
from samples import PASSWORD, clip, seconds, takeover, wav

THREE = "0\t3\tAlice\n4\t7\tBob\n8\t12\tCarol\n"


def talk():
    return seconds(takeover(6), 0, 12)


@pytest.fixture(autouse=True)
def key_derived_once(monkeypatch):
    monkeypatch.setattr(vault, "derive", cache(vault.derive))


@pytest.fixture
def bring(ava, tmp_path):
    """Imports 12 s with these labels, and gives the session's id."""

    def run(labels=THREE, name="talk"):
        (tmp_path / f"{name}.txt").write_text(labels, encoding="utf-8")
        status, out, said = ava("sessions", "import", wav(tmp_path / f"{name}.wav", talk()), "--consent")
        assert status == 0, said
        return out.strip()

    return run


@pytest.fixture
def store_check(ava, monkeypatch):
    """`ava doctor` without the machine's microphone, keyring and lock."""

    def unavailable(workspace):
        raise DeviceError("Not tried.")

    for check in ("_audio", "_models", "_keyring", "_locking"):
        monkeypatch.setattr(doctor, check, unavailable)
    return lambda *options: "".join(ava("doctor", *options)[1:])


def audio_of(workspace, session_id):
    return next((workspace.home.folder / "sessions" / session_id).glob("*/audio.ava"))


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("labels", "complaint"),
    [("0\t6\tAnn\n6\t14\tBob", "a.txt, line 2: "), ("0\tx\tAnn", "a.txt, line 1: "), (None, "a.txt cannot be read")],
)
def test_a_refused_import_says_why_in_a_line_and_keeps_nothing(empty_workspace, ava, tmp_path, labels, complaint):
    if labels:
        (tmp_path / "a.txt").write_text(labels)
    status, out, said = ava("sessions", "import", wav(tmp_path / "a.wav", talk()), tmp_path / "a.txt", "--consent")
    assert (status, out, said.count("\n")) == (2, "", 1) and complaint in said
    assert empty_workspace.home.names("**/*.ava") == empty_workspace.home.names("*/*") == []


def test_a_corpus_file_is_read_for_the_recording_and_options_settle_the_rest(empty_workspace, ava, tmp_path):
    line = "SPEAKER {} 1 {} {} <NA> <NA> {} <NA> <NA>\n".format
    (corpus := tmp_path / "corpus.rttm").write_text(line("talk", 0, 6, "A") + line("b", 6, 6.7, "Cy"))
    assert ava("sessions", "import", wav(tmp_path / "talk.wav", talk()), corpus, "--consent")[0] == 0
    status, _, said = ava("sessions", "import", other := wav(tmp_path / "c.wav", talk()), corpus, "--consent")
    assert status == 2 and "--recording ID" in said
    assert "were trimmed" in ava("sessions", "import", other, corpus, "--consent", "--recording", "b")[2]
    assert [turns(one.labels) for one in empty_workspace.sessions.all()] == [[(6, 12, "Cy")], [(0, 6, "A")]]


def test_the_next_start_clears_unlisted_audio_and_leaves_work_in_progress(empty_workspace, bring):
    home = empty_workspace.home
    kept = bring()
    shutil.copytree(home.folder / "sessions" / kept / "first", home.folder / "sessions" / "refused" / "first")
    shutil.copytree(home.folder / "sessions" / kept / "first", home.folder / "sessions" / kept / "before-an-erasure")
    running = Workspace(home.folder, PASSWORD)
    running.open()
    assert home.names("sessions/*/*/audio.ava") == [f"sessions/{kept}/first/audio.ava"]
    with running.sessions.creating(Session("busy", "", 0.0, ())):
        Workspace(home.folder, PASSWORD).open()
        assert home.has("sessions/busy/first/audio.ava")
    assert not home.has("sessions/busy")


def test_deleting_a_profile_reaches_its_sessions_with_their_titles_and_notes(workspace, ava, bring):
    theirs = bring("0\t6\towner\n6\t12\tGuest\n", name="owner_and_guest")
    others = bring("0\t12\tGuest\n", name="Lent by OWNER to downer")
    workspace.sessions.save(replace(workspace.sessions.current(theirs), room="Owner's office", device="OwnerBook"))
    assert ava("profiles", "delete", "Owner", "--yes")[0] == 0
    session, tape = workspace.sessions.open(workspace.sessions.current(theirs))
    assert (session.title, session.room, session.device) == ("…_and_guest", "…'s office", "…Book")
    assert workspace.sessions.current(others).title == "Lent by … to downer"
    assert not tape.read(0, 7 * RATE_HZ).any() and tape.read(7 * RATE_HZ, 12 * RATE_HZ).any()
    changes.relabel(workspace.access(), theirs, [Label(0, 1, "Owner"), *session.labels])  # From a review left open.
    assert workspace.sessions.current(theirs).labels == session.labels
    assert ava("sessions", "erase-participant", "guest", "--yes")[0] == 0
    assert workspace.home.names("**/*.ava") == []


@pytest.mark.parametrize(
    ("text", "name", "left"),
    [
        ("ann-lee 2, Ann Leeds", "Ann Lee", "… 2, Ann Leeds"),
        ("STRASSE, Straße", "straße", "…, …"),
        ("李明的会议", "李明", "…的会议"),
        ("P1 P12 planning", "P1", "… P12 planning"),
    ],
)
def test_a_name_is_struck_out_as_people_write_it(text, name, left):
    assert without_name(text, name) == left


def test_an_answer_of_no_through_a_pipe_erases_nothing(empty_workspace, bring):
    session_id = bring()
    before = empty_workspace.sessions.all()
    for words in (["delete", session_id], ["erase-participant", "Alice"]):
        done = subprocess.run([sys.executable, "-m", "ava_cli", "sessions", *words], input=b"n\n", capture_output=True)
        assert done.returncode == 1 and empty_workspace.sessions.all() == before


@pytest.mark.parametrize("released", [False, True], ids=["stored now", "stored by 0.1.0"])
def test_truncated_audio_is_named_and_can_be_salvaged(empty_workspace, ava, bring, tmp_path, released):
    damaged = bring()
    if released:
        empty_workspace.sessions.save(replace(empty_workspace.sessions.current(damaged), extent=None))
    cut(audio_of(empty_workspace, damaged), 0.25)
    _, out, said = ava("sessions", "list")
    assert "damaged" in out and "3 s" not in out and f"salvage {damaged}" in said
    assert ava("sessions", "export", tmp_path / "out")[0] == 2
    assert ava("sessions", "salvage", damaged, "--yes")[0] == 0
    session, tape = empty_workspace.sessions.open(*empty_workspace.sessions.all())
    assert turns(session.labels) == [(0, 3, "Alice")]
    np.testing.assert_allclose(tape.read(0, 99 * RATE_HZ), seconds(talk(), 0, 3), atol=1e-4)


def test_damaged_sessions_block_nothing_else(empty_workspace, ava, bring, tmp_path):
    whole, unreadable, scratched = bring(), bring(), bring()
    flip(empty_workspace.home.folder / "sessions" / unreadable / "session.ava")
    flip(audio_of(empty_workspace, scratched))
    assert all(one in ava("sessions", "list")[1] for one in (whole, unreadable, scratched))
    status, _, said = ava("sessions", "erase-participant", "Alice", "--yes")
    assert (
        status == 0
        and f"{scratched} was damaged" in said
        and f"may still hold this person: sessions/{unreadable}" in said
    )
    assert [one.participants for one in empty_workspace.sessions.all()] == [("Bob", "Carol")] * 2
    assert (
        "left out" in ava("sessions", "export", tmp_path / "out")[2] and len(list(tmp_path.glob("out/test/*.wav"))) == 2
    )
    assert ava("sessions", "delete", unreadable, "--yes")[0] == 0 and not empty_workspace.home.has(
        f"sessions/{unreadable}"
    )


def test_the_doctor_names_what_is_damaged_and_sets_it_aside(workspace, ava, bring, store_check):
    whole, scratched = bring(), bring()
    assert "ok      Store" in store_check()
    (phrase,) = workspace.home.names("phrases/*.ava")
    flip(audio_of(workspace, scratched))
    flip(workspace.home.folder / phrase)
    found = store_check()
    assert "PROBLEM Store" in found and scratched in found and phrase in found and whole not in found
    assert "--set-aside" in found and workspace.home.has(phrase)
    assert "ok      Store" in store_check("--set-aside")
    assert workspace.sessions.ids() == [whole] and workspace.home.names("set-aside/**/audio.ava")
    ava("sessions", "erase-participant", "Bob", "--yes")
    assert not workspace.home.names("set-aside/**/audio.ava")
    store_check("--erase-set-aside")
    assert not workspace.home.names("set-aside/*")


def test_the_doctor_reports_unlisted_audio_that_cannot_be_cleared(empty_workspace, bring, store_check, monkeypatch):
    def read_only(path):
        raise PermissionError

    (empty_workspace.home.folder / "sessions" / (session_id := bring()) / "session.ava").unlink()
    monkeypatch.setattr(shutil, "rmtree", read_only)
    assert f"could not be cleared; a disk may be full or gone: sessions/{session_id}" in store_check()


def test_the_doctor_never_sets_the_pin_aside(empty_workspace, store_check):
    empty_workspace.access().set_pin("4711")
    for name in empty_workspace.home.names("pin*.ava"):
        flip(empty_workspace.home.folder / name)
    assert "pin.ava is damaged" in store_check("--set-aside") and empty_workspace.home.has("pin.ava")


def test_an_export_overwrites_nothing(ava, bring, tmp_path):
    bring()
    (folder := tmp_path / "thesis").mkdir()
    (file := folder / "manifest.json").write_text("mine")
    for target, complaint in ((file, "is a file"), (folder, "is not empty")):
        status, _, said = ava("sessions", "export", target)
        assert status == 2 and complaint in said
    assert list(folder.iterdir()) == [file] and file.read_text() == "mine"


@pytest.mark.parametrize("is_there", [False, True])
def test_a_failed_export_leaves_no_audio(empty_workspace, ava, bring, tmp_path, is_there):
    def cancel_late(stage, fraction):
        if fraction > 0.6:
            raise Cancelled

    first, _ = bring(), bring()
    (target := tmp_path / "disk" / "out").parent.mkdir()
    if is_there:
        target.mkdir()
    with pytest.raises(Cancelled):
        exporting.export_sessions(empty_workspace.access(), empty_workspace.sessions.all(), target, "csv", cancel_late)
    flip(audio_of(empty_workspace, first))
    assert ava("sessions", "export", target)[0] == 2
    assert list(target.parent.rglob("*")) == [target] * is_there


def test_the_longest_name_is_exported_and_evaluated(workspace, ava, bring, tmp_path):
    name = "🦊" * 80
    roles.rename(workspace.access(), workspace.profiles.named("Owner"), name)
    bring(f"0\t6\t{name}\n6\t12\tGuest\n")
    assert ava("sessions", "export", tmp_path / "out", "--labels", "eaf")[0] == 0
    _, out, said = ava("evaluate", tmp_path / "out", "--json")
    assert [one["name"] for one in json.loads(out)["speakers"]] == [name] and "Left out" not in said


@pytest.fixture
def folder(tmp_path):
    wav(tmp_path / "set" / "enroll" / "Ann" / "a.wav", seconds(clip("ljspeech", "enroll"), 0, 12))
    (tmp_path / "set" / "test").mkdir()
    return tmp_path / "set"


def test_evaluation_takes_any_container_and_lists_what_it_leaves_out(ava, folder):
    test = folder / "test"
    encode(test / "one.mov", "aac", 48000, talk())
    encode(test / "two.mkv", "libopus", 48000, talk())
    tiers = {"Ann": [(0, 6, "hello")], "Bob": [(6, 12, "hi")], "words": [(0, 6, "hello"), (6, 12, "hi")]}
    (test / "one.TextGrid").write_text(textgrid(tiers))
    (folder / "test.rttm").write_text(
        "SPEAKER two 1 0 6 <NA> <NA> ann <NA> <NA>\nSPEAKER two 1 6 6 <NA> <NA> Cy <NA> <NA>"
    )
    wav(test / "unlabelled.wav", talk())
    (test / "notes.docx").write_text("PK")
    status, out, said = ava("evaluate", folder, "--json")
    result = json.loads(out)
    assert status == 0 and result["takeovers"] == 2 and sorted(result["not_enrolled"]) == ["Bob", "Cy"]
    left_out = [line for line in said.splitlines() if line.startswith("Left out")]
    assert len(left_out) == 2 and "unlabelled.wav" in left_out[0] and "notes.docx" in left_out[1]


def test_a_voice_outside_the_uem_raises_no_false_cover(ava, folder):
    wav(folder / "test" / "a.wav", np.concatenate([seconds(clip("cori", "talk"), 0, 3), talk()]))
    (folder / "test" / "a.txt").write_text("0\t3\tBob\n3\t9\tAnn\n")
    (folder / "test.uem").write_text("a 1 0 9\n")
    result = json.loads(ava("evaluate", folder, "--json")[1])
    assert result["false_covers"] == 0 and result["target_windows"] > 30 and result["notes"] == []


def test_evaluation_finds_enrollment_audio_saved_as_a_telephone_mp3(ava, folder):
    wav(folder / "enroll" / "Ann" / "a.wav", seconds(clip("ljspeech", "enroll"), 0, 22))
    reused = np.concatenate([seconds(clip("ljspeech", "enroll"), 2.005, 21), seconds(clip("john", "talk"), 0, 3)])
    encode(folder / "test" / "a.mp3", "libmp3lame", 8000, reused, bit_rate=8000)
    (folder / "test" / "a.txt").write_text("0\t19\tAnn\n19\t22\tBob\n")
    status, _, said = ava("evaluate", folder)
    assert status == 1 and "enrollment audio" in said


@pytest.mark.parametrize("name", ["settings.json", "key.json"])
def test_a_deeply_nested_file_in_the_store_gives_one_sentence(workspace, ava, name):
    (workspace.home.folder / name).write_text("[" * 100_000)
    status, _, said = ava("settings") if name == "settings.json" else ava("sessions")
    assert status == 2 and said.count("\n") == 1 and name in said
