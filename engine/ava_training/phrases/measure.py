"""Measures on benchmark speakers, and fits nothing: references of each length, and digits."""

import random
from collections import defaultdict
from pathlib import Path

import numpy as np

from ava_engine.enrollment.script import digit_rows
from ava_engine.enrollment.takes import Take
from ava_engine.errors import Refused
from ava_engine.passphrase.challenge import Challenge
from ava_engine.passphrase.digits import DIGITS, spoken_digits
from ava_engine.passphrase.methods import Cohort, Method
from ava_engine.passphrase.template import Calibrations
from ava_engine.runtime.passphrases import check_answer, check_digit_take, digit_words
from ava_engine.scoring.models import bundled
from ava_engine.values import RATE_HZ, Floats
from ava_training.corpora import read
from ava_training.phrases.thresholds import run_trials
from ava_training.phrases.trials import read_speakers, spoken_phrases

_PHRASES_BY_LENGTH = {1: 0, 2: 12, 4: 10, 8: 8}
_MOST_SPEAKERS = 8
_CHALLENGES_A_SPEAKER = 16
_ENROLLMENT_TAKES = range(10)
_ANSWER_TAKES = range(10, 50)
_ROOM_NOISE = 10 ** (-45 / 20)


def _print_shares(outcomes: dict[str, list[bool]]) -> None:
    for name, found in sorted(outcomes.items()):
        print(f"{name}: {np.mean(found):.1%} of {len(found)}", flush=True)


def by_length(words: Path, methods: list[Method]) -> None:
    cohort = bundled("phrase-cohort", Cohort)
    passed: dict[str, list[bool]] = defaultdict(list)
    for folder in sorted(words.iterdir()):
        speakers = read_speakers(folder)[:_MOST_SPEAKERS]
        for length, count in _PHRASES_BY_LENGTH.items():
            phrases = spoken_phrases(speakers, length=length, count=count)
            for method in methods:
                calibration = bundled("phrase-thresholds", Calibrations).by_method[method.name]
                for trial in run_trials(method, cohort, phrases):
                    threshold = calibration.threshold(trial.steps, trial.cohort_level)
                    name = f"{method.name}, {length} words, {folder.name}, {trial.kind}"
                    passed[name].append(trial.closeness >= threshold)
    _print_shares(passed)


class _DigitSpeaker:
    """One man of the Free Spoken Digit Dataset, who said each digit 50 times."""

    def __init__(self, recordings: Path, name: str) -> None:
        self._recordings = recordings
        self._name = name
        self.generator = random.Random(name)

    def say(self, digits: list[str], takes: range, *, longest_gap_s: float) -> Floats:
        parts = []
        for digit in digits:
            parts.append(read(self._recordings / f"{digit}_{self._name}_{self.generator.choice(takes)}.wav"))
            gap_s = self.generator.uniform(longest_gap_s / 2, longest_gap_s)
            parts.append(np.zeros(int(gap_s * RATE_HZ), np.float32))
        samples = np.concatenate(parts)
        noise = np.random.default_rng(0).normal(0, _ROOM_NOISE * np.percentile(np.abs(samples), 99), len(samples))
        return (samples + noise).astype(np.float32)

    def misread(self, digits: list[str]) -> tuple[int, list[str]]:
        place = self.generator.randrange(len(digits))
        return place, [*digits[:place], self.generator.choice(DIGITS.replace(digits[place], "")), *digits[place + 1 :]]


def _is_accepted(text: str, samples: Floats, earlier: list[Take]) -> bool:
    try:
        check_digit_take(text, samples, earlier)
    except Refused:
        return False
    return True


def digits(recordings: Path) -> None:
    passed: dict[str, list[bool]] = defaultdict(list)
    right_by_speaker: dict[str, list[bool]] = defaultdict(list)
    for seed, name in enumerate(sorted({path.stem.split("_")[1] for path in recordings.glob("*.wav")})):
        speaker = _DigitSpeaker(recordings, name)
        takes: list[Take] = []
        for prompt in digit_rows(seed):
            shown = prompt.text.split()
            right = speaker.say(shown, _ENROLLMENT_TAKES, longest_gap_s=0.5)
            wrong = speaker.say(speaker.misread(shown)[1], _ENROLLMENT_TAKES, longest_gap_s=0.5)
            passed["enrollment, right row"].append(_is_accepted(prompt.text, right, takes))
            passed["enrollment, one wrong digit"].append(_is_accepted(prompt.text, wrong, takes))
            takes.append(Take.of(right, "digits", prompt.text))
        references = {"own digits": digit_words(takes), "bundled digits": digit_words([])}
        for _ in range(_CHALLENGES_A_SPEAKER):
            said = Challenge.draw(speaker.generator)
            gap_s = speaker.generator.choice([0, 0.3, 1.2, 2])
            place, misread = speaker.misread(said.digits)
            right, wrong = (speaker.say(one, _ANSWER_TAKES, longest_gap_s=gap_s) for one in (said.digits, misread))
            answers = [spoken_digits(samples, len(said.digits)) for samples in (right, wrong)]
            for kind, words in references.items():
                to_right, to_wrong = (check_answer(said, answer, words) for answer in answers)
                marked = [at for at, digit in enumerate(to_wrong.digits) if not digit.is_right]
                passed[f"{kind}, right answer"].append(to_right.is_match)
                right_by_speaker[f"{kind}, right answer, {name}"].append(to_right.is_match)
                passed[f"{kind}, one wrong digit"].append(to_wrong.is_match)
                passed[f"{kind}, that digit alone is marked"].append(marked == [place])
    _print_shares(passed | right_by_speaker)
