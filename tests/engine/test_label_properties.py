"""Seeded properties: any labels survive each format, and no file, however mangled, ends in a traceback."""

import io
import random
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from ava_engine.arrays import pack
from ava_engine.enrollment.takes import Consent, Take
from ava_engine.errors import AvaError
from ava_engine.evaluation.formats.writing import FORMATS, write_labels
from ava_engine.evaluation.labels import CHANGE, UNLABELLED, Label, window_truth
from ava_engine.names import clean_name, name_key
from ava_engine.runtime.people import transfer
from ava_engine.store.sealing import seal
from label_files import read_labels
from samples import clip, seconds

LENGTH = 16000 * 3700
SEEDED = settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
AWKWARD = ["Participant", "speaker", "words", "Ann - phones", "sil", "A (2)", "A", "12", "start;end;speaker", "=1+1"]
AWKWARD += ["'=x", '"a,b"', '"', "# x", "\\", "<v B>", "a --> b", "NOTE", "&amp;", "Good morning to you all.", "<NA>x"]
LETTERS = st.characters(exclude_categories=("Cc", "Cs", "Cn"), exclude_characters="\ufeff")
NAMES = st.one_of(st.sampled_from(AWKWARD), st.text(LETTERS, min_size=1, max_size=20).filter(name_key).map(clean_name))


@st.composite
def any_labels(draw):
    names = draw(st.lists(NAMES, min_size=1, max_size=4, unique_by=name_key))
    spans = st.lists(st.integers(0, LENGTH), min_size=2, max_size=2, unique=True).map(sorted)
    return sorted(Label(*span, draw(st.sampled_from(names))) for span in draw(st.lists(spans, min_size=1, max_size=8)))


def survives(folder, kind, labels):
    path = folder / f"take{FORMATS[kind]}"
    path.write_bytes(write_labels(labels, kind, stem="take", length_samples=LENGTH).encode())
    grain = 16 if kind in ("eaf", "vtt") else 1  # These two count in milliseconds.
    expected = []
    for one in labels:
        start = one.start_sample // grain * grain
        name = "_".join(one.speaker.split()) if kind == "rttm" else one.speaker
        expected.append(Label(start, max(start + grain, one.end_sample // grain * grain), name))
    assert read_labels(path, LENGTH) == sorted(expected)


@pytest.mark.parametrize("kind", FORMATS)
@SEEDED
@given(any_labels())
@example([Label(0, 96000, "Owner"), Label(96000, 192000, "Participant")])
@example([Label(1, 2, "A"), Label(1, 900, "A"), Label(5, 800, "A (2)")])
def test_any_labels_survive_export_and_import(tmp_path, kind, labels):
    survives(tmp_path, kind, labels)


@pytest.mark.parametrize("kind", FORMATS)
def test_names_that_look_like_syntax_survive_alone(tmp_path, kind):
    for name in AWKWARD:
        survives(tmp_path, kind, [Label(0, 16000, name), Label(32000, 48000, name)])


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 90000), st.integers(1, 40000), st.integers(0, 2)), max_size=6))
def test_each_window_s_truth_is_what_looking_at_it_gives(spans):
    labels = [Label(start, start + length, "ABC"[who]) for start, length, who in spans]
    ends = np.arange(16400, 150000, 1600)
    expected = []
    for end in ends:
        heard = {one.speaker for one in labels if one.start_sample < end and one.end_sample > end - 16400}
        is_labelled = any(one.start_sample <= end - 8200 < one.end_sample for one in labels)
        expected.append(CHANGE if len(heard) > 1 else "ABC".index(*heard) if is_labelled else UNLABELLED)
    assert window_truth(labels, list("ABC"), ends).tolist() == expected


PIECES = [b"", b"\n", b"\r", b"\t", b",", b";", b'"', b"-", b"1e999", b"9" * 50, b"nan", b"\0", b"\xff\xfe", b"\x81"]
PIECES += [b"<", b"&", b":", b"-->", b"null", b"[]", b"{}", b"true", b"0", b"-1", "²".encode(), b"[" * 3000]


def mutated(data, generator):
    parts = re.findall(rb"[\w.]+|.", data, re.DOTALL)
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(parts))
        parts[at : at + generator.choice([0, 1, 1, 5])] = [generator.choice(generator.choice([PIECES, parts]))]
    return b"".join(parts[: generator.choice([None, None, None, at + 1])])


def assert_one_sentence(error):
    assert str(error).isprintable() and str(error).endswith(".") and len(str(error)) < 1000


@pytest.mark.parametrize("kind", [*FORMATS, "uem"])
def test_a_mutated_label_file_gives_labels_or_one_sentence(tmp_path, kind):
    labels = [Label(8000, 40000, "Zoë B"), Label(32000, 64000, "Bob"), Label(64000, 96000, "Zoë B")]
    path = tmp_path / f"take{FORMATS.get(kind, '.rttm')}"
    path.write_bytes(
        write_labels(labels, "rttm" if kind == "uem" else kind, stem="take", length_samples=99000).encode()
    )
    victim = tmp_path / "take.uem" if kind == "uem" else path
    original = b"take 1 0.5 3\ntake 1 4 6\n" if kind == "uem" else path.read_bytes()
    generator = random.Random(0)
    outcomes = set()
    for _ in range(250):
        victim.write_bytes(mutated(original, generator))
        try:
            assert all(0 <= one.start_sample < one.end_sample <= 99000 for one in read_labels(path, 99000))
            outcomes.add("read")
        except AvaError as error:
            assert_one_sentence(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_a_mutated_profile_file_gives_one_sentence(empty_workspace, tmp_path, monkeypatch):
    key = bytes(32)
    monkeypatch.setattr(transfer, "derive", lambda password, salt: key)  # It is slow on purpose.
    pcm = Take.of(seconds(clip("john", "talk"), 0, 0.5), "file").pcm
    takes = (Take("file", "", pcm),)
    outline = np.load(io.BytesIO(pack(transfer._Exported("Ann", Consent.now(), takes))))["outline"].tobytes()
    arrays = [pcm] * 6 + [pcm[:0], pcm[None], pcm[0], pcm > 0, pcm * np.nan, np.zeros(3, [("a", "i4")])]
    generator = random.Random(0)
    for turn in range(150):
        text = outline if turn % 3 == 0 else mutated(outline, generator)
        np.savez(archive := io.BytesIO(), outline=np.frombuffer(text, np.uint8), array0=generator.choice(arrays))
        plain = mutated(archive.getvalue(), generator) if turn % 10 == 1 else archive.getvalue()
        data = b"AVAPROFILE" + bytes(16) + seal(key, transfer.SUFFIX, plain)
        (path := tmp_path / "a.avaprofile").write_bytes(mutated(data, generator) if turn % 10 == 2 else data)
        with pytest.raises(AvaError) as refusal:  # Half a second is too little even where the file is whole.
            transfer.import_profile(empty_workspace.access(), path, "a password")
        assert_one_sentence(refusal.value)
