"""Matching phrases and answering challenges, with the words and the voice judged apart."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ava_engine.enrollment.recorder import TakeRecorder
from ava_engine.enrollment.takes import Take
from ava_engine.enrollment.train import mean_llr, windows_of
from ava_engine.errors import BadInput, Refused
from ava_engine.names import clean_name
from ava_engine.passphrase.challenge import DIGITS_ASKED, Challenge
from ava_engine.passphrase.digits import METHOD, DigitWords, spoken_digits
from ava_engine.passphrase.match import LEAST_DISTINCTIVENESS, NO_SPEECH, Match, Matcher
from ava_engine.passphrase.methods import Cepstral, Cohort, Method, Phonetic, Posteriorgram, Projection, Ubms, Whispered
from ava_engine.passphrase.own_digits import Row, check_row, own_words
from ava_engine.passphrase.template import Calibrations
from ava_engine.passphrase.utterance import Utterance, utterance
from ava_engine.passphrase.whisper import Encoder, EncoderWeights
from ava_engine.runtime.demo import sample_voice
from ava_engine.runtime.models.catalog import WHISPER, current_models, whisper_file
from ava_engine.runtime.people.voices import voices_of
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.scoring.calibration import confidence
from ava_engine.scoring.models import bundled, read_model
from ava_engine.store.phrases import Attempt, Phrase, Reference
from ava_engine.store.profiles import Profile
from ava_engine.store.vault import new_id
from ava_engine.values import RATE_HZ, Floats

VOICE_LLR = 0.0
_KEPT_ATTEMPTS = 50
_PROMPT_VOICE = "ljspeech"
_VOICE_WINDOWS = 24
_ANSWER_PAUSE_S = 0.4


@lru_cache(maxsize=1)
def _whispered(file: Path) -> Whispered:
    return Whispered(Encoder(read_model(file, EncoderWeights).arrays), bundled("phrase-projection", Projection))


def method_for(workspace: Workspace, name: str | None = None) -> Method:
    """By default, Whisper once it is installed, and otherwise the bundled phone network."""
    file = whisper_file(workspace)
    if file and name in (None, "whisper"):
        return _whispered(file)
    if name == "whisper":
        raise BadInput(f"That method needs a model that is not installed; run: ava models install {WHISPER}")
    if name == "ubm":
        return Posteriorgram(bundled("phrase-ubms", Ubms).everyone)
    return Cepstral() if name == "mfcc" else Phonetic()


def matcher_for(method: Method, references: Sequence[Utterance]) -> Matcher:
    calibration = bundled("phrase-thresholds", Calibrations).by_method[method.name]
    ubms = bundled("phrase-ubms", Ubms) if method.name == "ubm" else None
    return Matcher(method, references, bundled("phrase-cohort", Cohort), calibration, ubms=ubms)


def _matcher_of(workspace: Workspace, takes: Iterable[Take]) -> Matcher:
    """One recording in which no speech is found does not spoil the others."""
    references = [utterance(take.samples) for take in takes]
    return matcher_for(method_for(workspace), [said for said in references if said.seconds])


def distinctiveness(workspace: Workspace, phrase: Phrase) -> float:
    return _matcher_of(workspace, [reference.take for reference in phrase.references]).distinctiveness


def _spoken(said: Utterance) -> Utterance:
    if not said.seconds:
        raise Refused(NO_SPEECH)
    return said


def check_phrase_take(workspace: Workspace, samples: Floats, earlier: Sequence[Take]) -> None:
    """Raises `Refused` if a first take is not distinctive, or a later one says other words."""
    said = _spoken(utterance(samples))
    if earlier:
        if not _matcher_of(workspace, earlier).match(said).is_match:
            raise Refused("That was not the same pass-phrase. Say the same words, or start this step again.")
    elif matcher_for(method_for(workspace), [said]).distinctiveness < LEAST_DISTINCTIVENESS:
        raise Refused("That phrase is too much like others. Choose a longer one, of three words or more.")


def _digit_rows(takes: Sequence[Take]) -> Iterator[Row]:
    """Newest first."""
    for take in reversed(takes):
        digits = take.prompt.split() if take.kind == "digits" else []
        said = spoken_digits(take.samples, len(digits)) if digits else Utterance()
        if said.seconds:
            yield Row(digits, METHOD.describe(said))


def digit_words(takes: Sequence[Take]) -> DigitWords:
    """A person's own digits, from whichever of their takes hold any; or else the English ones."""
    return own_words(_digit_rows(takes), bundled("phrase-digits", DigitWords))


def check_digit_take(text: str, samples: Floats, earlier: Sequence[Take]) -> None:
    """Raises `Refused` unless it says the digits of `text`, as far as English and the earlier takes can tell."""
    digits = text.split()
    row = Row(digits, METHOD.describe(_spoken(spoken_digits(samples, len(digits)))))
    check_row(row, _digit_rows(earlier), bundled("phrase-digits", DigitWords))


