"""Matching phrases and answering challenges, with the words and the voice judged apart."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ava_engine.enrollment.takes import Take
from ava_engine.enrollment.train import mean_llr, windows_of
from ava_engine.errors import BadInput, Refused
from ava_engine.names import clean_name
from ava_engine.passphrase.challenge import Challenge, DigitBank
from ava_engine.passphrase.match import Match, Matcher, Thresholds
from ava_engine.passphrase.methods import Cepstral, Method, Posteriorgram, Projection, Ubms, Whispered
from ava_engine.passphrase.utterance import Utterance, utterance
from ava_engine.passphrase.whisper import Encoder, EncoderWeights
from ava_engine.runtime.demo import sample_voice
from ava_engine.runtime.models.catalog import WHISPER, current_models, whisper_file
from ava_engine.runtime.people.voices import voices_of
from ava_engine.runtime.workspace import Access, Workspace
from ava_engine.scoring.models import bundled, read_model
from ava_engine.store.phrases import Attempt, Phrase, Reference
from ava_engine.store.profiles import Profile
from ava_engine.store.vault import new_id
from ava_engine.values import RATE_HZ, Floats

VOICE_LLR = 0.0
_KEPT_ATTEMPTS = 50
_LEAST_PAIRS = 20
_PROMPT_VOICES = {True: "john", False: "ljspeech"}


@lru_cache(maxsize=1)
def _whispered(file: Path) -> Whispered:
    return Whispered(Encoder(read_model(file, EncoderWeights).arrays), bundled("phrase-projection", Projection))


def method_for(workspace: Workspace, name: str | None = None) -> Method:
    """By default, Whisper once it is installed."""
    file = whisper_file(workspace)
    if file and name in (None, "whisper"):
        return _whispered(file)
    if name == "whisper":
        raise BadInput(f"That method needs a model that is not installed; run: ava models install {WHISPER}")
    return Cepstral() if name == "mfcc" else Posteriorgram(bundled("phrase-ubms", Ubms).everyone)


def matcher_for(method: Method, references: Sequence[Utterance]) -> Matcher:
    threshold = bundled("phrase-thresholds", Thresholds).by_method[method.name]
    return Matcher(method, references, threshold, bundled("phrase-ubms", Ubms) if method.name == "ubm" else None)


def _sample_digits(is_male: bool) -> dict[str, Utterance]:
    return {str(digit): utterance(sample_voice(_PROMPT_VOICES[is_male], f"digit-{digit}")) for digit in range(10)}


def digit_bank(workspace: Workspace, profile: Profile) -> DigitBank:
    """The person's ten digits if they recorded those; else their pairs from enrollment; else synthetic prompts."""
    takes = workspace.profiles.takes(workspace.profiles.reread(profile))
    own = {take.prompt: said for take in takes if take.kind == "digits" and (said := utterance(take.samples)).seconds}
    singles, pairs = ({text: said for text, said in own.items() if len(text.split()) == size} for size in (1, 2))
    if len(singles) == 10 or len(pairs) >= _LEAST_PAIRS:
        return DigitBank(method_for(workspace), singles if len(singles) == 10 else pairs)
    speech = utterance(max(takes, key=lambda take: take.seconds).samples[: 20 * RATE_HZ])
    return DigitBank(
        method_for(workspace), _sample_digits(bool(speech.seconds) and bundled("phrase-ubms", Ubms).sounds_male(speech))
    )


def read_aloud(challenge: Challenge) -> Floats:
    """Only ever in a synthetic voice: the owner's own takes, played back, would pass both tests."""
    return np.concatenate([sample_voice(_PROMPT_VOICES[False], f"digit-{digit}") for digit in challenge.digits])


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
        self._workspace, self._profile, self._phrase = workspace, profile, phrase
        self._models = current_models(workspace)
        (self._voice,) = voices_of(workspace, self._models, [profile]).values()
        self.challenge: Challenge | None = None
        if phrase:
            references = [utterance(reference.take.samples) for reference in phrase.references]
            self._check = matcher_for(method_for(workspace), references).match
        else:
            bank = digit_bank(workspace, profile)
            self.challenge = challenge = bank.draw()
            self._check = lambda attempt: bank.check(challenge, attempt)
        self._voice_llr(sample_voice(_PROMPT_VOICES[False], "digit-0"))  # Loads the models.

    def _voice_llr(self, samples: Floats) -> float | None:
        windows = windows_of(self._models, [np.pad(samples, RATE_HZ // 4)])
        return mean_llr(self._models, self._voice, windows.thin(24)) if len(windows) else None

    def examine(self, samples: Floats) -> Verdict:
        said = utterance(samples)
        verdict = Verdict(self._check(said), self._voice_llr(samples), said)
        if self._phrase:
            outcome = verdict.words.is_match, verdict.right_voice, verdict.words.score, verdict.voice_llr
            attempt = Attempt(time.time(), self._profile.id, *outcome)
            self._workspace.phrases.change(
                self._phrase.id, lambda old: replace(old, attempts=(attempt, *old.attempts)[:_KEPT_ATTEMPTS])
            )
        return verdict


def _reference(workspace: Workspace, samples: Floats, profile: Profile) -> Reference:
    """It is noted as the profile's if it is their voice, so that erasing them erases it."""
    if not utterance(samples).seconds:
        raise Refused("There is no speech in that recording.")
    models = current_models(workspace)
    (voice,), windows = (
        voices_of(workspace, models, [profile]).values(),
        windows_of(models, [np.pad(samples, RATE_HZ // 4)]),
    )
    is_theirs = not len(windows) or mean_llr(models, voice, windows) > VOICE_LLR - 1
    return Reference(Take.of(samples, "phrase"), profile.id if is_theirs else "")


def add_phrase(access: Access, name: str, samples: Floats, profile: Profile) -> Phrase:
    phrase = Phrase(new_id(), clean_name(name), (_reference(access.workspace, samples, profile),))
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
