"""Measures the stage on real speech: its names, its bystander, and its warning about a second reader.

python tests/benchmark/stage.py SPEECH_FOLDER
"""

import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from ava_engine.errors import Refused
from ava_engine.runtime.demo import throwaway_workspace
from ava_engine.runtime.models.catalog import current_models
from ava_engine.runtime.stage.cast import Cast
from ava_engine.runtime.stage.show import Moment, Show
from ava_engine.runtime.stage.story import Story
from ava_engine.runtime.stage.voices import has_another_voice, voice_in_this_room, volunteer_voice
from ava_engine.scoring.voice import EXPECTED_LLR
from ava_engine.values import RATE_HZ, AudioBlock

SETTLING_S = 1.5
GROUP = 4
SOUND_CHECK_SAMPLES = 4 * RATE_HZ


def read(path, start_s, end_s):
    samples = soundfile.read(path, dtype="float32", start=start_s * RATE_HZ, stop=end_s * RATE_HZ)[0]
    return samples * (0.05 / samples.std())


def speakers(folder):
    """For each set, each speaker's (reading, more of that sitting, narration). Groups of actors are of one sex."""
    actors = [folder / f"studio/{number:02}" for number in (17, 19, 21, 23, 18, 20, 22, 24)]
    readers = sorted(path.parent for path in folder.glob("calibration/*/enroll.opus"))[16:24]
    return {
        "one microphone": [(read(one / "enroll.opus", 0, 22), *[read(one / "calm.opus", 0, 20)] * 2) for one in actors],
        "own microphones": [
            (read(one / "enroll.opus", 0, 22), read(one / "enroll.opus", 30, 45), read(one / "later.opus", 0, 20))
            for one in readers
        ],
    }


def scene(workspace, speech, voices, first, counts):
    """The owner speaks, the presenter narrates, the owner speaks again, and someone named or unknown takes over."""
    owner, presenter, stranger, unknown = (first // GROUP * GROUP + (first + step) % GROUP for step in range(GROUP))
    cast = Cast()
    cast.add("owner", voices[owner])
    stored = replace(voices[presenter], checked_in=False, expected_llr=EXPECTED_LLR)
    narrator = cast.add("presenter", stored, is_volunteer=False)
    with suppress(Refused):
        narrator.voice = voice_in_this_room(workspace, narrator, speech[presenter][2][:SOUND_CHECK_SAMPLES])
    cast.add("stranger", voices[stranger])
    name, intruder = ("stranger", stranger) if first % 2 else ("unknown", unknown)
    turns = [
        ("owner", speech[owner][1][: 6 * RATE_HZ]),
        ("presenter", speech[presenter][2][SOUND_CHECK_SAMPLES:]),
        ("owner", speech[owner][1][6 * RATE_HZ : 10 * RATE_HZ]),
        (name, speech[intruder][1][: 6 * RATE_HZ]),
    ]
    starts_s = np.cumsum([0, *(len(samples) / RATE_HZ for _, samples in turns[:-1])])
    events = Show(workspace, cast).push(AudioBlock(np.concatenate([samples for _, samples in turns]), RATE_HZ))
    story = Story()
    for moment in (event for event in events if isinstance(event, Moment)):
        story.follow(moment.decision)
        turn = np.searchsorted(starts_s, moment.decision.time_s) - 1
        if moment.is_speech and moment.decision.time_s > starts_s[turn] + SETTLING_S:
            counts["windows"] += 1
            counts["named"] += (moment.person.name if moment.person else "unknown") == turns[turn][0]
    covers_s = [mark.time_s for mark in story.marks if mark.kind == "cover"]
    counts["early"] += any(time_s < starts_s[-1] for time_s in covers_s)
    counts["caught"] += any(time_s > starts_s[-1] for time_s in covers_s)


def interrupted(reading, other):
    return np.concatenate([reading[: 8 * RATE_HZ], other[: 3 * RATE_HZ], reading[8 * RATE_HZ :]])


def main(folder):
    with throwaway_workspace() as workspace:
        models = current_models(workspace)
        for name, speech in speakers(folder).items():
            counts = Counter()
            voices = [volunteer_voice(workspace, reading, insist=True) for reading, *_ in speech]
            for first, (reading, *_) in enumerate(speech):
                scene(workspace, speech, voices, first, counts)
                counts["false"] += has_another_voice(models, reading)
                counts["warned"] += has_another_voice(models, interrupted(reading, speech[first ^ 1][1]))
            print(
                f"{name}, of {len(speech)}: covered before the takeover {counts['early']}, after it {counts['caught']};"
                f" warned of 3 s of another voice {counts['warned']}, of none {counts['false']};"
                f" speech rightly named {counts['named'] / counts['windows']:.0%}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
