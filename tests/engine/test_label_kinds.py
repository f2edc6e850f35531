"""Label files as corpora, aligners, annotation tools and meeting tools write them."""

import pytest

from ava_engine.errors import BadInput
from ava_engine.evaluation.formats.finding import LabelFiles, NoLabels
from ava_engine.evaluation.formats.reading import read_labels
from ava_engine.evaluation.formats.rows import MOST_LABELS, MOST_SPEAKERS, Reading
from ava_engine.values import RATE_HZ
from label_files import read_turns, textgrid, turns

BOTH = [(0, 6, "Ann"), (6, 12, "Bob")]
WORDS = [(0, 2, "good"), (2, 6, "morning"), (6, 12, "hi")]


def rttm(*rows):
    return "".join(f"SPEAKER {uri} 1 {start} {length} <NA> <NA> {who} <NA> <NA>\n" for uri, start, length, who in rows)


def corpus(uri="talk"):
    return rttm((uri, 0, 6, "Ann"), ("other", 0, 30, "Cy"), (uri, 6, 6, "Bob"))


def eaf(tiers, media=""):
    """From {the tier's attributes: (first slot, last slot, text)}; the slots are 0, 6 and 12 s."""
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="ts{at}" TIME_VALUE="{6000 * at}"/>\n' for at in range(3))
    body = "".join(
        f'<TIER {attributes}><ANNOTATION><ALIGNABLE_ANNOTATION TIME_SLOT_REF1="ts{first}" TIME_SLOT_REF2="ts{last}">'
        f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>\n"
        for attributes, (first, last, text) in tiers.items()
    )
    return f"<ANNOTATION_DOCUMENT><HEADER>{media}</HEADER><TIME_ORDER>{slots}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"


