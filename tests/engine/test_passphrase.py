import librosa
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from ava_engine.errors import BadInput, Refused
from ava_engine.passphrase.compare import golden, merged
from ava_engine.passphrase.dtw import align, least_mean_cost
from ava_engine.passphrase.match import LEAST_DISTINCTIVENESS, Matcher
from ava_engine.passphrase.methods import Cohort, Posteriorgram, Ubms
from ava_engine.passphrase.template import Calibrations
from ava_engine.passphrase.utterance import utterance
from ava_engine.passphrase.whisper import STEP_SAMPLES, in_chunks
from ava_engine.runtime.passphrases import add_phrase, matcher_for, method_for
from ava_engine.scoring.models import bundled
from ava_engine.values import RATE_HZ
from samples import PIN, SHARED, clip, digits, hiss, needs_shared, seconds


@pytest.fixture
def method(empty_workspace):
    return method_for(empty_workspace)


def said(voice, name):
    return utterance(clip(voice, name))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 25), st.integers(1, 25), st.integers(0, 1000))
def test_dtw_agrees_with_librosa_and_every_path_weighs_the_same(rows, columns, seed):
    cost = np.random.default_rng(seed).random((rows, columns))
    total = librosa.sequence.dtw(C=cost, weights_mul=np.array([2.0, 1.0, 1.0]), backtrack=False)[-1, -1]
    found = align(cost)
    assert len(found.costs) == rows + columns
    assert least_mean_cost(cost) == pytest.approx(found.costs.mean())
    assert found.costs.mean() == pytest.approx((total + cost[0, 0]) / (rows + columns))


def test_a_stack_of_grids_aligns_as_each_does_alone():
    grids = np.random.default_rng(0).normal(size=(7, 9, 14))
    together = align(grids)
    for grid, rows, columns in zip(grids, together.rows, together.columns, strict=True):
        assert (rows.tolist(), columns.tolist()) == (align(grid).rows.tolist(), align(grid).columns.tolist())


@pytest.mark.parametrize("steps", [1, 225, 226, 1550])
def test_chunks_give_every_step_once_and_in_order(steps):
    frames = np.arange(2 * steps)[:, None]
    assert in_chunks(lambda chunk: chunk[::2], frames).ravel().tolist() == list(range(0, 2 * steps, 2))


def test_the_words_decide_and_not_the_speaker(method):
    matcher = matcher_for(method, [said("ljspeech", "phrase")])
    assert matcher.match(said("ljspeech", "phrase-again")).is_match
    assert matcher.match(said("john", "phrase")).is_match
    assert matcher.match(said("ljspeech", "other-phrase")).reason == "The words are different."


def test_silence_around_the_phrase_and_its_level_do_not_matter(method):
    matcher, plain = matcher_for(method, [said("ljspeech", "phrase")]), clip("ljspeech", "phrase-again")
    scores = [
        matcher.match(utterance(x)).score
        for x in (plain, np.pad(plain, 5 * RATE_HZ), 0.02 * np.concatenate([hiss(4), plain, hiss(4)]))
    ]
    assert np.ptp(scores) < 0.1


