"""The passphrase paper's tables 2 and 5, on AN4's shared phrases."""

import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ava_engine.assets import asset
from ava_engine.evaluation.metrics import equal_error_rate_of
from ava_engine.passphrase.match import Matcher
from ava_engine.passphrase.methods import Cohort, Method, Ubms
from ava_engine.passphrase.template import Calibrations
from ava_engine.passphrase.utterance import Utterance, utterance
from ava_engine.scoring.models import bundled
from ava_engine.values import RATE_HZ
from ava_training.corpora import read
from ava_training.phrases.build import every_method
from ava_training.phrases.english_digits import an4_texts

TESTS_A_PHRASE = 10
ROUNDS = 3
Said = tuple[str, Utterance]
"""The speaker, whose name starts with m or f, and what they said."""


def _shared_phrases(corpora: Path) -> dict[str, list[Said]]:
    by_text: dict[str, dict[str, Path]] = defaultdict(dict)
    for speaker, text, file in an4_texts(corpora):
        by_text[text][speaker] = file
    shared = {text: who for text, who in by_text.items() if all(sum(one[0] == sex for one in who) > 1 for sex in "mf")}
    said = {text: [(one, utterance(read(path))) for one, path in who.items()] for text, who in shared.items()}
    return {text: [one for one in takes if one[1].seconds] for text, takes in said.items()}


def _matcher(method: Method, references: list[Utterance], ubms: Ubms | None = None) -> Matcher:
    """With `ubms`, the references are a man's and a woman's."""
    calibration = bundled("phrase-thresholds", Calibrations).by_method[method.name]
    cohort = bundled("phrase-cohort", Cohort)
    return Matcher(method, references, cohort, calibration, ubms=ubms, is_male=(True, False))


def _recogniser(texts: list[str]) -> Callable[[Utterance], list[float]]:
    """Each text's mean log probability under the whole of Whisper-tiny."""
    import torch
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    processor = WhisperProcessor.from_pretrained("openai/whisper-tiny", language="en", task="transcribe")
    model = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny").eval()
    # Spelled words are written as Whisper writes them.
    written = [
        " " + (text.replace(" ", "-") if len(text.split()[0]) == 1 else text.capitalize()) + "." for text in texts
    ]
    tokens = [torch.tensor([processor.tokenizer(text).input_ids]) for text in written]

    def scores(said: Utterance) -> list[float]:
        features = processor(said.samples, sampling_rate=RATE_HZ, return_tensors="pt").input_features
        with torch.inference_mode():
            # The first five seconds hold the speech; attending to the padding too would only cost time.
            heard = (model.model.encoder(features).last_hidden_state[:, :250],)
            logits = [
                model(encoder_outputs=heard, decoder_input_ids=one[:, :-1]).logits[0].log_softmax(1) for one in tokens
            ]
            return [float(own[3:].gather(1, one[0, 4:, None]).mean()) for own, one in zip(logits, tokens, strict=True)]

    return scores


def _gender_and_recognition(corpora: Path, methods: list[Method], ubms: Ubms) -> None:
    phrases, generator = _shared_phrases(corpora), random.Random(0)
    tests = [
        (text, *one)
        for text, takes in phrases.items()
        for one in generator.sample(takes, min(TESTS_A_PHRASE, len(takes)))
    ]
    right_sex = np.mean([ubms.sounds_male(said) == (who[0] == "m") for _, who, said in tests])
    print(f"{len(phrases)} phrases, {len(tests)} tests; the UBMs guess the sex of {right_sex:.0%}")
    scores: dict[str, dict[bool, list[float]]] = defaultdict(lambda: {True: [], False: []})
    for text, takes in list(phrases.items()) * ROUNDS:
        speakers, both = zip(
            *(generator.choice([one for one in takes if one[0][0] == sex]) for sex in "mf"), strict=True
        )
        systems = {f"{one.name}, one reference": _matcher(one, [generator.choice(both)]) for one in methods}
        systems["phones, one of each sex, merged"] = _matcher(methods[1], list(both))
        systems["ubm, one of each sex, the better score"] = _matcher(methods[0], list(both))
        systems["ubm, one of each sex, eq. 8"] = _matcher(methods[0], list(both), ubms)
        for spoken, who, said in tests:
            if who not in speakers and (spoken == text or generator.random() < 0.15):
                for name, matcher in systems.items():
                    scores[name][spoken == text].append(matcher.match(said).score or 0)
    recognise = _recogniser(list(phrases))
    for spoken, _, said in tests:
        for text, score in zip(phrases, recognise(said), strict=True):
            scores["speech recognition, given the text"][spoken == text].append(score)
    for name, found in scores.items():
        print(f"{name}: EER {equal_error_rate_of(np.array(found[True]), np.array(found[False])):.1f}%", flush=True)


def run(corpora: Path, whisper: Path) -> None:
    whispered, phonetic, posteriorgram, _ = every_method(whisper, asset("models"))
    _gender_and_recognition(corpora, [posteriorgram, phonetic, whispered], bundled("phrase-ubms", Ubms))