READ_AS_BOTH = {
    "a corpus": ("talk.rttm", corpus()),
    "ids that are paths": ("talk.rttm", corpus("audio/Talk.wav")),
    "pyannote's id for audio in memory": ("talk.rttm", rttm(("waveform", 0, 6, "Ann"), ("waveform", 6, 6, "Bob"))),
    "NIST's other lines": ("talk.rttm", "SPKR-INFO talk 1 <NA> <NA> <NA> unknown Ann <NA>\n" + corpus()),
    "joined files": ("talk.rttm", "\ufeff" + rttm(("talk", 0, 6, "Ann")) + "\ufeff" + rttm(("talk", 6, 6, "Bob"))),
    "a near miss": ("talk.csv", "start,end,speaker_gender,speaker\n0,6,F,Ann\n6,12,M,Bob"),
    "a name beside an id": ("talk.csv", "speaker_id,speaker_name,startTime,endTime\n1,Ann,0,6\n2,Bob,6,12"),
    "a label beside a speaker": ("talk.csv", "label,tmin,tmax,spk\nhi,0,6,Ann\nho,6,12,Bob"),
    "milliseconds": ("talk.csv", "start_ms,Duration (ms),speaker\n0,6000,Ann\n6000,6000,Bob"),
    "a unit for each column": ("talk.csv", "start_s,duration_ms,speaker\n0,6000,Ann\n6,6000,Bob"),
    "frames beside seconds": ("talk.csv", "start_frame,end_frame,start,end,speaker\n0,60,0,6,Ann\n60,120,6,12,Bob"),
    "an offset that starts": ("talk.csv", "offset,duration,speaker\n0,6,Ann\n6,6,Bob"),
    "an offset that ends": ("talk.tsv", "onset\toffset\tspeaker\n0\t6\tAnn\n6\t12\tBob"),
    "a table of a corpus": ("talk.csv", "file,start,end,speaker\ntalk.wav,0,6,Ann\nb.wav,0,9,Cy\ntalk.wav,6,12,Bob"),
    "a table from ELAN": ("talk.txt", "Begin Time - ss.msec\tEnd Time - ss.msec\tParticipant\n0\t6\tAnn\n6\t12\tBob"),
    "a table saved as text": ("talk.txt", "Monday\n0;6;Ann\n6;12;Bob"),
    "a words tier": ("talk.TextGrid", textgrid({"Ann": [(0, 6, "hi")], "Bob": [(6, 12, "ho")], "words": WORDS})),
    "the aligner's tiers": (
        "talk.TextGrid",
        textgrid(
            {
                "Ann - words": [*WORDS[:2], (6, 12, "sil")],
                "Ann - phones": [(0, 1, "G"), (1, 6, "UH1")],
                "Bob - words": [(0, 6, "<eps>"), WORDS[2]],
                "Bob - phones": [(6, 12, "HH")],
            }
        ),
    ),
    "a speaker tier": ("talk.TextGrid", textgrid({"transcript": WORDS, "speaker": BOTH, "mood": [(0, 12, "calm")]})),
    "a lone tier of names": ("talk.TextGrid", textgrid({"Mary": BOTH})),
    "an exponent": ("talk.TextGrid", textgrid({"Ann": [("6.25e-06", 6, "hi")], "Bob": [(6, 12, "ho")]})),
    "ELAN's participants": (
        "talk.eaf",
        eaf(
            {
                'TIER_ID="tx@A" PARTICIPANT="Ann"': (0, 1, "hi"),
                'TIER_ID="gesture@A" PARTICIPANT="Ann"': (0, 2, "nod"),
                'TIER_ID="B" PARTICIPANT="Bob"': (1, 2, ""),
                'TIER_ID="Cy" PARENT_REF="B"': (1, 2, "ho"),
                'TIER_ID="Notes"': (0, 2, "loud"),
            }
        ),
    ),
    "ELAN's tier names": (
        "talk.eaf",
        eaf({'TIER_ID="Ann-Spch"': (0, 1, "a"), 'TIER_ID="Bob-Spch"': (1, 2, "b"), 'TIER_ID="Bob-RGU"': (0, 2, "c")}),
    ),
    "Teams": (
        "talk.vtt",
        "WEBVTT\n\nNOTE 1 --> 2\n\n3f/1-0\n00:00:00.000 --> 00:00:06.000 align:start\n<v Ann>Bob: hi\nthere</v>\n\n"
        "3f/2-0\n00:06.000 --> 00:12.000\n<v.loud Bob>ho\n",
    ),
    "Zoom": (
        "talk.vtt",
        "WEBVTT\n\n1\n00:00:00.000 --> 00:00:06.000\nAnn: hi\n\n2\n00:00:06.000 --> 00:00:12.000\nBob: at 10:30\n\n"
        "3\n00:00:11.000 --> 00:00:12.000\nhere is the plan: none\n",
    ),
    "Webex": (
        "talk.vtt",
        'WEBVTT\n\n1 "Ann" (7)\n00:00.000 --> 00:06.000\nhi\n\n2 "Bob" (9)\n00:06.000 --> 00:12.000\nho',
    ),
    "Meet": ("talk.vtt", "WEBVTT\n\n00:00.000 --> 00:06.000\n(Ann)\nhi\n\n00:06.000 --> 00:12.000\n(Bob)\nho"),
    "WhisperX": ("talk.vtt", "WEBVTT\n\n00:00.000 --> 00:06.000\n[Ann]: hi\n\n00:06.000 --> 00:12.000\n[Bob]: ho"),
}


@pytest.mark.parametrize("form", READ_AS_BOTH)
def test_each_form_gives_the_same_turns(tmp_path, form):
    assert read_turns(tmp_path, *READ_AS_BOTH[form]) == BOTH


