import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import soundfile

from ava_engine.enrollment.following import Follower
from ava_engine.enrollment.recorder import Level, Recorded, TakeRecorder
from ava_engine.enrollment.script import Prompt, digit_rows, enrollment_script
from ava_engine.enrollment.takes import Consent
from ava_engine.errors import Refused
from ava_engine.runtime.people.coach import Coach
from ava_engine.runtime.people.guided import GuidedEnrollment, script_of
from ava_engine.runtime.records import Draft
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import RATE_HZ, AudioBlock
from enrolling import spoken
from samples import PASSWORD, PIN, SHARED, clip, digits, hiss, needs_shared, seconds

BLOCK_S = 0.1
TIME_TO_BEGIN_S = 0.8


def listen(recorder, *parts):
    """Each event, with the time at which it came."""
    samples = np.concatenate(parts)
    size = int(BLOCK_S * RATE_HZ)
    for start in range(0, len(samples), size):
        for event in recorder.push(AudioBlock(samples[start : start + size], RATE_HZ)):
            yield (start + size) / RATE_HZ, event


@pytest.mark.parametrize("free_speech", [False, True])
def test_the_short_script_has_every_part_in_fourteen_takes_or_fewer(free_speech):
    script = script_of(Draft("A", Consent.now(), seed=5, free_speech=free_speech, is_short=True))
    passage = {"free": 4} if free_speech else {"reading": 5}
    assert Counter(prompt.kind for prompt in script) == passage | {"phrase": 3, "digits": 4, "lively": 2}


@pytest.mark.parametrize("seed", range(20))
def test_each_two_rows_of_digits_hold_all_ten(seed):
    rows = [prompt.text.split() for prompt in digit_rows(seed)]
    assert sorted(rows[0] + rows[1]) == sorted(rows[2] + rows[3]) == list("0123456789")


def test_the_takes_last_under_two_minutes_with_their_pauses(empty_workspace):
    """That leaves half a minute for the name, the microphone check, the PIN and the training."""
    enrollment = GuidedEnrollment.begin(empty_workspace.access(), "Owner", Consent.now())
    total_s = 0
    for place, prompt in enumerate(enrollment.script):
        recorder = TakeRecorder()
        recorder.expect(prompt)
        events = listen(recorder, hiss(TIME_TO_BEGIN_S), spoken("ljspeech", prompt), hiss(4))
        at_s, take = next((at_s, event) for at_s, event in events if isinstance(event, Recorded))
        enrollment.record(place, take.samples)
        total_s += at_s
    assert total_s < 120
    assert enrollment.next_place is None and enrollment.speech_s > 60


@pytest.mark.parametrize("gap_s", [0, 2])
def test_a_row_of_digits_is_one_take_and_each_lights_up_as_it_is_said(gap_s):
    prompt = Prompt("digits", "6 7 0 8 2")
    recorder = TakeRecorder()
    recorder.expect(prompt)
    follower = Follower()
    follower.begin(prompt)
    parts = [np.concatenate([seconds(digits("john", digit), 0, 1), hiss(gap_s)]) for digit in prompt.text.split()]
    events = list(listen(recorder, hiss(1), *parts, hiss(4)))
    lit = [(at_s, follower.follow(event.rhythm)) for at_s, event in events if isinstance(event, Level)]
    edges_s = 1 + np.cumsum([0, *map(len, parts)]) / RATE_HZ
    for count in range(1, 6):
        assert edges_s[count - 1] < next(at_s for at_s, words in lit if words == count) <= edges_s[count] + BLOCK_S
    (ended_s,) = [at_s for at_s, event in events if isinstance(event, Recorded)]
    assert edges_s[-1] - gap_s < ended_s < edges_s[-1] + 1.2


@pytest.mark.parametrize(("voice", "pauses_s"), [("ljspeech", (2.9, 5.7)), ("john", (3.2, 6.6))])
@pytest.mark.parametrize("speed", [0.85, 1, 1.15])
def test_the_highlight_keeps_up_with_a_reader(voice, pauses_s, speed):
    """The voices pause after "air," (word 8) and "rainbow." (word 17)."""
    prompt = enrollment_script(0)[0]
    line = spoken(voice, prompt)
    line = np.interp(np.arange(0, len(line), speed), np.arange(len(line)), line).astype(np.float32)
    follower = Follower()
    follower.begin(prompt)
    recorder = TakeRecorder()
    recorder.expect(prompt)
    events = listen(recorder, hiss(1), line, hiss(0.3))
    times_s, words = zip(*((at_s - 1, follower.follow(event.rhythm)) for at_s, event in events), strict=True)
    at_pauses = [words[np.searchsorted(times_s, pause_s / speed + 0.15)] for pause_s in pauses_s]
    assert words[5] == 0 and list(words) == sorted(words)
    np.testing.assert_allclose([*at_pauses, words[-1]], [8, 17, 29], atol=2)


def test_a_new_pass_phrase_drops_the_repetitions_of_the_old_one(empty_workspace):
    access = empty_workspace.access()
    enrollment = GuidedEnrollment.begin(access, "Owner", Consent.now())
    first, second, _ = enrollment.places_of("phrase")
    enrollment.record(first, clip("john", "phrase"))
    enrollment.record(second, clip("john", "phrase-again"))
    enrollment.record(first, clip("john", "other-phrase"))
    assert list(enrollment.takes) == list(GuidedEnrollment.resume(access).takes) == [first]


def test_a_released_draft_goes_on_with_the_protocol_that_it_began(tmp_path):
    shutil.copytree(Path(__file__).parent.parent / "format1/store", tmp_path / "released")
    enrollment = GuidedEnrollment.resume(Workspace(tmp_path / "released", PASSWORD).access(PIN))
    assert enrollment.script[:51] == enrollment_script(7, free_speech=True)
    assert [prompt.kind for prompt in enrollment.script[51:]] == ["lively", "lively"]
    assert list(enrollment.takes) == [2] and enrollment.draft.trusted is None


@needs_shared
@pytest.mark.parametrize("actor", ["01", "08", "15", "22"])
def test_a_lively_owner_is_refused_only_if_the_sound_clips(empty_workspace, actor):
    calm, lively = (
        soundfile.read(SHARED / f"speech/studio/{actor}/{name}.opus", dtype="float32")[0]
        for name in ("enroll", "lively")
    )
    coach = Coach(empty_workspace)
    coach.accept(0, Prompt("free", ""), seconds(calm, 0, 10) / np.abs(calm).max() / 4)
    shout = np.concatenate([hiss(1), seconds(lively, 0, 6)])
    shout *= 0.97 / np.abs(shout).max()
    coach.accept(1, Prompt("lively", ""), shout)
    assert list(coach.takes) == [0, 1]
    with pytest.raises(Refused, match="clipped"):
        coach.accept(2, Prompt("lively", ""), np.clip(8 * shout, -1, 1))