def check_answer(challenge: Challenge, answer: Utterance, words: DigitWords) -> Match:
    return challenge.check(answer, words, bundled("phrase-thresholds", Calibrations).challenge)


def read_aloud(challenge: Challenge) -> Floats:
    """Only ever in a synthetic voice: the owner's own takes, played back, would pass both tests."""
    return np.concatenate([sample_voice(_PROMPT_VOICE, f"digit-{digit}") for digit in challenge.digits])


def voice_confidence(llr: float | None) -> float | None:
    return None if llr is None else confidence(llr)


@dataclass(frozen=True)
class Verdict:
    words: Match
    voice_llr: float | None
    attempt: Utterance

    @property
    def right_voice(self) -> bool:
        return self.voice_llr is not None and self.voice_llr > VOICE_LLR

    @property
    def passed(self) -> bool:
        return self.words.is_match and self.right_voice


class Examiner:
    """Does all that it can before the attempt is spoken, so that the verdict comes at once."""

    def __init__(self, workspace: Workspace, profile: Profile, phrase: Phrase | None) -> None:
        """Without a phrase, it draws a fresh challenge, which can be answered once."""
        self._workspace = workspace
        self._profile = profile
        self._phrase = phrase
        self._models = current_models(workspace)
        (self._voice,) = voices_of(workspace, self._models, [profile]).values()
        self.challenge: Challenge | None = None
        if phrase:
            self._check = _matcher_of(workspace, [reference.take for reference in phrase.references]).match
        else:
            words = digit_words(workspace.profiles.takes(workspace.profiles.reread(profile)))
            challenge = Challenge.draw()
            self.challenge = challenge
            self._check = lambda attempt: check_answer(challenge, attempt, words)
        self._voice_llr(sample_voice(_PROMPT_VOICE, "digit-0"))  # Loads the models.

    def recorder(self) -> TakeRecorder:
        """For a challenge, one that waits for every digit, however slowly they are read."""
        return TakeRecorder(least_words=DIGITS_ASKED, pause_s=_ANSWER_PAUSE_S) if self.challenge else TakeRecorder()

    def _voice_llr(self, samples: Floats) -> float | None:
        windows = windows_of(self._models, [np.pad(samples, RATE_HZ // 4)])
        return mean_llr(self._models, self._voice, windows.thin(_VOICE_WINDOWS)) if len(windows) else None

    def examine(self, samples: Floats) -> Verdict:
        said = spoken_digits(samples, DIGITS_ASKED) if self.challenge else utterance(samples)
        voice_llr = self._voice_llr(samples)
        if voice_llr is None:  # A word between long pauses fills too little of any window to be scored.
            voice_llr = self._voice_llr(said.loud_samples)
        verdict = Verdict(self._check(said), voice_llr, said)
        if self._phrase:
            attempt = Attempt(
                at=time.time(),
                speaker=self._profile.id,
                right_words=verdict.words.is_match,
                right_voice=verdict.right_voice,
                words_score=verdict.words.score,
                voice_llr=verdict.voice_llr,
                words_confidence=verdict.words.confidence,
            )
            self._workspace.phrases.change(
                self._phrase.id, lambda old: replace(old, attempts=(attempt, *old.attempts)[:_KEPT_ATTEMPTS])
            )
        return verdict


def _reference(workspace: Workspace, samples: Floats, profile: Profile) -> Reference:
    """It is noted as the profile's if it is their voice, so that erasing them erases it."""
    if not utterance(samples).seconds:
        raise Refused("There is no speech in that recording.")
    models = current_models(workspace)
    (voice,) = voices_of(workspace, models, [profile]).values()
    windows = windows_of(models, [np.pad(samples, RATE_HZ // 4)])
    is_theirs = not len(windows) or mean_llr(models, voice, windows) > VOICE_LLR - 1
    return Reference(Take.of(samples, "phrase"), profile.id if is_theirs else "")


def add_phrase(access: Access, name: str, samples: Floats, profile: Profile) -> Phrase:
    phrase = Phrase(new_id(), clean_name(name), (_reference(access.workspace, samples, profile),))
    check_phrase_take(access.workspace, samples, earlier=())
    access.workspace.phrases.save(phrase)
    return phrase


def add_reference(access: Access, phrase: Phrase, samples: Floats, profile: Profile) -> Phrase:
    reference = _reference(access.workspace, samples, profile)
    return access.workspace.phrases.change(phrase.id, lambda old: replace(old, references=(*old.references, reference)))


def remove_reference(access: Access, phrase: Phrase, place: int) -> None:
    """A phrase goes with its last reference."""
    if len(phrase.references) == 1:
        access.workspace.phrases.erase(phrase.id)
    else:
        access.workspace.phrases.change(
            phrase.id, lambda old: replace(old, references=old.references[:place] + old.references[place + 1 :])
        )
