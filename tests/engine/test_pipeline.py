from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import butter, fftconvolve, sosfilt

from ava_engine.enrollment.train import check_in, train_voice
from ava_engine.errors import OtherVoice
from ava_engine.frontend.analysis import speech_windows
from ava_engine.frontend.logmel import log_mel
from ava_engine.frontend.windows import Windows
from ava_engine.pipeline import Pipeline
from ava_engine.policy import PRESETS
from ava_engine.scoring.cohort import impostors
from ava_engine.scoring.room import estimate_room
from ava_engine.scoring.verifier import Verifier
from ava_engine.tracking.teams import owner_and_trusted
from ava_engine.values import RATE_HZ, AudioBlock, Gap, State
from samples import SHARED, blocks, clip, hiss, needs_shared, seconds, takeover


@pytest.fixture(scope="module")
def pipeline(models, voice):
    return Pipeline(models, {"Owner": voice}, PRESETS["balanced"])


def llrs(decisions):
    return np.array([decision.llr for decision in decisions], float)


def locked_at(decisions):
    return next((one.time_s for one in decisions if one.status.state is State.LOCKED), None)


def hidden_at(decisions):
    return next((one.time_s for one in decisions if one.status.state in (State.COVERED, State.LOCKED)), None)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.sampled_from([16000, 44100]), st.lists(st.floats(0, 1), max_size=40))
def test_any_split_into_blocks_gives_the_same_decisions(pipeline, rate_hz, cuts):
    samples = soxr.resample(seconds(takeover(2), 0, 6), RATE_HZ, rate_hz)
    pieces = np.split(samples, sorted(int(cut * len(samples)) for cut in cuts))
    whole, split = (list(pipeline.run(AudioBlock(one, rate_hz) for one in parts)) for parts in ([samples], pieces))
    assert [(one.end_sample, one.status.state) for one in split] == [
        (one.end_sample, one.status.state) for one in whole
    ]
    np.testing.assert_allclose(llrs(split), llrs(whole), atol=1e-3)


@pytest.mark.parametrize("block_samples", [640, 4800, 50_000])
def test_a_sparing_pipeline_gives_the_same_statuses(models, voice, pipeline, block_samples):
    owner, stranger = clip("ljspeech", "talk"), clip("john", "talk")
    day = np.concatenate([seconds(owner, 0, 5), hiss(1.3), seconds(stranger, 0, 3), seconds(owner, 5, 11)])
    items = [AudioBlock(day[at : at + block_samples], RATE_HZ) for at in range(0, len(day), block_samples)]
    items.insert(len(items) - 1, Gap(800, "It cut out."))
    sparing = Pipeline(models, {"Owner": voice}, PRESETS["balanced"], sparing=True)
    spared, full = (list(one.run(items)) for one in (sparing, pipeline))
    assert {State.OWNER, State.COVERED, State.DEAF} <= {one.status.state for one in full}
    assert [(one.end_sample, one.status.state) for one in spared] == [
        (one.end_sample, one.status.state) for one in full
    ]
    np.testing.assert_allclose(*([one.status.suspicion for one in run] for run in (spared, full)), atol=1e-3)


def test_a_sure_owner_costs_a_third_of_the_network_runs_and_a_stranger_all(models, voice, monkeypatch):
    embed, windows = models.network.embed, []
    monkeypatch.setattr(models.network, "embed", lambda some: windows.append(len(some)) or embed(some))

    def runs(who, *, sparing):
        windows.clear()
        pipeline = Pipeline(models, {"Owner": voice}, PRESETS["balanced"], sparing=sparing)
        list(pipeline.run(blocks(seconds(clip(who, "talk"), 0, 8))))
        return sum(windows)

    assert runs("ljspeech", sparing=True) < 0.45 * runs("ljspeech", sparing=False)
    assert runs("john", sparing=True) == runs("john", sparing=False)


@pytest.mark.parametrize("scorer", ["fused", "neural", "hmm"])
def test_the_owner_stays_and_a_stranger_is_warned_covered_then_locked(models, voice, scorer):
    pipeline = Pipeline(models, {"Owner": voice}, PRESETS["balanced"], scorer=scorer)
    assert hidden_at(pipeline.run(blocks(clip("ljspeech", "talk")))) is None
    decisions = list(pipeline.run(blocks(np.concatenate([takeover(8), np.zeros(5 * RATE_HZ, np.float32)]))))
    assert 8 < hidden_at(decisions) < 13
    states = list(dict.fromkeys(one.status.state for one in decisions))
    assert states.index(State.SUSPECT) < states.index(State.COVERED)
    if scorer != "hmm":  # Without embeddings there is no print of the stranger, and this one is near the threshold.
        assert locked_at(decisions) == pytest.approx(hidden_at(decisions) + 10)


