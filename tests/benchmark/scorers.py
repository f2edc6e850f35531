"""Processor time in this process, on one core."""

import importlib.util
import time
from dataclasses import replace

import numpy as np
import onnxruntime
from hmmlearn.hmm import GMMHMM
from material import report, speech

from ava_engine.embedding.ensemble import Ensemble
from ava_engine.enrollment.train import check_in, room_of, train_voice, windows_of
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
from samples import clip


def timed(work, clock=time.process_time, repeats=3):
    def once():
        started = clock()
        work()
        return clock() - started

    return min(once() for _ in range(repeats))


def live_ms_a_window(models):
    """(the owner on another day, a stranger), in blocks of 40 ms at 16 kHz, as from a microphone."""
    voice = check_in(models, train_voice(models, [speech(120)]), speech(6, "later"), "Owner")
    pipeline = Pipeline(models, {"": voice}, PRESETS["balanced"], sparing=True)

    def cost_ms(samples):
        blocks = [AudioBlock(piece, RATE_HZ) for piece in samples.reshape(-1, 640)]
        scored = sum(decision.llr is not None for decision in pipeline.run(blocks))
        return 1000 * timed(lambda: list(pipeline.run(blocks))) / scored

    return cost_ms(speech(67, "later")[7 * RATE_HZ :]), cost_ms(clip("cori", "talk")[: 10 * RATE_HZ])


def report_pipeline(name, models, stock_ms):
    costs_ms = live_ms_a_window(models)
    ratios = "; ".join(f"{one / stock_ms:.2f}" for one in costs_ms) + " of stock CAM++" if stock_ms else ""
    report(
        f"Live pipeline, {name}, 100 ms of speech: owner; stranger", "{:.2f}; {:.2f} ms  {}".format(*costs_ms, ratios)
    )
    return costs_ms[0]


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
    stock_ms = stock_campplus_ms(campplus) if campplus else None
    ours = report_pipeline("bundled", models, stock_ms)
    if campplus:
        report("Stock CAM++ alone, for each window", f"{stock_ms:.2f} ms")
        backend = fit_backend(Ensemble(campplus, "CAM++"), "CAM++")
        report_pipeline("with CAM++", replace(models, network_file=campplus, backend=backend), stock_ms)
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
