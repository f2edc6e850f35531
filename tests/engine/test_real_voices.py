"""The tracker on real speech: the calibration speakers, in one room."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import soundfile
from scipy.signal import oaconvolve

from ava_engine.enrollment.train import check_in, require_one_voice, train_voice
from ava_engine.errors import Refused
from ava_engine.pipeline import Pipeline
from ava_engine.policy import PRESETS
from ava_engine.scoring.neural_scorer import with_voiceprints
from ava_engine.scoring.voiceprints import voiceprint
from ava_engine.tracking.company import GUEST_SPEECH_S
from ava_engine.tracking.teams import rearming
from ava_engine.values import RATE_HZ, State
from samples import SHARED, blocks, hiss, needs_shared, rows, seconds

pytestmark = needs_shared
HIDDEN = (State.COVERED, State.LOCKED)
OWNER, STRANGER, THIRD = range(3)


def read(path):
    return soundfile.read(SHARED / "speech" / path, dtype="float32")[0]


@cache
def speech(who, part="later"):
    """One of the first three women."""
    table = rows((SHARED / "speech/calibration/speakers.tsv").read_text().replace("\t", ","))
    dry = read(f"calibration/{[row['speaker'] for row in table if row['sex'] == 'F'][who]}/{part}.opus")
    room = read("rooms/colonial-bedroom-no-treatment.flac")[:RATE_HZ]
    wet = dry + 0.7 * oaconvolve(dry, room / np.linalg.norm(room))[: len(dry)]
    return 0.04 * wet / wet.std() + np.resize(hiss(7, 0.0012), len(wet))


def say(who, start_s, length_s):
    return speech(who).take(np.arange(int(length_s * RATE_HZ)) + int(start_s * RATE_HZ), mode="wrap")


@pytest.fixture(scope="module")
def owner(models):
    enrolled = train_voice(models, [seconds(speech(OWNER, "enroll"), 0, 40)])
    return check_in(models, enrolled, say(OWNER, 0, 6), "Owner")


@pytest.fixture
def pipeline(models, owner):
    return Pipeline(models, {"Owner": owner}, PRESETS["balanced"])


def run(pipeline, *parts):
    return list(pipeline.run(blocks(np.concatenate(parts))))


def first(decisions, *states, after_s=0):
    return next((one.time_s for one in decisions if one.status.state in states and one.time_s > after_s), None)


def visit():
    """The owner, a visitor from 8 s, and the owner again from 14 to 19 s."""
    return say(OWNER, 7, 8), say(STRANGER, 0, 6), say(OWNER, 15, 5)


def test_a_visitor_covers_once_and_is_then_a_guest_until_they_go_on_alone(pipeline):
    decisions = run(pipeline, *visit(), say(STRANGER, 6, 50))
    assert 8 < first(decisions, State.COVERED) < 12
    assert 14 < first(decisions, State.OWNER, after_s=12) < 17
    as_guest = [one for one in decisions if 21 < one.time_s < 40 and one.llr is not None]
    assert np.mean([one.is_guest for one in as_guest]) > 0.7
    assert as_guest[0].status.guest_left_s > as_guest[-1].status.guest_left_s + 10
    assert 19 + GUEST_SPEECH_S < first(decisions, *HIDDEN, after_s=18) < 29 + GUEST_SPEECH_S
    assert decisions[-1].status.state is State.LOCKED


def test_one_guest_does_not_let_another_stranger_in(pipeline):
    assert 19 < first(run(pipeline, *visit(), say(THIRD, 0, 6)), State.COVERED, after_s=18) < 24


def test_a_stranger_who_speaks_for_ten_minutes_does_not_become_the_owner(pipeline):
    """Under a tracker that goes on after each lock, which gives her every chance to be learned."""
    minute = [one for _, found in pipeline.window_scorer.stream(blocks(say(STRANGER, 0, 40))) for one in found]
    opening = [one for _, found in pipeline.window_scorer.stream(blocks(say(OWNER, 7, 10))) for one in found]
    (tracker,) = rearming(PRESETS["balanced"], pipeline.members)
    stream = [*opening, *minute * 16]
    decisions = [tracker.observe(replace(one, end_sample=1600 * step)) for step, one in enumerate(stream)]
    locks_s = [one.time_s for one in decisions if one.status.state is State.LOCKED]
    assert np.diff([10, *locks_s, decisions[-1].time_s]).max() < 16
    assert decisions[-1].time_s > 610
    tracker.reset()
    assert not any(tracker.observe(one).status.state in HIDDEN for one in opening)


def test_a_stranger_who_fades_in_by_small_steps_does_not_become_the_owner(pipeline):
    """She is so like the owner that the profile alone gives her an LLR of about 0."""
    share = np.interp(np.arange(95 * RATE_HZ) // RATE_HZ, [8, 48], [0, 1]).astype(np.float32)
    mixed = np.sqrt(1 - share) * say(OWNER, 7, 95) + np.sqrt(share) * say(THIRD, 0, 95)
    pieces = [block for piece in np.array_split(mixed, 19) for block in blocks(piece)]
    assert any(one.status.state is State.LOCKED for one in pipeline.run(pieces))


def test_a_room_that_turns_noisy_does_not_lock(pipeline):
    noise = np.resize(read("noise/stream.opus"), 25 * RATE_HZ)
    noisy = say(OWNER, 19, 25) + noise * (0.04 / noise.std() * 10 ** (-10 / 20))
    assert first(run(pipeline, say(OWNER, 7, 12), noisy), State.LOCKED) is None


def test_after_that_was_me_the_same_speech_no_longer_covers(models, owner, pipeline):
    """The owner on a bad day is played by someone else, which is harder than any cold."""
    day = say(OWNER, 7, 8), say(STRANGER, 0, 15)
    assert first(run(pipeline, *day), State.LOCKED)
    taught = replace(owner, prints=with_voiceprints(owner.prints, [voiceprint(pipeline.doubted_speech())]))
    pipeline = Pipeline(models, {"Owner": taught}, PRESETS["balanced"])
    assert first(run(pipeline, *day), *HIDDEN) is None
    assert first(run(pipeline, say(OWNER, 7, 8), say(THIRD, 0, 6)), *HIDDEN)


def test_enrollment_refuses_two_people_but_not_two_days_or_two_moods(models):
    require_one_voice(models, [seconds(speech(OWNER, "enroll"), 0, 25), say(OWNER, 0, 25)])
    actor = min(path.name for path in (SHARED / "speech/studio").iterdir() if path.is_dir())
    require_one_voice(models, [read(f"studio/{actor}/{part}.opus") for part in ("enroll", "lively")])
    with pytest.raises(Refused, match="two different voices"):
        require_one_voice(models, [say(OWNER, 0, 25), seconds(read("calibration/116/later.opus"), 0, 25)])
