"""Label files for the tests."""

from ava_engine.evaluation.formats import reading
from ava_engine.evaluation.formats.rows import Choices, Reading
from ava_engine.values import RATE_HZ


def read_labels(path, length_samples, known=(), **choices):
    """For a recording that is named like the file."""
    found = reading.read_labels(Reading(path.with_suffix(".wav"), path, known, Choices(**choices)))
    return found.fitted(length_samples)[0]


def turns(labels):
    return [(round(one.start_s, 3), round(one.end_s, 3), one.speaker) for one in labels]


def read_turns(folder, name, text, known=(), **choices):
    """Of a recording of 12 s."""
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return turns(read_labels(folder / name, 12 * RATE_HZ, known, **choices))


def textgrid(tiers):
    """In the short form, from {name: [(start, end, text)]}."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "0", "12", "<exists>", str(len(tiers))]
    for name, intervals in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', "0", "12", str(len(intervals))]
        lines += [f'{start}\n{end}\n"{text}"' for start, end, text in intervals]
    return "\n".join(lines) + "\n"
