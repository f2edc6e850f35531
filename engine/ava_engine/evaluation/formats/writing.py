"""Writes labels in any of the formats that AVA reads."""

from collections.abc import Sequence

from ava_engine.evaluation.formats.audacity import write_audacity
from ava_engine.evaluation.formats.delimited import write_csv
from ava_engine.evaluation.formats.elan import write_eaf
from ava_engine.evaluation.formats.rttm import write_rttm
from ava_engine.evaluation.formats.textgrid import write_textgrid
from ava_engine.evaluation.formats.webvtt import write_vtt
from ava_engine.evaluation.labels import Label

FORMATS = {
    "audacity": ".txt",
    "rttm": ".rttm",
    "textgrid": ".TextGrid",
    "textgrid-short": ".TextGrid",
    "csv": ".csv",
    "eaf": ".eaf",
    "vtt": ".vtt",
}


def write_labels(labels: Sequence[Label], kind: str, *, stem: str, length_samples: int) -> str:
    """`stem` is the recording's file name without its suffix."""
    match kind:
        case "audacity":
            return write_audacity(labels)
        case "rttm":
            return write_rttm(labels, stem)
        case "csv":
            return write_csv(labels)
        case "eaf":
            return write_eaf(labels, stem)
        case "vtt":
            return write_vtt(labels)
    return write_textgrid(labels, length_samples, short=kind == "textgrid-short")
