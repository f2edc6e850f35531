from collections import Counter

import numpy as np
import pytest

from ava_engine.enrollment.recorder import Level, Recorded, TakeRecorder
from ava_engine.enrollment.script import Prompt, enrollment_script
from ava_engine.enrollment.takes import Consent, Take
from ava_engine.errors import Cancelled, Refused
from ava_engine.runtime.people import enrolling
from ava_engine.runtime.people.coach import Coach
from ava_engine.values import RATE_HZ, AudioBlock, Gap
from samples import clip, digits, hiss, seconds


def heard(recorder, *parts):
    samples = np.concatenate(parts)
    return [
        event
        for piece in np.array_split(samples, len(samples) // 480)
        for event in recorder.push(AudioBlock(piece, RATE_HZ))
    ]


def takes(events):
    return [event.samples for event in events if isinstance(event, Recorded)]


def test_the_script_is_the_papers():
    script = enrollment_script(3)
    assert Counter(prompt.kind for prompt in script) == {"reading": 13, "phrase": 8, "digits": 30}
    assert len({prompt.text for prompt in script[-30:]}) == 30
    assert set(Counter("".join(prompt.text for prompt in script[-30:]).replace(" ", "")).values()) == {6}


def test_only_speech_counts_and_a_pause_ends_the_take():
    events = heard(TakeRecorder(), hiss(6, 0.002), clip("john", "phrase"), hiss(2), digits("john", "4"), hiss(2))
    assert [event.speech_s for event in events if isinstance(event, Level)][190] == 0
    assert [round(len(take) / RATE_HZ) for take in takes(events)] in ([3, 2], [4, 2])


def test_a_breath_in_mid_line_does_not_end_the_take():
    parts = clip("john", "phrase"), hiss(1.2), seconds(clip("john", "talk"), 0, 5), hiss(2)
    assert len(takes(heard(TakeRecorder(least_s=4), *parts))) == 1
    assert len(takes(heard(TakeRecorder(), *parts))) == 2


def test_a_failing_microphone_keeps_the_take_and_says_so():
    heard(recorder := TakeRecorder(), seconds(clip("john", "talk"), 0, 3))
    kept, level = recorder.push(Gap(1600, "Unplugged."))
    assert len(kept.samples) > 2.5 * RATE_HZ and level.fault == "Unplugged."


@pytest.mark.parametrize(
    ("complaint", "make"),
    [
        ("too quiet", lambda own: own / 200),
        ("clipped", lambda own: np.clip(own * 20, -1, 1)),
        ("too noisy", lambda own: own + hiss(6, 0.045)),
        ("No speech", lambda own: hiss(6, 0.05)),
        ("different voice", lambda own: seconds(clip("john", "talk"), 0, 6)),
        ("different voice", lambda own: np.concatenate([own, seconds(clip("john", "talk"), 0, 4)])),
    ],
)
def test_a_bad_take_is_refused_in_plain_words(empty_workspace, complaint, make):
    coach, prompt, own = (
        Coach(empty_workspace),
        Prompt("reading", "a few words"),
        seconds(clip("ljspeech", "talk"), 0, 6),
    )
    coach.accept(0, prompt, seconds(clip("ljspeech", "enroll"), 0, 8))
    with pytest.raises(Refused, match=complaint):
        coach.accept(1, prompt, make(own))
    coach.accept(1, prompt, own)
    assert list(coach.takes) == [0, 1]


def test_the_pass_phrase_must_stay_the_same(empty_workspace):
    coach, prompt = Coach(empty_workspace), Prompt("phrase", "")
    coach.accept(0, prompt, clip("john", "phrase"))
    coach.accept(1, prompt, clip("john", "phrase-again"))
    with pytest.raises(Refused, match="not the same pass-phrase"):
        coach.accept(2, prompt, clip("john", "other-phrase"))


def test_training_shows_its_stages_and_a_cancel_changes_nothing(workspace):
    before, stages = workspace.profiles.named("Owner"), []

    def progress(stage, fraction):
        stages.append(stage)
        if stage == "Saving":
            raise Cancelled

    with pytest.raises(Cancelled):
        enrolling.enroll(
            workspace.access(),
            "Owner",
            [Take.of(clip("cori", "talk"), "free")],
            Consent.now(),
            progress,
            replacing=before,
        )
    losses = [float(stage.split()[-1]) for stage in stages if "loss" in stage]
    assert stages.index("Making the voiceprints") < stages.index("Choosing the cohort")
    assert losses[-1] < losses[0]
    assert workspace.profiles.all() == [before]
