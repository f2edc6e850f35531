"""A tier of a TextGrid or an ELAN file, and how labels are laid out on tiers."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ava_engine.evaluation.formats.rows import MOST_SPEAKERS, Row
from ava_engine.evaluation.formats.tier_names import is_silence
from ava_engine.evaluation.labels import Label, Spans, by_speaker, in_order

MOST_TIERS = 2 * MOST_SPEAKERS


@dataclass(frozen=True, eq=False)
class Tier:
    name: str
    line: int
    rows: list[Row]
    participant: str = ""
    """Only ELAN has this."""


def lanes(labels: Sequence[Label]) -> Iterator[tuple[str, list[Label]]]:
    """For writing: a tier for each speaker, and more for one whose own labels overlap, which no tier allows."""
    for speaker, own in sorted(by_speaker(labels).items()):
        filled: list[list[Label]] = []
        free_from: list[tuple[int, int]] = []
        for label in in_order(own):
            if free_from and free_from[0][0] <= label.start_sample:
                lane = heapq.heappop(free_from)[1]
            else:
                lane = len(filled)
                filled.append([])
            filled[lane].append(label)
            heapq.heappush(free_from, (label.end_sample, lane))
        for lane, held in enumerate(filled, 1):
            yield (speaker if lane == 1 else f"{speaker} ({lane})"), held


def own_name(tier: Tier) -> str:
    """The name that both the tier and each of its intervals carry, as in AVA's exports."""
    text = tier.rows[0].text
    is_named_so = text in (tier.name, re.sub(r" \(\d+\)$", "", tier.name))
    return text if is_named_so and all(row.text == text for row in tier.rows) else ""


def covered_ms(rows: Iterable[Row]) -> int:
    """Time in which rows overlap counts once."""
    edges_s = np.array([(row.start_s, row.end_s) for row in rows if not is_silence(row.text)]).reshape(-1, 2)
    edges = (1000 * edges_s.clip(-1e9, 1e9)).astype(np.int64)
    spans = Spans.covering(edges[:, 0], edges[:, 1])
    return int((spans.ends - spans.starts).sum())