@pytest.mark.parametrize("name", ["Иван", "李明", "Zoë", "Ελένη", "محمد", "Ã©"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_unicode_is_never_taken_for_anything_else(tmp_path, name, encoding):
    text = f"0.500000\t6.000000\t{name}\n6.500000\t11.000000\tBob\n"
    assert read_turns(tmp_path, "a.txt", text.encode(encoding))[0] == (0.5, 6, name)


@pytest.mark.parametrize(
    "texts", [("good morning to you", "shall we begin"), ("Hello.", "Yes?"), ("HE BEGAN A CONFUSED TALE", "OH")]
)
@pytest.mark.parametrize("tier", ["Dee", "speaker"])
def test_a_lone_tier_of_sentences_is_named_for_its_speaker(tmp_path, tier, texts):
    grid = textgrid({tier: [(0, 6, texts[0]), (6, 12, texts[1])]})
    assert read_turns(tmp_path, "a.TextGrid", grid) == [(0, 6, tier), (6, 12, tier)]


def test_older_teams_times_have_no_leading_zeros(tmp_path):
    assert read_turns(tmp_path, "a.vtt", "WEBVTT\n\n0:0:2.90 --> 0:0:4.480\n<v Lee &amp; Co>hi") == [
        (2.09, 4.48, "Lee & Co")
    ]


def test_elan_times_start_at_the_media_s_origin(tmp_path):
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///x/film.mp4"/><MEDIA_DESCRIPTOR MEDIA_URL="a.wav" TIME_ORIGIN="1500"/>'
    assert read_turns(tmp_path, "a.eaf", eaf({'TIER_ID="Ann"': (0, 1, "how are you")}, media)) == [(1.5, 7.5, "Ann")]


AMBIGUOUS = [
    ("a.rttm", corpus(), "--recording", {"recording": "talk"}),
    ("a.csv", "start,duration_ms,speaker\n0,6000,Ann\n6,6000,Bob", "duration_ms.*--time-unit", {"unit_s": 1}),
    ("a.csv", "start_frame,end_frame,speaker\n0,6,Ann\n6,12,Bob", "start_frame.*--time-unit", {"unit_s": 1}),
    ("a.csv", "start,end,speaker\n0,6000,Ann\n6000,12000,Bob", "outside.*--time-unit ms", {"unit_s": 0.001}),
    ("a.csv", "start,end,speaker_role\n0,6,Ann\n6,12,Bob", "speaker_role.*--column", {"columns": {"speaker": "3"}}),
    (
        "a.csv",
        "start,end,speaker,speaker\n0,6,x,Ann\n6,12,y,Bob",
        "could be the speaker",
        {"columns": {"speaker": "4"}},
    ),
    (
        "a.csv",
        "Wer;Anfang;Ende\nAnn;0;6\nBob;6;12",
        "“Anfang”.*--column",
        {"columns": {"start": "anfang", "end": "Ende", "speaker": "Wer"}},
    ),
    ("a.csv", "1,0,6,Ann\n2,6,12,Bob", "no header.*--column", {"columns": {"start": "2", "end": "3", "speaker": "4"}}),
    ("a.TextGrid", textgrid({"t": [(0, 6, "ann"), (6, 12, "bob")]}), "--names-in", {"names_in": "text"}),
    (
        "a.eaf",
        eaf({'TIER_ID="A" PARTICIPANT="Ann"': (0, 1, "a"), 'TIER_ID="Bob"': (1, 2, "b"), 'TIER_ID="X"': (0, 2, "c")}),
        "“Bob” has no participant.*--tier",
        {"tiers": ("A", "Bob")},
    ),
    (
        "a.TextGrid",
        textgrid({"Ann": [(0, 6, "hi")], "Bob": [(6, 12, "ho")], "mots": WORDS}),
        "“mots” may not be a speaker.*--tier",
        {"tiers": ("Ann", "bob")},
    ),
    ("a.txt", "0\t6\tAnn\n6\t12\tBob\n1\t1\tЃ".encode("cp1251"), "--encoding", {"encoding": "cp1251"}),
]


@pytest.mark.parametrize(("name", "text", "complaint", "choices"), AMBIGUOUS, ids=[case[2] for case in AMBIGUOUS])
def test_an_ambiguous_file_names_the_option_that_settles_it(tmp_path, name, text, complaint, choices):
    with pytest.raises(BadInput, match=complaint):
        read_turns(tmp_path, name, text)
    settled = read_turns(tmp_path, name, text, **choices)
    assert [(start, end, who.title()) for start, end, who in settled] == BOTH


def test_words_and_phones_alone_need_a_speaker(tmp_path):
    grid = textgrid({"words": [(1, 2, "good"), (2, 3, "day"), (5, 6, "sir")], "phones": [(1, 2, "G")]})
    with pytest.raises(BadInput, match="says who speaks; settle it with --speaker NAME"):
        read_turns(tmp_path, "a.TextGrid", grid)
    assert read_turns(tmp_path, "a.TextGrid", grid, speaker="Ann") == [(1, 3, "Ann"), (5, 6, "Ann")]


REFUSED = {
    "line 6: “1e999” is not a number": ("a.TextGrid", '"ooTextFile"\n"TextGrid"\n0\n1\n<exists>\n1e999\n'),
    "ends too early": ("a.TextGrid", textgrid({"Ann": WORDS})[:-8]),
    "follows the last tier": ("a.TextGrid", textgrid({"Ann": WORDS}) + '12\n13\n"more"\n'),
    "line 1: “9999": ("a.txt", "9" * 5000 + ":0\t1\tA"),
    "line 1: “1111": ("a.txt", "1" * 20000 + "x\t1\tA"),
    "line 2: the label, 6 to 13 s, lies outside": ("a.rttm", rttm(("a", 0, 6, "Ann"), ("a", 6, 7, "Bob"))),
    "no spaces in its names": ("a.rttm", "SPEAKER a 1 0 6 <NA> <NA> Ann Lee <NA>"),
    "line 2: an RTTM line starts with": ("a.rttm", rttm(("a", 0, 6, "Ann")) + "SPEAKR a 1 6 6 <NA> <NA> B <NA> <NA>"),
    "line 6: this text has no line with its times": ("a.vtt", "WEBVTT\n\n0:01 --> 0:02\n<v A>a\n\n<v B>b"),
    "do not say who speaks": ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nhello"),
    "defines no XML entities": ("a.eaf", '<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT/>'),
    "damaged or cut off": ("a.eaf", eaf({'TIER_ID="Ann"': (0, 1, "a")})[:-30]),
    "at most 5,000 speakers": ("a.txt", "".join(f"0\t1\t{name}\n" for name in range(MOST_SPEAKERS + 1))),
    "at most 250,000 labels": ("a.txt", "0\t1\tA\n" * (MOST_LABELS + 1)),
    "at most 2,500,000 lines": ("a.csv", "\n" * 2_500_001),
}


@pytest.mark.parametrize("complaint", REFUSED)
def test_a_faulty_or_oversized_file_is_refused(tmp_path, complaint):
    with pytest.raises(BadInput, match=complaint):
        read_turns(tmp_path, *REFUSED[complaint])


def read_for(audio):
    return read_labels(Reading(audio, LabelFiles().labels_of(audio))).fitted(12 * RATE_HZ)


def test_an_overhang_of_under_a_second_is_trimmed_with_a_note(tmp_path):
    (tmp_path / "a.rttm").write_text(rttm(("a", -0.01, 6.01, "Ann"), ("a", 6, 6.7, "Bob"), ("a", 12.1, 0.2, "Cy")))
    labels, notes = read_for(tmp_path / "a.wav")
    assert turns(labels) == BOTH and "by up to 0.70 s, and were trimmed" in notes[0]


@pytest.mark.parametrize(
    ("audio", "labels"),
    [
        ("test/talk.wav", "test/all.rttm"),
        ("test/talk.wav", "test.rttm"),
        ("test/talk.Mix-Headset.wav", "test/talk.rttm"),
        ("test/talk.m4a", "test/talk.final.rttm"),
        ("test/talk.wav", "test/TALK.wav.RTTM"),
    ],
)
def test_labels_are_found_where_corpora_keep_them(tmp_path, audio, labels):
    (tmp_path / "test").mkdir()
    (tmp_path / labels).write_text(corpus())
    (tmp_path / "train.rttm").write_text(rttm(("talking", 0, 1, "Dee")))
    assert turns(read_for(tmp_path / audio)[0]) == BOTH
    with pytest.raises(NoLabels):
        read_for(tmp_path / "test" / "tal.wav")


@pytest.mark.parametrize(("labelled", "other"), [("talk", "talk.part2"), ("talk.part2", "talk")])
def test_one_recording_s_labels_are_not_taken_for_another_s(tmp_path, labelled, other):
    (tmp_path / f"{labelled}.txt").write_text("0\t6\tAnn\n")
    (tmp_path / f"{labelled}.wav").touch()
    with pytest.raises(NoLabels):
        read_for(tmp_path / f"{other}.wav")


def test_a_uem_keeps_only_its_regions(tmp_path):
    (tmp_path / "all.rttm").write_text(corpus() + rttm(("talk", 20, 5, "Bob")))
    (tmp_path / "all.uem").write_text(";; scored\nother 1 0 30\ntalk 1 1 3\ntalk NA 5.0 8.0\n")
    labels, notes = read_for(tmp_path / "talk.wav")
    assert turns(labels) == [(1, 3, "Ann"), (5, 6, "Ann"), (6, 8, "Bob")] and "all.uem" in notes[0]
