"""The paper's scorer: registers a speaker (MAP, cohort, MVE) and scores windows against their pair of HMMs."""

from collections.abc import Sequence

import numpy as np

from ava_engine.frontend.windows import Windows
from ava_engine.hmm.model import moments
from ava_engine.hmm.mve import Pair, choose_cohort, train_mve
from ava_engine.inference import on_all_cores
from ava_engine.scoring.background import Background
from ava_engine.scoring.cohort import as_clips, clip_windows
from ava_engine.scoring.measures import Measures
from ava_engine.scoring.room import in_noise, recoloured
from ava_engine.values import Floats, Progress, no_progress

MVE_WINDOWS = 400
_CANDIDATES_A_SPEAKER = 3
_CALIBRATED_S = (10, 100)


def _varied(clips: Floats, seed: int) -> Floats:
    """Small changes of microphone and noise, the same for both classes, so that MVE cannot lean on either."""
    return in_noise(recoloured(clips, spread_db=3, seed=seed), snr_db=(15, 50), seed=seed)


def adapted_pair(background: Background, windows: Windows) -> Pair:
    """The MAP system (5.2): the adapted model against the UBM."""
    return Pair(background.without_nuisance(background.adapt(windows)), background.hmm)


def refined_pair(
    background: Background,
    pair: Pair,
    windows: Windows,
    impostors: Floats,
    progress: Progress = no_progress,
    *,
    most: int = MVE_WINDOWS,
) -> Pair:
    """Cohort selection and MVE. `impostors` are clips, one a speaker, that have been through the owner's room."""
    method, own = background.method, as_clips(windows.thin(most))
    progress("Choosing the cohort", 0.2)
    if method.nuisance_rank:
        own, impostors = _varied(own, 1), _varied(impostors, 2)
    length = min(windows.length, impostors.shape[1])
    targets = method.tokens(clip_windows(own, 1, length=length))
    candidates = method.tokens(clip_windows(impostors, _CANDIDATES_A_SPEAKER, length=length))
    scores, speakers = pair.scores(candidates), np.arange(len(candidates)) // _CANDIDATES_A_SPEAKER
    chosen = choose_cohort(scores, speakers, count=len(targets), most_per_speaker=2)
    offset = float(pair.scores(targets).mean() + scores[chosen].mean()) / 2
    for epoch, result in enumerate(train_mve(pair, targets, candidates.pick(chosen), method.descent, offset=offset)):
        pair, loss = result
        progress(
            f"Minimum verification error training, loss {loss:.3f}", 0.4 + 0.6 * (epoch + 1) / method.descent.epochs
        )
    return pair


class HmmScorer:
    stride = 1

    def __init__(self, background: Background, pairs: Sequence[Pair], speech_s: Sequence[float]) -> None:
        self._method = background.method
        self._pairs = pairs
        self._lengths = np.log(np.clip(speech_s, *_CALIBRATED_S) / 60)[:, None]

    def measure(self, windows: Windows) -> Measures:
        """MAP moves a model further the more speech it has, so the enrollment's length is a measure too."""
        found = self._method.tokens(windows)
        powers = moments(found.vectors)

        def score(pair: Pair) -> Floats:
            return pair.scores(found, powers)

        scores = np.array(on_all_cores(score, self._pairs) if len(found) > 9 else [*map(score, self._pairs)])
        return Measures(np.stack(np.broadcast_arrays(scores, scores * self._lengths, self._lengths), axis=2))
