"""Measures each policy preset on long recordings of the calibration speakers, for the app to show beside it."""

import json
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from ava_engine.enrollment.train import adapted_to, train_voice
from ava_engine.evaluation.labels import Label
from ava_engine.evaluation.locks import Locks, replay
from ava_engine.frontend.analysis import Analysis, analyse, speech_windows
from ava_engine.inference import on_all_cores
from ava_engine.policy import PRESETS, Limits, Policy
from ava_engine.scoring.models import bundled_models
from ava_engine.scoring.verifier import Verifier
from ava_engine.values import HOP_SAMPLES, RATE_HZ, STEP_FRAMES, Floats
from ava_training import scenes
from ava_training.calibrate import CHECK_IN_S, STRIDE
from ava_training.corpora import read, read_table

SETTINGS = ("clean", "bedroom")
_ENROLL_S = 90
_LATER_S = 200
_OWNER_STEPS = 80
_INTRUDER_STEPS = 120
_INTRUDERS = 4
_HALF_A_WINDOW = 5
_STEP_SAMPLES = STEP_FRAMES * HOP_SAMPLES


@dataclass(frozen=True)
class Story:
    llr: Floats
    """One a step, NaN without speech."""
    takeover_step: int | None


def _two_chapters(corpora: Path) -> list[tuple[str, Floats, Floats]]:
    """(speaker, enrollment, later speech) from the two longest chapters of each LibriSpeech dev-other speaker."""
    files = {path.name: path for path in corpora.rglob("*-*-*.flac") if "dev-other" in path.parts}
    chapters: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for name, path in sorted(files.items()):
        chapters[name.split("-")[0]][name.split("-")[1]].append(path)

    def joined(paths: list[Path], seconds: int) -> Floats:
        return np.concatenate([read(path) for path in paths[: seconds // 4]])[: seconds * RATE_HZ]

    longest = {
        who: sorted(own.values(), key=lambda paths: sum(path.stat().st_size for path in paths))
        for who, own in chapters.items()
    }
    return [
        (who, joined(own[-2], _ENROLL_S), joined(own[-1], _LATER_S)) for who, own in longest.items() if len(own) > 1
    ]


def _track(judge: Verifier, found: Analysis, steps: int | None = None) -> Floats:
    """[2, steps]: the enrolled and the checked-in voice, on what follows the check-in."""
    places = np.arange((CHECK_IN_S + 1) * 10, len(found.ends))[:steps:STRIDE]
    llr, is_speech = np.full((2, len(places)), np.nan), found.speech[places]
    llr[:, is_speech] = judge.llr(found.windows.pick(places[is_speech]))
    return llr.repeat(STRIDE, axis=1)


def tell_stories(speech: Path, corpora: Path, settings: tuple[str, ...] = SETTINGS) -> dict[str, list[Story]]:
    """Each owner alone for minutes, since false locks are rare; and handing over to speakers of the same sex."""
    sexes = {row["speaker"]: row["sex"] for row in read_table(speech / "calibration" / "speakers.tsv")}
    models, people = bundled_models(), [one for one in _two_chapters(corpora) if one[0] in sexes]

    def of_owner(number: int) -> list[tuple[Floats, int | None]]:
        voice = train_voice(models, [heard[number][0]])
        judge = Verifier(
            models, [voice, adapted_to(models, voice, speech_windows(heard[number][1][: CHECK_IN_S * RATE_HZ]))]
        )
        others = [
            other for other, one in enumerate(people) if other != number and sexes[one[0]] == sexes[people[number][0]]
        ]
        intruders = [
            analyse(heard[other][1][: 21 * RATE_HZ])
            for other in np.random.default_rng(number).permutation(others)[:_INTRUDERS]
        ]
        own = _track(judge, analyse(heard[number][1]))
        # For half a second after a takeover, most of each window is still the owner's.
        takeovers = [
            np.hstack([own[:, : _OWNER_STEPS + _HALF_A_WINDOW], _track(judge, one, _INTRUDER_STEPS)])
            for one in intruders
        ]
        return [(own, None), *((llr, _OWNER_STEPS) for llr in takeovers)]

    tracks: list[tuple[Floats, int | None]] = []
    for setting in (scenes.SETTINGS[name] for name in settings):
        hear = scenes.hearing(speech, setting)
        heard = [(hear(first, setting.enroll_snr_db), hear(later, setting.test_snr_db)) for _, first, later in people]
        tracks += chain.from_iterable(on_all_cores(of_owner, range(len(people))))
    return {
        state: [Story(llr[row], step) for llr, step in tracks] for row, state in enumerate(("enrolled", "checked_in"))
    }


def measure(policy: Policy, limits: Limits, told: list[Story]) -> dict[str, float]:
    alone, handed_over, speaking_first = Locks(), Locks(), Locks()
    for story in told:
        ends, change = (
            np.arange(len(story.llr)) * _STEP_SAMPLES,
            (story.takeover_step or len(story.llr)) * _STEP_SAMPLES,
        )
        labels = [Label(0, change, "owner"), *([Label(change, int(ends[-1]), "other")] if story.takeover_step else [])]
        replay(policy, limits, labels, "owner", ends, story.llr, handed_over if story.takeover_step else alone)
        if story.takeover_step:  # The same stranger, with the owner never heard.
            silent = np.where(np.arange(len(ends)) < story.takeover_step + _HALF_A_WINDOW, np.nan, story.llr)
            replay(policy, limits, labels, "owner", ends, silent, speaking_first)
    return {
        "false_locks_per_hour": round(3600 * alone.false_locks / alone.owner_s, 1),
        "owner_hours": round(alone.owner_s / 3600, 2),
        "median_seconds_to_lock": round(min(float(np.median(handed_over.delays_s)), _INTRUDER_STEPS / 10), 1),
        "locked_within_5s": round(float(np.mean(np.array(handed_over.delays_s) <= 5)), 2),
        "first_speakers_locked_within_5s": round(float(np.mean(np.array(speaking_first.delays_s) <= 5)), 2),
    }


def build(told: dict[str, list[Story]], out: Path) -> None:
    found = {
        name: {state: measure(policy, getattr(policy, state), told[state]) for state in told}
        for name, policy in PRESETS.items()
    }
    (out / "presets.json").write_text(text := json.dumps(found, indent=1) + "\n", encoding="utf-8")
    print(text)