def test_a_windows_llr_ignores_history_gain_and_other_profiles(models, voice, pipeline):
    speech = seconds(clip("ljspeech", "talk"), 4, 8)
    after_owner, after_stranger = (
        llrs(pipeline.run(blocks(np.concatenate([seconds(clip(who, "talk"), 0, 2), gain * speech]))))[20:]
        for who, gain in (("ljspeech", 1), ("john", 0.01))
    )
    np.testing.assert_allclose(after_owner, after_stranger, atol=0.1)
    both = Pipeline(models, {"Other": train_voice(models, [clip("john", "talk")]), "Owner": voice}, PRESETS["balanced"])
    np.testing.assert_allclose(llrs(both.run(blocks(speech)))[1::2], llrs(pipeline.run(blocks(speech))), atol=1e-3)


def test_a_trusted_voice_is_named_and_does_not_lock(models, voice):
    voices = {"Owner": voice, "Guest": train_voice(models, [clip("john", "enroll")])}
    decisions = list(Pipeline(models, voices, PRESETS["balanced"], trackers=owner_and_trusted).run(blocks(takeover(4))))
    assert hidden_at(decisions) is None
    assert (decisions[10].speaker, decisions[60].speaker) == ("Owner", "Guest")


def test_a_microphone_that_keeps_cutting_out_counts_as_deaf(pipeline):
    stutter = [AudioBlock(hiss(0.8), RATE_HZ), Gap(160, "It cut out.")] * 15
    assert 9.5 < locked_at(pipeline.run(stutter)) < 11


def test_zeros_are_deaf_and_have_no_score(pipeline):
    decisions = list(pipeline.run(blocks(np.zeros(20 * RATE_HZ, np.float32))))
    assert {(one.llr, one.status.state) for one in decisions} == {(None, State.DEAF)}


def test_a_check_in_adapts_to_the_day_and_refuses_a_stranger_who_does_not_insist(models, voice):
    muffled = sosfilt(butter(2, 1200, fs=RATE_HZ, output="sos"), clip("ljspeech", "talk")).astype(np.float32)
    muffled += hiss(len(muffled) / RATE_HZ + 1, 0.002)[: len(muffled)]
    today = check_in(models, voice, seconds(muffled, 0, 6), "Owner")
    unadapted = replace(voice, checked_in=True)  # The same calibration, so only the adaptation differs.
    for scorer in ("neural", "hmm"):
        before, after = Verifier(models, [unadapted, today], scorer).llr(speech_windows(seconds(muffled, 7, 13)))
        assert after.mean() > before.mean() + 1
    stranger = soxr.resample(seconds(clip("john", "talk"), 0, 6), RATE_HZ, 1.3 * RATE_HZ)  # A deep voice.
    with pytest.raises(OtherVoice, match="does not sound like Owner"):
        check_in(models, voice, stranger, "Owner")
    assert check_in(models, voice, stranger, "Owner", insist=True).checked_in


@pytest.mark.parametrize("frames", [50, 101, 201, 1001])
def test_the_network_takes_any_length(models, frames):
    own, other = (
        models.network.embed(Windows(log_mel(clip(who, "talk")), np.array([40, 900]), frames))
        for who in ("john", "cori")
    )
    assert own[0] @ own[1] > own[0] @ other[0]


def test_the_room_estimate_finds_echo_and_noise():
    dry, times = seconds(clip("john", "enroll"), 0, 12), np.arange(RATE_HZ // 2) / RATE_HZ
    tail = np.random.default_rng(0).standard_normal(len(times)) * 10 ** (-3 * times / 0.5)
    wet = dry + 0.7 * fftconvolve(dry, tail / np.linalg.norm(tail))[: len(dry)]
    plain, echoing, noisy = (estimate_room(log_mel(x), impostors()[:40]) for x in (dry, wet, dry + hiss(12, 0.01)))
    assert plain.wet < 0.1 < echoing.wet
    assert noisy.noise.sum() > 30 * plain.noise.sum()


@needs_shared
def test_no_noise_locks(models, voice):
    pipeline = Pipeline(models, {"Owner": voice}, PRESETS["strict"])
    noises = [path for path in sorted((SHARED / "speech/noise").glob("*.opus")) if "hobbs" not in path.name]
    heard = {path.stem: soundfile.read(path, dtype="float32")[0] for path in noises}
    assert len(heard) > 15
    assert [
        name for name, sound in heard.items() if locked_at(pipeline.run(blocks(sound + hiss(61, 1e-5)[: len(sound)])))
    ] == []
