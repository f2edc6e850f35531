"""Builds the passphrase files, in the order in which they need each other."""

from pathlib import Path

import numpy as np

from ava_engine.arrays import pack
from ava_engine.passphrase.methods import Cepstral, Phonetic, Posteriorgram, Projection, Ubms, Whispered
from ava_engine.passphrase.template import Calibrations
from ava_engine.passphrase.whisper import Encoder, encoder_weights
from ava_engine.scoring.models import read_model
from ava_engine.values import BANDS, FRAME_SAMPLES, RATE_HZ
from ava_training.augment import Surroundings
from ava_training.corpora import find_noise
from ava_training.phrases.background import background_speech, gather_cohort, train_ubms
from ava_training.phrases.english_digits import an4_digits, challenge_confidence, english_digits
from ava_training.phrases.projections import whisper_projection
from ava_training.phrases.thresholds import calibrate, run_trials
from ava_training.phrases.trials import read_speakers, spoken_phrases

PHRASES_BY_LENGTH = {1: 0, 2: 40, 4: 50, 8: 16}


def build_network(speech: Path, corpora: Path, whisper: Path, work: Path, out: Path) -> None:
    from librosa.filters import mel

    from ava_training.export import export
    from ava_training.phrases.aligner import aligned_clips
    from ava_training.phrases.examples import Examples
    from ava_training.phrases.network import ProjectedNetwork, trained_network

    np.save(out / "whisper-bands.npy", mel(sr=RATE_HZ, n_fft=FRAME_SAMPLES, n_mels=BANDS))
    examples = Examples(aligned_clips(corpora, work), Surroundings.load(speech, find_noise(corpora, speech)))
    network = ProjectedNetwork(trained_network(examples, whisper, work), examples)
    export(network.eval(), out / "phones.onnx", int8=True)


def build_background(speech: Path, whisper: Path, out: Path) -> None:
    recordings = background_speech(speech, seconds=12)
    (out / "phrase-ubms.npz").write_bytes(pack(train_ubms(recordings)))
    encoder = Encoder(encoder_weights(whisper).arrays)
    projection = whisper_projection(encoder, [said.samples for _, said in recordings], Surroundings.load(speech, []))
    (out / "phrase-projection.npz").write_bytes(pack(projection))


def every_method(whisper: Path, models: Path) -> tuple[Whispered, Phonetic, Posteriorgram, Cepstral]:
    projection = read_model(models / "phrase-projection.npz", Projection)
    ubms = read_model(models / "phrase-ubms.npz", Ubms)
    encoder = Encoder(encoder_weights(whisper).arrays)
    return Whispered(encoder, projection), Phonetic(), Posteriorgram(ubms.everyone), Cepstral()


def build_thresholds(speech: Path, corpora: Path, whisper: Path, out: Path) -> None:
    """With the English digits and the cohort, which depend on the same networks."""
    numbers = an4_digits(corpora)
    digits = english_digits(numbers)
    (out / "phrase-digits.npz").write_bytes(pack(digits))
    methods = every_method(whisper, out)
    cohort = gather_cohort(speech, methods[0])
    (out / "phrase-cohort.npz").write_bytes(pack(cohort))
    speakers = read_speakers(speech / "calibration-words")
    sets = [spoken_phrases(speakers, length=length, count=count) for length, count in PHRASES_BY_LENGTH.items()]
    by_method = {
        method.name: calibrate(method.name, [trial for one in sets for trial in run_trials(method, cohort, one)])
        for method in methods
    }
    calibrations = Calibrations(by_method, challenge_confidence(numbers, digits))
    (out / "phrase-thresholds.npz").write_bytes(pack(calibrations))
