"""A Kaldi data directory."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ava_engine.evaluation.labels import Label


def _speaker_ids(names: set[str]) -> dict[str, str]:
    """With only letters that sort after the dash, sorting by utterance also sorts by speaker, as Kaldi requires."""
    ids: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(names):
        plain = re.sub(r"\W", "_", name)
        while plain in taken:
            plain = f"{plain}_{len(ids)}"
        ids[name] = plain
        taken.add(plain)
    return ids


def kaldi_files(recordings: Mapping[str, Sequence[Label]], audio_folder: str) -> dict[str, str]:
    """File contents by name. The recordings' names hold no spaces, and their audio is NAME.wav in `audio_folder`."""
    ids = _speaker_ids({label.speaker for labels in recordings.values() for label in labels})
    tables: dict[str, list[str]] = {"wav.scp": [], "segments": [], "utt2spk": [], "text": []}
    utterances: dict[str, list[str]] = defaultdict(list)
    for recording, labels in recordings.items():
        if labels:
            tables["wav.scp"].append(f"{recording} {audio_folder}/{recording}.wav")
        for place, label in enumerate(labels):
            speaker = ids[label.speaker]
            utterance = f"{speaker}-{recording}-{place:05}"
            utterances[speaker].append(utterance)
            tables["segments"].append(f"{utterance} {recording} {label.start_s:.3f} {label.end_s:.3f}")
            tables["utt2spk"].append(f"{utterance} {speaker}")
            tables["text"].append(f"{utterance} <unk>")
    tables["spk2utt"] = [" ".join([speaker, *sorted(own)]) for speaker, own in utterances.items()]
    return {name: "".join(f"{line}\n" for line in sorted(lines)) for name, lines in tables.items()}
