"""A session that is recorded while the device plays, and the cover in sessions."""

import numpy as np

from ava_engine.runtime.people import erasure
from ava_engine.runtime.sessions.recording import Recording
from ava_engine.runtime.sessions.review import onsets, rescore, session_pipeline
from ava_engine.store.sessions import Session
from ava_engine.values import RATE_HZ, AudioBlock, State
from samples import clip, hiss, rows, seconds


class VideoThenStranger:
    """The owner for 3 s, a video from the loudspeakers for 6 s, and then a stranger for 5 s."""

    name = "scripted"

    def __init__(self):
        def silence(length_s):
            return np.zeros(length_s * RATE_HZ, np.float32)

        self.played = np.concatenate([silence(3), seconds(clip("cori", "talk"), 0, 6), silence(5)])
        self.near = np.concatenate(
            [seconds(clip("ljspeech", "talk"), 0, 3), silence(6), seconds(clip("john", "talk"), 0, 5)]
        )
        self.heard = self.near + 0.5 * np.roll(self.played, 480) + hiss(14)

    def blocks(self, stop):
        for start in range(0, len(self.heard), 1000):
            if start in (0, 11 * RATE_HZ):
                self.recording.mark("Guest" if start else "Owner")
            yield AudioBlock(self.heard[start : start + 1000], RATE_HZ, playback=self.played[start : start + 1000])


def test_the_playback_is_not_stored_and_the_cover_is_rescored_and_exported(workspace, ava, tmp_path):
    pipeline = session_pipeline(workspace, workspace.profiles.named("Owner"), "balanced")
    source = VideoThenStranger()
    source.recording = Recording(workspace, Session("1", "Video", 0.0, ("Owner", "Guest")), source, pipeline)
    source.recording.start()
    source.recording.join(120)
    session, tape = workspace.sessions.open(*workspace.sessions.all())
    live = tape.track()
    assert tape.read(6 * RATE_HZ, 9 * RATE_HZ).std() < 0.1 * seconds(source.heard, 6, 9).std()
    (covered_at,) = onsets(live, State.COVERED)
    assert covered_at > 9 * RATE_HZ

    again = rescore(tape, pipeline)
    assert again[["end", "state"]].tolist() == live[["end", "state"]].tolist()
    np.testing.assert_allclose(again["llr"], live["llr"], atol=1e-3)

    assert ava("sessions", "export", tmp_path / "out")[0] == 0
    exported = rows(next(tmp_path.glob("out/scores/*.csv")).read_text(encoding="utf-8-sig"))
    assert next(row["time_s"] for row in exported if row["state"] == "covered") == f"{covered_at / RATE_HZ:.3f}"

    marks = tape.echo(0, tape.length_samples)
    erasure.erase_participant(workspace.access(), "Guest")
    np.testing.assert_array_equal(workspace.sessions.open(session)[1].echo(0, tape.length_samples), marks)
