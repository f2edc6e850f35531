"""Processor time in this process, on one core."""

import importlib.util
import time
from dataclasses import replace

import numpy as np
import onnxruntime
from hmmlearn.hmm import GMMHMM
from material import report, speech

from ava_engine.embedding.network import SpeakerNetwork
from ava_engine.enrollment.train import room_of, train_voice, windows_of
from ava_engine.frontend.cepstra import Tokens, mfcc
from ava_engine.frontend.logmel import log_mel
from ava_engine.hmm.estimate import kmeans_start
from ava_engine.hmm.model import log_density, moments
from ava_engine.hmm.trellis import window_scores
from ava_engine.pipeline import Pipeline
from ava_engine.policy import PRESETS
from ava_engine.scoring.backend import fit_backend
from ava_engine.scoring.background import METHODS
from ava_engine.scoring.models import bundled_models
from ava_engine.scoring.scorers import HMM
from ava_engine.values import RATE_HZ, AudioBlock, no_progress


def timed(work, clock=time.process_time, repeats=3):
    def once():
        started = clock()
        work()
        return clock() - started

    return min(once() for _ in range(repeats))


def live_ms_a_window(models):
    """In blocks of 40 ms at 16 kHz, as from a microphone."""
    pipeline = Pipeline(models, {"": train_voice(models, [speech(120)])}, PRESETS["balanced"])
    blocks = [AudioBlock(piece, RATE_HZ) for piece in speech(30, "same-day").reshape(-1, 640)]
    scored = sum(decision.llr is not None for decision in pipeline.run(blocks))
    return 1000 * timed(lambda: list(pipeline.run(blocks))) / scored


def stock_campplus_ms(file):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, window = onnxruntime.InferenceSession(file, options), log_mel(speech(1.025))[None]
    return 10 * timed(lambda: [session.run(None, {"x": window - window.mean(axis=1)}) for _ in range(100)])


def against_hmmlearn():
    vectors = mfcc(log_mel(speech(120)), METHODS["paper"].features)
    hmm, theirs = kmeans_start(vectors, states=32, mixtures=16), GMMHMM(32, 16, covariance_type="diag")
    theirs.startprob_, theirs.transmat_, theirs.weights_ = hmm.start, hmm.transitions, hmm.weights
    theirs.means_, theirs.covars_ = hmm.means, hmm.variances
    tokens = Tokens(vectors, np.arange(0, len(vectors) - 100, 10)[:, None] + np.arange(101))
    ours = timed(lambda: window_scores(hmm, log_density(hmm, moments(vectors)), tokens.index))
    peer = timed(lambda: theirs.decode(vectors.astype(float)))
    report(
        "32 × 16 HMM on 120 s: every window afresh; hmmlearn's one decode",
        f"{ours:.3f} s; {peer:.2f} s; {peer / ours:.1f} times as fast",
    )


def run(campplus):
    models = bundled_models()
    windows = windows_of(models, [speech(120)])
    report(
        "MAP, cohort and MVE on 120 s",
        f"{timed(lambda: HMM.enroll(models, windows, room_of(windows), no_progress), time.perf_counter):.2f} s",
    )
    against_hmmlearn()
    report("Whole live pipeline, bundled, for each scored window", f"{(ours := live_ms_a_window(models)):.2f} ms")
    if campplus:
        report(
            "Stock CAM++ alone, for each window",
            f"{(stock := stock_campplus_ms(campplus)):.2f} ms; bundled is {ours / stock:.2f} of it",
        )
        backend = fit_backend(SpeakerNetwork(campplus, "CAM++"), "CAM++")
        tuned = live_ms_a_window(replace(models, network_file=campplus, backend=backend))
        report(
            "Whole live pipeline with CAM++, for each scored window", f"{tuned:.2f} ms; {tuned / stock:.2f} of stock"
        )
    if importlib.util.find_spec("resemblyzer"):
        import torch
        from resemblyzer import VoiceEncoder, wav_to_mel_spectrogram

        torch.set_num_threads(1)
        encoder, second = VoiceEncoder("cpu", verbose=False), speech(1)
        with torch.inference_mode():
            peer = 10 * timed(
                lambda: [encoder(torch.from_numpy(wav_to_mel_spectrogram(second)[None])) for _ in range(100)]
            )
        report("Resemblyzer, for each window", f"{peer:.2f} ms; bundled is {ours / peer:.2f} of it")
