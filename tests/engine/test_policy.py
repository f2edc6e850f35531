import math
from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ava_engine.policy import PRESETS, Status, after_blank, after_fault, after_window, threshold_now
from ava_engine.values import State

BALANCED = PRESETS["balanced"]
windows = st.lists(st.none() | st.floats(-30, 30), max_size=200)


def after(llrs, policy=BALANCED, status=None):
    return reduce(lambda so_far, llr: after_window(policy, policy.enrolled, so_far, llr), llrs, status or Status())


@settings(derandomize=True)
@given(windows)
def test_no_voice_lifts_a_lock(llrs):
    assert after(llrs, status=after([-9] * 100)).state is State.LOCKED


@settings(derandomize=True)
@given(st.floats(-4, 12), st.floats(-12, 4), st.integers(0, 100))
def test_a_stricter_preset_locks_on_a_takeover_whenever_a_laxer_one_does(owner, stranger, steps):
    llrs = [owner] * 80 + [stranger] * steps
    locked = [after(llrs, PRESETS[name]).state is State.LOCKED for name in ("relaxed", "balanced", "strict")]
    assert locked == sorted(locked)


def test_one_terrible_window_does_not_lock_and_a_long_good_spell_buys_no_time():
    assert after([-1000]).state is not State.LOCKED
    assert after([20] * 5000 + [-3] * 5).suspicion >= after([20] * 10 + [-3] * 5).suspicion > 0


def test_a_stranger_who_scores_far_below_the_owner_locks_where_a_faint_owner_would_not():
    assert after([7] * 80 + [-1] * 50).state is State.LOCKED
    assert after([1] * 80 + [-1] * 600).state is not State.LOCKED


def test_a_stranger_who_speaks_first_locks_even_above_the_lowest_threshold():
    assert after([BALANCED.enrolled.lowest_threshold + 0.2] * 50).state is State.LOCKED


def test_a_trusted_guest_is_not_held_to_the_owners_scores():
    owner = status = after([7] * 80)
    for _ in range(600):
        status = after_window(BALANCED, BALANCED.enrolled, status, -0.5, is_guest=True)
    assert (status.suspicion, status.surplus_llr) == (0, owner.surplus_llr)


@settings(derandomize=True)
@given(windows)
def test_no_speech_brings_the_threshold_below_the_lowest(llrs):
    assert threshold_now(BALANCED.enrolled, after(llrs)) >= BALANCED.enrolled.lowest_threshold


def test_a_stranger_who_speaks_in_bursts_is_caught():
    assert after(([-4] * 8 + [None] * 30) * 8).state is State.LOCKED


def test_silence_locks_only_when_asked_to():
    assert after([None] * 5000).state is State.LISTENING
    limited = replace(BALANCED, silence_limit_s=60)
    assert after([None] * 590 + [5] + [None] * 590, limited).state is not State.LOCKED
    assert after([None] * 610, limited).reason == "Nobody spoke for 60 seconds."


@pytest.mark.parametrize("llr", [math.nan, math.inf])
def test_a_score_that_is_not_finite_is_a_fault(llr):
    assert after([5, llr]).state is State.DEAF


def test_a_fault_counts_down_to_a_lock():
    assert after_fault(Status(), 9, "Unplugged.").state is State.DEAF
    assert after_fault(after_fault(Status(), 9, "Unplugged."), 1, "Unplugged.").state is State.LOCKED


@pytest.mark.parametrize(("preset", "state"), [("strict", State.LOCKED), ("balanced", State.DEAF)])
def test_zeros_lock_only_under_strict(preset, state):
    policy = PRESETS[preset]
    assert reduce(lambda so_far, _: after_blank(policy, policy.enrolled, so_far), range(300), Status()).state is state
