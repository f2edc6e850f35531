import codecs

import numpy as np
import pytest
from praatio import textgrid
from pyannote.database.util import load_rttm

from ava_engine.errors import BadInput
from ava_engine.evaluation.formats.kaldi import kaldi_files
from ava_engine.evaluation.formats.writing import FORMATS, write_labels
from ava_engine.evaluation.labels import CHANGE, UNLABELLED, Label, window_truth
from label_files import read_labels

LENGTH = 160_000
NAMES = ["Zoë B", '=1+"2"', "<b>;x,y"]
LABELS = [
    Label(8_000, 40_016, NAMES[0]),
    Label(32_000, 64_000, NAMES[1]),
    Label(64_000, 96_000, NAMES[0]),
    Label(100_000, LENGTH, NAMES[2]),
]
SIMPLE = [Label(8_000, 32_000, "Zoë"), Label(32_000, 72_000, "Guest")]


def written(folder, kind, labels=LABELS):
    path = folder / f"take{FORMATS[kind]}"
    path.write_text(write_labels(labels, kind, stem="take", length_samples=LENGTH), encoding="utf-8", newline="")
    return path


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_format_survives_a_round_trip_however_it_is_saved(tmp_path, kind, encoding):
    path = written(tmp_path, kind)
    path.write_text(
        "\n" * (kind in ("csv", "rttm")) + path.read_text(encoding="utf-8-sig") + "\n\n",
        encoding=encoding,
        newline="\r\n",
    )
    assert read_labels(path, LENGTH, NAMES) == LABELS


@pytest.mark.parametrize("kind", ["textgrid", "textgrid-short"])
def test_praatio_reads_our_textgrids_and_we_read_its(tmp_path, kind):
    grid = textgrid.openTextgrid(str(written(tmp_path, kind, SIMPLE)), includeEmptyIntervals=False)
    assert {tier.name: [tuple(entry) for entry in tier.entries] for tier in grid.tiers} == {
        "Guest": [(2, 4.5, "Guest")],
        "Zoë": [(0.5, 2, "Zoë")],
    }
    theirs = textgrid.Textgrid()
    theirs.addTier(textgrid.IntervalTier("words", [(0, 1, "hello")], 0, 10))
    theirs.addTier(textgrid.PointTier("bell", [(1, "ding")], 0, 10))
    theirs.addTier(textgrid.IntervalTier("Speaker", [(0.5, 2, "ZOË"), (2, 4.5, "Guest")], 0, 10))
    theirs.save(
        str(path := tmp_path / "theirs.TextGrid"), "short_textgrid" if "short" in kind else "long_textgrid", True
    )
    path.write_bytes(codecs.BOM_UTF16_BE + path.read_text(encoding="utf-8").encode("utf-16-be"))
    assert read_labels(path, LENGTH, ["Zoë"]) == SIMPLE


def test_pyannote_reads_our_rttm(tmp_path):
    turns = load_rttm(written(tmp_path, "rttm", SIMPLE))["take"].itertracks(yield_label=True)
    assert [(turn.start, turn.end, name) for turn, _, name in turns] == [(0.5, 2, "Zoë"), (2, 4.5, "Guest")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Start;End;Speaker\n0,5;2;zoë\n;;\n2;4,5;Guest"),
        ("a.csv", 'Session one\n\nName,Start (s),Duration,Notes\nZoë ,"0,5",1.5,ok\nGuest,2,2.5,\n'),
        ("a.csv", "sep=;\nstart;end;speaker\n0:00.5;0:02;Zoë\n00:00:02;00:00:04,5;Guest\n"),
        ("a.txt", '"0.5"\t"2"\t"Zoë"\n"2"\t"4.5"\t"Guest"\n'),
        ("a.csv", "0.5\t2\tZoë\n2\t4.5\tGuest\n"),
        ("a.txt", "0,500000\t2,000000\tZOË\n\\\t100\t4000\n3\t3\ta point\n2\t4.5\tGuest\r"),
        (
            "a.rttm",
            ";; note\nSPEAKER a 1 0.5 1.5 <NA> <NA> Zoë <NA> <NA>\nSPEAKER a 1 2 2.5 <NA> <NA> Guest "
            "<NA>\nSPEAKER b 1 0 99 <NA> <NA> X <NA> <NA>",
        ),
    ],
)
def test_labels_as_people_save_them(tmp_path, name, text):
    (path := tmp_path / name).write_bytes(text.encode())
    assert read_labels(path, LENGTH, ["Zoë"]) == SIMPLE


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.txt", "0\t1\tA\n\n5\t4\tB", "line 3: the label ends at 4 s, before it starts"),
        ("a.csv", "start,end,speaker\n0,1,A\n9,11,B", "line 3: the label, 9 to 11 s, lies outside"),
        ("a.csv", "start,end,speaker\n0,5,1,5,A", "line 2: expected 3 columns"),
        ("a.csv", "start,end,speaker\n#REF!,1,A", "line 2: “#REF!” is not a time"),
        ("a.txt", "0.5\t1,300\tA", "line 1: the comma in “1,300” could mark thousands or decimals"),
        ("a.txt", "0\tnan\tA", "line 1: “nan” is not a time"),
        ("a.txt", "0\t1\t", "line 1: the label needs a speaker's name"),
        (
            "a.TextGrid",
            '"ooTextFile"\n"TextGrid"\n0\n9\n<exists>\n1\n"IntervalTier"\n"A"\n0\n9\n1\n5\n4\n"A"',
            "line 12: the label ends",
        ),
        ("a.TextGrid", '"ooTextFile"\n"TextGrid"\n0\n9\n<exists>\n1\n', "line 7: the TextGrid ends too early"),
    ],
)
def test_a_bad_label_is_reported_with_file_and_line(tmp_path, name, text, complaint):
    (path := tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(BadInput) as refusal:
        read_labels(path, LENGTH)
    assert f"{name}, {complaint}" in str(refusal.value)


def test_a_name_cannot_become_a_formula(tmp_path):
    assert '"\'=1+""2"""' in written(tmp_path, "csv").read_text(encoding="utf-8")


def test_the_kaldi_directory_is_sorted_as_kaldi_requires():
    labels = [Label(0, 16000, name) for name in ("a b", "a", "a-b", "B")]
    files = {
        name: [line.split() for line in text.splitlines()]
        for name, text in kaldi_files({"one": labels}, "test").items()
    }
    utterances, speakers = zip(*files["utt2spk"], strict=True)
    assert list(utterances) == sorted(utterances) and list(speakers) == sorted(set(speakers))
    assert [[speaker, utterance] for utterance, speaker in files["utt2spk"]] == files["spk2utt"]
    assert files["segments"][0] == ["B-one-00003", "one", "0.000", "1.000"] and files["wav.scp"] == [
        ["one", "test/one.wav"]
    ]


def test_windows_that_span_a_change_are_set_apart():
    ends = (16_000 * np.array([0.9, 1.9, 2.5, 3.1, 4.9, 5.2])).astype(int)
    assert window_truth(SIMPLE, ["Zoë", "Guest"], ends).tolist() == [UNLABELLED, 0, CHANGE, 1, 1, UNLABELLED]
