"""What a profile learns with use, and when a check-in is due."""

import time

import numpy as np
import pytest

from ava_engine.embedding.network import unit
from ava_engine.enrollment.takes import Consent, Take
from ava_engine.errors import Refused
from ava_engine.runtime.people import enrolling, learning
from ava_engine.runtime.people.voices import guard_pipeline, voices_of
from ava_engine.scoring.voiceprints import blend, voiceprint, voiceprints
from ava_engine.store.profiles import CHECK_IN_LASTS_S
from ava_engine.values import State
from samples import blocks, clip, seconds, takeover

DAY_S = 24 * 3600


@pytest.fixture
def owner(workspace):
    return workspace.profiles.named("Owner")


def check_in(workspace, owner, microphone):
    enrolling.check_in(workspace.access(), owner, seconds(clip("ljspeech", "talk"), 0, 4), microphone)


def move_clock(monkeypatch, by_s):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + by_s)


def scattered(random, direction, count):
    return unit(direction + 0.08 * random.standard_normal((count, len(direction))))


def test_a_voiceprint_from_few_windows_scores_as_high_as_one_from_many():
    random = np.random.default_rng(0)
    direction = unit(random.standard_normal(192))
    few = [voiceprint(scattered(random, direction, 4)) @ direction for _ in range(50)]
    assert np.mean(few) == pytest.approx(voiceprint(scattered(random, direction, 400)) @ direction, abs=0.03)


def test_blending_unit_voiceprints_agrees_with_normalising_their_weighted_mean():
    *some, other = unit(np.random.default_rng(0).standard_normal((4, 8)))
    np.testing.assert_allclose(blend(np.array(some), other, weight=0.3), unit(0.7 * np.array(some) + 0.3 * other))


def test_a_short_lively_stretch_gets_a_voiceprint_of_its_own():
    random = np.random.default_rng(0)
    calm, lively = unit(random.standard_normal((2, 192)))
    found = voiceprints(np.vstack([scattered(random, calm, 150), scattered(random, lively, 24)]))
    assert (found @ lively).max() > found[0] @ lively + 0.4
    assert (found @ calm).max() > 0.95


def test_a_check_in_is_due_once_a_day_and_on_a_new_microphone_but_not_after_enrollment(workspace, owner, monkeypatch):
    def due():
        return [enrolling.is_check_in_due(workspace, owner, name, time.time()) for name in ("Built-in", "Headset")]

    assert due() == [False, False]
    move_clock(monkeypatch, DAY_S)
    assert due() == [True, True]
    check_in(workspace, owner, "Built-in")
    assert due() == [False, True]
    check_in(workspace, owner, "Headset")
    assert due() == [False, False]
    move_clock(monkeypatch, CHECK_IN_LASTS_S)
    assert due() == [True, True]


def test_a_check_in_outlives_its_day_as_a_voiceprint_until_it_is_forgotten(workspace, models, owner, monkeypatch):
    def voice():
        return voices_of(workspace, models, [owner])["Owner"]

    enrolled = len(voice().prints)
    check_in(workspace, owner, "Built-in")
    check_in(workspace, owner, "Built-in")
    move_clock(monkeypatch, DAY_S)
    assert (len(voice().prints), voice().checked_in) == (enrolled + 1, False)
    check_in(workspace, owner, "Built-in")
    learning.forget(workspace.access(), owner, [one.id for one in learning.learned(workspace, owner)])
    assert (len(voice().prints), voice().checked_in) == (enrolled, False)


def test_learned_voiceprints_are_bounded_and_a_rare_microphone_is_kept(workspace, owner, monkeypatch):
    for microphone in ["Headset"] + ["Built-in"] * 9:
        move_clock(monkeypatch, DAY_S)
        learning.keep(workspace, owner, np.ones(192), source=learning.CHECK_IN, microphone=microphone)
    kept = learning.learned(workspace, owner)
    assert [one.microphone for one in kept] == ["Headset"] + ["Built-in"] * (learning.MOST_OF_A_SOURCE - 1)
    assert time.time() - kept[1].at < learning.MOST_OF_A_SOURCE * DAY_S


def test_that_was_me_reaches_the_next_pipeline(workspace, owner):
    def is_hidden(pipeline):
        return State.COVERED in [one.status.state for one in pipeline.run(blocks(seconds(takeover(4), 0, 12)))]

    pipeline = guard_pipeline(workspace, owner)
    assert is_hidden(pipeline)
    with pytest.raises(Refused, match="model has changed"):
        learning.that_was_me(workspace.access(), owner, pipeline.doubted_speech()[:, :100])
    learning.that_was_me(workspace.access(), owner, pipeline.doubted_speech())
    assert not is_hidden(guard_pipeline(workspace, owner))


def test_replacing_an_enrollment_drops_the_old_pass_phrase_and_what_was_learned(workspace, owner):
    learning.keep(workspace, owner, np.ones(192), source=learning.THAT_WAS_ME, microphone="")
    assert workspace.phrases.all()
    takes = [Take.of(seconds(clip("cori", "enroll"), 0, 12), "file")]
    owner = enrolling.enroll(workspace.access(), "Owner", takes, Consent.now(), replacing=owner)
    assert (workspace.phrases.all(), learning.learned(workspace, owner)) == ([], [])
    assert not workspace.home.has(owner.learned_file)
