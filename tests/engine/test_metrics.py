from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import log_loss, roc_curve

from ava_engine.evaluation import metrics
from ava_engine.evaluation.labels import Label
from ava_engine.evaluation.locks import Locks, replay
from ava_engine.policy import PRESETS
from ava_engine.scoring.calibration import Calibration
from ava_engine.scoring.verifier import Scores
from ava_engine.tracking.todays_voice import Member
from ava_engine.tracking.tracker import Tracker
from ava_engine.window_scorer import Observation

random = np.random.default_rng(0)
TARGETS, IMPOSTORS = random.normal(4.5, 3, 40_000), random.normal(-4.5, 3, 90_000)  # These are their own LLRs.
SCORES, TRUTH = np.concatenate([TARGETS, IMPOSTORS]), np.arange(130_000) < 40_000


def test_the_error_measures_agree_with_theory_and_scikit_learn():
    counts = metrics.binned(TARGETS), metrics.binned(IMPOSTORS)
    assert metrics.equal_error_rate(*counts) == pytest.approx(metrics.equal_error_rate_of(TARGETS, IMPOSTORS), abs=0.02)
    assert metrics.equal_error_rate(*counts) == pytest.approx(100 * norm.cdf(-1.5), abs=0.2)
    accepted, hit, _ = roc_curve(TRUTH, SCORES)
    assert metrics.min_dcf(*counts) == pytest.approx((1 - hit + 99 * accepted).min(), abs=0.01)
    bits = log_loss(TRUTH, 1 / (1 + np.exp(-SCORES)), sample_weight=np.where(TRUTH, 9, 4)) / np.log(2)
    assert metrics.binned_cllr(*counts) == pytest.approx(bits, abs=1e-3)


def test_calibration_recovers_the_true_llr_whatever_the_class_sizes():
    measures, quality = (SCORES[:, None] + 7) / 20, np.zeros(len(SCORES))
    np.testing.assert_allclose(
        Calibration.fit(measures, quality, TRUTH).llr(measures, quality), SCORES, rtol=0.05, atol=0.06
    )


def test_the_interval_is_as_wide_as_the_speakers_differ():
    def interval(owner_means):
        means = np.where(np.eye(12, dtype=bool), owner_means, -3)
        return metrics.weer_interval(
            np.array([[metrics.binned(random.normal(mean, 2, 3000)) for mean in row] for row in means])
        )

    (low, high), unlike = interval(np.full(12, 3)), interval(np.linspace(0, 6, 12))
    assert low < 100 * norm.cdf(-1.5) + 0.3 and high > 100 * norm.cdf(-1.5) - 0.3
    assert np.ptp(unlike) > 5 * (high - low)


def test_covers_locks_and_delays_are_counted_by_turn():
    # The owner dips for 2 s and then for 12 s; one stranger scores low, and the next as high as the owner.
    llr = np.repeat([8.0, -9, 8, -9, 8, -9, 8, 8], [50, 20, 50, 115, 65, 150, 50, 50])
    turns = ((0, 300, "A"), (300, 450, "B"), (450, 500, "A"), (500, 550, "B"))
    labels = [Label(1600 * start, 1600 * end, who) for start, end, who in turns]
    observations = [Observation(1600 * step + 1599, Scores(np.array([one]), {})) for step, one in enumerate(llr)]
    tracker = Tracker(replace(PRESETS["balanced"], hide_at=2.9), [Member("A", 0)])
    replay(tracker, labels, "A", observations, locks := Locks())
    assert (locks.owner_s, locks.false_covers, locks.false_locks) == (35, 3, 1)
    # Evidence is clipped to 7 nats, so five steps pass 2.9.
    assert locks.cover_delays_s == [pytest.approx(0.5, abs=0.01), np.inf]
    assert locks.lock_delays_s == [pytest.approx(10.5, abs=0.01), np.inf]