def test_silence_noise_half_a_phrase_and_a_buried_one_do_not_match(method):
    matcher, phrase, talk = (
        matcher_for(method, [said("john", "phrase")]),
        clip("john", "phrase-again"),
        clip("john", "talk"),
    )
    attempts = {
        "No speech": [np.zeros(RATE_HZ, np.float32), hiss(2, 0.1), np.zeros(10, np.float32)],
        "part of it is missing": [phrase[: len(phrase) // 2]],
        "other speech around it": [np.concatenate([seconds(talk, 0, 5), phrase, seconds(talk, 5, 10)])],
    }
    for reason, recordings in attempts.items():
        for found in (matcher.match(utterance(samples)) for samples in recordings):
            assert not found.is_match and reason in found.reason
    with pytest.raises(BadInput, match="at most 30 seconds"):
        utterance(hiss(31))


def spaced(voice, text, gap_s):
    return utterance(np.concatenate([part for digit in text for part in (digits(voice, digit), hiss(gap_s))]))


@pytest.mark.parametrize("place", range(5))
def test_one_wrong_word_fails_and_is_the_one_marked(method, place):
    matcher = matcher_for(method, [spaced("ljspeech", "13579", 0.2)])
    text = "13579"[:place] + "2" + "13579"[place + 1 :]
    found = matcher.match(spaced("john", text, 0.2))
    assert not found.is_match and found.score < 0 and found.confidence < found.needed_confidence
    start, end = (len(spaced("john", text[:count], 0.2).samples) if count else 0 for count in (place, place + 1))
    marked = found.comparison.path[found.comparison.worst, 1]
    assert start < np.median(marked) * STEP_SAMPLES < end


def test_the_more_words_are_wrong_the_lower_the_score(method):
    matcher = matcher_for(method, [spaced("ljspeech", "1357", 0.2)])
    scores = [matcher.match(spaced("john", text, 0.2)).score for text in ("1357", "1356", "1426", "8426")]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("gap_s", [0, 0.5, 2.5])
def test_the_length_of_pauses_does_not_matter(method, gap_s):
    found = matcher_for(method, [spaced("ljspeech", "13579", 0.2)]).match(spaced("john", "13579", gap_s))
    assert found.is_match and found.confidence > 0.9


def test_one_wrong_word_fails_in_a_phrase_of_twenty(method):
    text = "13579024681357902468"
    matcher = matcher_for(method, [spaced("ljspeech", text, 0)])
    assert matcher.match(spaced("john", text, 0.1)).is_match
    assert not matcher.match(spaced("john", text[:17] + "9" + text[18:], 0.1)).is_match


@pytest.mark.parametrize("name", ["phones", "ubm", "mfcc"])
@pytest.mark.parametrize("length_s", [1, 3])
def test_other_words_by_the_same_speaker_fail_at_any_length(empty_workspace, name, length_s):
    talk = clip("john", "talk")
    reference, *others = (utterance(seconds(talk, start * length_s, (start + 1) * length_s)) for start in range(6))
    matcher = matcher_for(method_for(empty_workspace, name), [reference])
    assert matcher.match(reference).is_match
    assert not any(matcher.match(other).is_match for other in others)


@needs_shared
@pytest.mark.parametrize("name", ["phones", "ubm", "mfcc"])
def test_real_wrong_phrases_of_two_words_fail(empty_workspace, name):
    files = sorted((SHARED / "cases" / "phrase").glob("*.flac"))
    reference, *wrong = (utterance(soundfile.read(file, dtype="float32")[0]) for file in files)
    matcher = matcher_for(method_for(empty_workspace, name), [reference])
    assert len(wrong) == 20 and sum(matcher.match(one).is_match for one in wrong) <= 1


def test_a_phrase_that_is_not_distinctive_is_refused_and_not_kept(workspace, method):
    short, long = digits("ljspeech", "8"), clip("john", "other-phrase")
    assert matcher_for(method, [utterance(long)]).distinctiveness > LEAST_DISTINCTIVENESS
    before = [phrase.id for phrase in workspace.phrases.all()]
    with pytest.raises(Refused, match="longer"):
        add_phrase(workspace.access(PIN), "Short", short, workspace.profiles.all()[0])
    assert [phrase.id for phrase in workspace.phrases.all()] == before


def test_equation_8_averages_the_ratios_under_each_sexs_own_ubm(empty_workspace):
    ubms = bundled("phrase-ubms", Ubms)
    references = [said("john", "phrase"), said("ljspeech", "phrase")]
    attempt = said("cori", "phrase")
    assert [ubms.sounds_male(one) for one in references] == [True, False]
    known = bundled("phrase-cohort", Cohort), bundled("phrase-thresholds", Calibrations).by_method["ubm"]
    scores = [
        Matcher(Posteriorgram(ubm), [its], *known).match(attempt).score
        for ubm, its in zip((ubms.male, ubms.female), references, strict=True)
    ]
    both = matcher_for(method_for(empty_workspace, "ubm"), references)
    assert both.match(attempt).score == pytest.approx(np.log(np.exp(scores).mean()))


def test_the_odd_one_out_is_not_golden_and_is_not_merged(method):
    takes = [said("john", "other-phrase"), said("john", "phrase"), said("john", "phrase-again"), said("cori", "phrase")]
    assert golden(method, [method.describe(one).vectors for one in takes]) != 0
    matcher = matcher_for(method, takes)
    attempt = said("ljspeech", "phrase")
    assert matcher.match(attempt).is_match and not matcher.match(takes[0]).is_match
    assert matcher.match(attempt).score == pytest.approx(matcher_for(method, takes[1:]).match(attempt).score, abs=0.03)


def test_either_of_two_different_references_matches(method):
    matcher = matcher_for(method, [said("john", "phrase"), said("john", "other-phrase")])
    assert all(matcher.match(said("cori", name)).is_match for name in ("phrase", "other-phrase"))


def test_merging_a_slower_copy_gives_the_same_description(method):
    vectors = np.eye(12)
    assert merged(method, vectors, [vectors, np.repeat(vectors, 3, axis=0)]) == pytest.approx(vectors)
