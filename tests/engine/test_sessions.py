import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soxr

from ava_engine.evaluation.labels import Label
from ava_engine.runtime.people import erasure
from ava_engine.runtime.sessions import importing
from ava_engine.runtime.sessions.recording import Recording, cues
from ava_engine.runtime.sessions.review import glimpse, onsets, rescore, session_pipeline, worst_errors
from ava_engine.store.sessions import Session
from ava_engine.values import RATE_HZ, AudioBlock, Gap, State
from samples import clip, seconds, takeover, wav

SESSION = Session("0123", "Desk / one", 0.0, ("Owner", "Guest"))


class Scripted:
    """A 48 kHz microphone with a dropout, and a tester at the keys."""

    name = "scripted"

    def blocks(self, stop):
        for number, piece in enumerate(np.array_split(soxr.resample(takeover(8), RATE_HZ, 48000), 400)):
            if number in (0, 100, 160):
                self.recording.mark("Guest" if number else "Owner")
            if number == 110:
                self.recording.undo()
            if number == 60:
                yield from (Gap(1600, "Unplugged."), Gap(1700, "Unplugged."))
            yield AudioBlock(piece, 48000)


@pytest.fixture
def recorded(workspace):
    pipeline = session_pipeline(workspace, workspace.profiles.named("Owner"), "balanced")
    source = Scripted()
    source.recording = Recording(workspace, SESSION, source, pipeline)
    source.recording.start()
    source.recording.join(120)
    return *workspace.sessions.open(workspace.sessions.all()[0]), pipeline


def test_rescoring_gives_the_live_decisions(recorded):
    session, tape, pipeline = recorded
    live, again = tape.track(), rescore(tape, pipeline)
    assert [(one.speaker, round(one.start_s), round(one.end_s)) for one in session.labels] == [
        ("Owner", 0, 8),
        ("Guest", 8, 20),
    ]
    assert live["gap"].sum() == 3300 and len(onsets(live, State.COVERED)) == 1
    assert again[["end", "state"]].tolist() == live[["end", "state"]].tolist()
    np.testing.assert_allclose(again["llr"], live["llr"], atol=1e-3)


def test_the_worst_error_is_where_a_label_is_wrong(recorded):
    session, tape, _ = recorded
    mislabelled = replace(session, labels=(Label(0, 12 * RATE_HZ, "Owner"), Label(12 * RATE_HZ, 20 * RATE_HZ, "Guest")))
    assert 8 < worst_errors(mislabelled, tape.track(), "owner")[0] / RATE_HZ < 12
    assert glimpse(tape, -5, 999, 300).frames.shape == (300, 80)


def test_erasing_a_participant_removes_their_voice_and_keeps_the_rest(workspace, recorded):
    before = recorded[1].read(0, 7 * RATE_HZ)
    erasure.erase_participant(workspace.access(), "guest")
    session, tape = workspace.sessions.open(workspace.sessions.all()[0])
    assert session.participants == ("Owner",) and len(workspace.home.names("sessions/*/*/audio.ava")) == 1
    assert not tape.read(int(7.5 * RATE_HZ), tape.length_samples).any() and np.isnan(tape.track()["llr"][-100:]).all()
    np.testing.assert_array_equal(tape.read(0, 7 * RATE_HZ), before)
    erasure.erase_participant(workspace.access(), "Owner")
    assert workspace.home.names("sessions/*") == []


def test_an_export_can_be_evaluated_and_imported_as_it_is(workspace, recorded, tmp_path, ava):
    status, _, said = ava("sessions", "export", out := tmp_path / "out", "--labels", "rttm")
    assert status == 0 and "not encrypted" in said
    assert len(json.loads((out / "manifest.json").read_text())["speaker_model_sha256"]) == 64
    assert len(next((out / "scores").iterdir()).read_text().splitlines()) == 1 + len(recorded[1].track())
    result = json.loads(ava("evaluate", out, "--json")[1])
    assert (
        result["weer"] < 2
        and result["takeovers"] == 1
        and result["not_enrolled"] == ["Guest"]
        and result["change_windows"] > 5
    )
    audio = next((out / "test").glob("*.wav"))
    assert (
        importing.import_session(workspace.access(), audio, audio.with_suffix(".rttm")).session.labels
        == recorded[0].labels
    )


def test_evaluation_refuses_enrollment_audio_and_keeps_names_as_text(tmp_path, ava):
    folder, name = tmp_path / "set", "<script>x"
    wav(folder / "enroll" / "%3Cscript%3Ex" / "a.wav", seconds(clip("ljspeech", "enroll"), 0, 20))
    wav(folder / "test" / "a.wav", takeover(8))
    (folder / "test" / "a.txt").write_text(f"0\t8\t{name}\n8\t20\tGuest\n")
    assert ava("evaluate", folder)[0] == 0
    assert "&lt;script&gt;x" in (page := (folder / "report.html").read_text(encoding="utf-8")) and "<script" not in page
    assert not (tmp_path / "home" / "key.json").exists()
    reused = np.concatenate(
        [0.3 * seconds(clip("ljspeech", "enroll"), 3.3047, 11.3047), seconds(clip("john", "talk"), 0, 12)]
    )
    wav(folder / "test" / "a.wav", soxr.resample(reused, RATE_HZ, 44100), 44100)
    status, _, said = ava("evaluate", folder)
    assert status == 1 and "enrollment audio" in said


def test_a_script_follows_its_seed():
    paper, takeovers = (replace(SESSION, script=name, seed=4) for name in ("paper", "takeovers"))
    assert cues(paper) == cues(paper) != cues(replace(paper, seed=5)) and len(cues(paper)) == 2 * (13 + 8 + 20 + 30)
    assert [cue.speaker for cue in cues(takeovers)[:5]] == ["Owner", "Owner", "Guest", "Guest", "Owner"]


CUT_SHORT = """
import os, resource, signal, sys
from ava_engine.runtime import demo
from ava_engine.runtime.sessions.recording import Recording
from ava_engine.runtime.sessions.review import session_pipeline
from ava_engine.runtime.workspace import Workspace
from ava_engine.store.sessions import Session
workspace = Workspace(password=os.environ["AVA_PASSWORD"])
pipeline = session_pipeline(workspace, workspace.profiles.named("Owner"), "balanced")
recording = Recording(workspace, Session("1", "", 0.0, ("Owner",)), demo.handover(speed=2), pipeline)
if sys.argv[1] == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (137_000, 137_000))
recording.mark("Owner")
recording.start()
recording.join(2.3 if sys.argv[1] == "kill" else 60)
print(recording.position, recording.drain()[-1], flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_kill_or_a_full_disk_loses_at_most_the_last_second(workspace, fault):
    heard, last_event = subprocess.run(
        [sys.executable, "-c", CUT_SHORT, fault], capture_output=True, text=True
    ).stdout.split(" ", 1)
    session, tape = workspace.sessions.open(workspace.sessions.all()[0])
    assert 0 < tape.length_samples >= int(heard) - RATE_HZ and len(tape.track())
    assert session.labels == (Label(0, tape.length_samples, "Owner"),)
    assert ("what came before is saved" in last_event) == (fault == "full")
