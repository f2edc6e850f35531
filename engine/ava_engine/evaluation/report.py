"""An evaluation as JSON and as one self-contained HTML page."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from html import escape
from statistics import NormalDist
from string import Template

import numpy as np

from ava_engine.assets import asset
from ava_engine.evaluation import metrics
from ava_engine.evaluation.charts import Axis, chart
from ava_engine.evaluation.tally import Errors, Summary

_DET_PERCENTS = (0.1, 0.5, 1, 2, 5, 10, 20, 40)
_BINS_A_BAR = 10
_probit = np.vectorize(NormalDist().inv_cdf)


def as_json(summary: Summary, manifest: Mapping[str, object], file_notes: Iterable[str] = ()) -> str:
    fields = asdict(summary)
    del fields["targets"], fields["impostors"], fields["overall"]["name"]
    return json.dumps({**fields.pop("overall"), **fields, "notes": list(file_notes), "manifest": manifest}, indent=1)


def figure(value: float | None, unit: str = "", digits: int = 1) -> str:
    return "–" if value is None else f"{value:,.{digits}f}{unit}"


def headlines(summary: Summary) -> list[tuple[str, str, str]]:
    """(title, figure, note)"""
    all_, interval = summary.overall, summary.weer_interval
    spread = f"95% interval {interval[0]:.1f} to {interval[1]:.1f}" if interval else "too few speakers for an interval"
    covered = f"median of {all_.takeovers}; {figure(all_.covered_within_5s, '%', 0)} within 5 s"
    locked = f"median of {all_.takeovers}; {figure(all_.locked_within_5s, '%', 0)} within 5 s"
    if not all_.takeovers:
        covered = locked = "no takeovers"
    hours = f"{all_.owner_hours:.2f} h"
    return [
        ("Window equal error rate", figure(all_.weer, "%", 2), spread),
        ("Owner missed", figure(all_.missed, "%"), f"at the starting threshold, LLR\u00a0{summary.threshold:.1f}"),
        ("Impostor accepted", figure(all_.falsely_accepted, "%"), "at the same threshold"),
        ("False covers per hour", figure(all_.false_covers_per_hour), f"{all_.false_covers} in {hours}"),
        ("False locks per hour", figure(all_.false_locks_per_hour), f"{all_.false_locks} in {hours}"),
        ("Time to cover", figure(all_.median_seconds_to_cover, " s"), covered),
        ("Time to lock", figure(all_.median_seconds_to_lock, " s"), locked),
        ("Cllr", figure(summary.cllr, digits=3), f"minDCF {summary.min_dcf:.3f} at a prior of {metrics.TARGET_PRIOR}"),
    ]


def _det(summary: Summary) -> str:
    ticks = {float(_probit(percent / 100)): f"{percent:g}" for percent in _DET_PERCENTS}
    missed, accepted = (
        _probit(np.clip(rate, 1e-6, 1 - 1e-6)) for rate in metrics.error_rates(summary.targets, summary.impostors)
    )
    lines = {"AVA": (accepted, missed), "Equal errors": (np.array(list(ticks)),) * 2}
    return chart(
        "Detection error trade-off",
        Axis("Impostor windows accepted, %", ticks),
        Axis("Owner windows missed, %", ticks),
        lines,
    )


def _histograms(summary: Summary) -> str:
    middles = metrics.CENTRES.reshape(-1, _BINS_A_BAR).mean(axis=1)
    owner, others = (
        100 * counts.reshape(-1, _BINS_A_BAR).sum(axis=1) / counts.sum()
        for counts in (summary.targets, summary.impostors)
    )
    reach = 5 * math.ceil(np.abs(middles[(owner + others) > 0.05]).max() / 5)
    top = 4 * math.ceil(max(owner.max(), others.max()) / 4)
    lines = {
        "Owner": (middles, owner),
        "Impostors": (middles, others),
        "Threshold": (np.full(2, summary.threshold), np.array([0.0, top])),
    }
    return chart(
        "Scores",
        Axis.over("LLR", range(-reach, reach + 1, 5)),
        Axis.over("Windows, %", range(0, top + 1, top // 4)),
        lines,
    )


def charts(summary: Summary) -> dict[str, str]:
    """SVG by title."""
    return {"Detection error trade-off": _det(summary), "Scores": _histograms(summary)}


def _row(cells: Iterable[str], tag: str = "td") -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


SPEAKER_COLUMNS = (
    "Speaker",
    "Windows",
    "WEER",
    "Missed",
    "Accepted",
    "False covers",
    "False locks",
    "Takeovers",
    "Time to cover",
    "Time to lock",
)


def speaker_cells(one: Errors) -> tuple[str, ...]:
    rates = (figure(rate, "%") for rate in (one.weer, one.missed, one.falsely_accepted))
    return (
        one.name,
        f"{one.target_windows:,}",
        *rates,
        str(one.false_covers),
        str(one.false_locks),
        str(one.takeovers),
        figure(one.median_seconds_to_cover, " s"),
        figure(one.median_seconds_to_lock, " s"),
    )


def as_html(summary: Summary, manifest: Mapping[str, object], file_notes: Iterable[str] = ()) -> str:
    cards = (
        f"<div><span>{escape(title)}</span><b>{escape(value)}</b><span>{escape(note)}</span></div>"
        for title, value, note in headlines(summary)
    )
    notes = [
        f"{summary.overall.target_windows:,} owner and {summary.overall.impostor_windows:,} impostor trials. "
        f"{summary.coverage:.0%} of the labelled windows held speech and were scored.",
        f"{summary.change_windows:,} windows span a change of speaker, and are left out of the window error rates.",
        f"By majority vote over each of {summary.turns:,} turns, "
        f"the mean of the two error rates is {summary.turns_wrong_by_vote:.1f}%.",
        "The interval resamples speakers, since one person's windows are not independent.",
        *([f"Impostors only, with no enrollment: {', '.join(summary.not_enrolled)}."] if summary.not_enrolled else []),
        *file_notes,
    ]
    page = Template(asset("style", "report.html").read_text(encoding="utf-8"))
    return page.substitute(
        scope=f"{len(summary.speakers)} enrolled, {summary.test_hours:.2f} hours of test audio",
        cards="".join(cards),
        charts="".join(charts(summary).values()),
        speakers=_row(SPEAKER_COLUMNS, "th") + "".join(_row(speaker_cells(one)) for one in summary.speakers),
        notes="".join(f"<li>{escape(note)}</li>" for note in notes),
        manifest="".join(_row((key, str(value))) for key, value in manifest.items()),
    )
