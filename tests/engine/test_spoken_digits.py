import random

import numpy as np
import pytest
import soundfile

from ava_engine.enrollment.script import digit_pairs, digit_rows
from ava_engine.enrollment.takes import Take
from ava_engine.errors import Refused
from ava_engine.passphrase.challenge import Challenge
from ava_engine.passphrase.digits import spoken_digits
from ava_engine.passphrase.utterance import utterance
from ava_engine.runtime.passphrases import check_answer, check_digit_take, digit_words
from samples import SHARED, clip, digits, hiss, needs_shared, seconds

NAMES = "zero one two three four five six seven eight nine".split()
ASKED = Challenge(list("16748503"))


def english(text, gap_s=0.2, voice="ljspeech"):
    return np.concatenate([np.append(digits(voice, digit), hiss(gap_s)) for digit in text.replace(" ", "")])


def backwards(text, gap_s=0.3):
    """A language that nobody has trained on."""
    return np.concatenate([np.append(digits("john", digit)[::-1], hiss(gap_s)) for digit in text.replace(" ", "")])


def takes_of(say, texts):
    return [Take.of(say(text), "digits", text) for text in texts]


ROWS = [prompt.text for prompt in digit_rows(0)]


@pytest.fixture(scope="module", params=["rows", "pairs", "singles", "none"])
def words(request):
    texts = {"rows": ROWS, "pairs": [one.text for one in digit_pairs(0)], "singles": "0123456789", "none": []}
    return digit_words(takes_of(lambda text: english(text, gap_s=0, voice="john"), texts[request.param]))


@pytest.mark.parametrize("gap_s", [0, 1.2, 2])
def test_a_right_answer_passes_at_any_pace(words, gap_s):
    found = check_answer(ASKED, utterance(english("16748503", gap_s)), words)
    assert found.is_match and found.confidence > 0.9


def test_one_wrong_digit_fails_and_is_the_one_named(words):
    found = check_answer(ASKED, utterance(english("16048803")), words)
    assert [digit.asked for digit in found.digits if not digit.is_right] == ["7", "5"]
    found = check_answer(ASKED, utterance(english("16748593")), words)
    assert (found.is_match, found.reason) == (False, "The 0 was not heard.")


def test_a_digit_said_very_softly_is_still_heard():
    answer = np.concatenate([english("167", gap_s=1), 0.025 * english("4", gap_s=1), english("8503", gap_s=1)])
    assert check_answer(ASKED, spoken_digits(answer, 8), digit_words([])).is_match


def test_too_few_digits_too_many_prose_and_silence_fail():
    words = digit_words([])
    answers = [english("1674850"), english("1"), english("116774885503"), seconds(clip("john", "talk"), 0, 6), hiss(2)]
    assert not any(check_answer(ASKED, utterance(samples), words).is_match for samples in answers)


def test_a_challenge_has_eight_digits_and_none_again_within_three():
    for seed in range(50):
        asked = Challenge.draw(random.Random(seed)).digits
        assert len(asked) == 8 and all(len(set(asked[at : at + 3])) == 3 for at in range(6))


def test_the_newest_language_is_the_one_asked_for():
    words = digit_words(takes_of(english, ROWS) + takes_of(backwards, ROWS[:2]))
    assert check_answer(ASKED, utterance(backwards("16748503", gap_s=1)), words).is_match
    assert not check_answer(ASKED, utterance(backwards("16748593")), words).is_match
    assert not check_answer(ASKED, utterance(english("16748503")), words).is_match


@pytest.mark.parametrize(
    ("shown", "said"), [("9 4", "17"), ("3 8 0 5 1", "38091"), ("3 8 0 5 1", "3805"), ("3 8 0 5 1", "380512")]
)
def test_a_take_of_other_digits_is_refused(shown, said):
    check_digit_take(shown, english(shown), earlier=[])
    for earlier in ([], takes_of(english, ["2 6 7"])):
        with pytest.raises(Refused):
            check_digit_take(shown, english(said), earlier)


def test_another_language_is_accepted_and_then_held_to_its_own_digits():
    earlier = []
    for text in ROWS:
        check_digit_take(text, backwards(text), earlier)
        earlier += takes_of(backwards, [text])
    with pytest.raises(Refused, match="That 9 was not like"):
        check_digit_take("9 4", backwards("17"), earlier)


@needs_shared
def test_real_digits_in_arabic_are_accepted_and_learned():
    folder = sorted((SHARED / "speech" / "words" / "arabic").iterdir())[0]

    def say(text):
        files = [folder / f"{NAMES[int(digit)]}.opus" for digit in text.replace(" ", "")]
        return np.concatenate([soundfile.read(file, dtype="float32")[0] for file in files])

    earlier = []
    for text in ROWS[:2]:
        check_digit_take(text, say(text), earlier)
        earlier += takes_of(say, [text])
    words = digit_words(earlier)
    assert check_answer(ASKED, utterance(say("16748503")), words).is_match
    assert not check_answer(ASKED, utterance(say("16748903")), words).is_match
