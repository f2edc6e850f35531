"""Finds who spoke when in the tiers of a TextGrid or an ELAN file."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ava_engine.evaluation.formats.rows import BadLine, Reading, Row, listed, quoted
from ava_engine.evaluation.formats.tier import Tier, covered_ms, own_name
from ava_engine.evaluation.formats.tier_names import Kind, is_sentence, is_silence, is_written_as_name, split_name
from ava_engine.names import name_key

_SURE_HEADINGS = {"speaker", "speakers", "spk", "speaker id", "who", "diarization", "diarisation"}
_HEADINGS = {*_SURE_HEADINGS, "talker", "talkers", "participant", "participants", "label", "labels", "turn", "turns"}
"""Names of tiers that list speakers. The less sure ones also serve as one person's pseudonym."""
_SAMPLE = 500
_FEW_NAMES = 12
_WORD_S = 0.5
_TOUCHING_S = 0.002
_PARALLEL_SHARE = 0.7
_CHOOSE_TIERS = "--tier NAME, once for each speaker's tier"


def _whose(tier: Tier, reading: Reading) -> tuple[str, Kind]:
    if own_name(tier) or name_key(tier.name) in reading.known:
        return own_name(tier) or tier.name, Kind.PLAIN
    person, kind = split_name(tier.name)
    if tier.participant and (name_key(tier.participant) in reading.known or name_key(person) not in reading.known):
        return tier.participant, kind
    return person, kind


def _holds_names(tier: Tier, reading: Reading) -> bool | None:
    """Whether its intervals name the speakers; None if that cannot be told."""
    person, kind = _whose(tier, reading)
    if own_name(tier) or tier.participant or name_key(person) in reading.known or kind >= Kind.WORDS:
        return False
    rows = [row for row in tier.rows[:_SAMPLE] if row.text.strip() and not is_silence(row.text)]
    texts = {name_key(row.text[:200]): row.text for row in rows}
    if not rows or 3 * sum(map(is_sentence, texts.values())) >= len(texts):
        return False
    if reading.known.intersection(texts) and len(texts) <= max(_FEW_NAMES, len(reading.known)):
        return True
    if len(texts) > _FEW_NAMES and statistics.median(row.end_s - row.start_s for row in rows) < _WORD_S:
        return False
    is_for_names = name_key(tier.name) in _HEADINGS or not person
    repeats = is_for_names and 1 < len(texts) <= min(_FEW_NAMES, len(rows) // 2)
    if name_key(tier.name) in _SURE_HEADINGS or repeats or all(map(is_written_as_name, texts.values())):
        return True
    return None


def _naming_tiers(tiers: Sequence[Tier], reading: Reading) -> list[Tier]:
    """Those whose intervals hold the names, if that is how this file does it."""
    headed = [tier for tier in tiers if name_key(tier.name) in _HEADINGS and _holds_names(tier, reading)]
    sure = [tier for tier in headed if name_key(tier.name) in _SURE_HEADINGS]
    people = [tier for tier in tiers if _whose(tier, reading)[0] and _whose(tier, reading)[1] is not Kind.NOT_SPEECH]
    if sure or (headed and all(tier in headed for tier in people)):
        return sure or headed
    lone = tiers if len(tiers) == 1 else people
    if len(lone) != 1:
        return []
    verdict = _holds_names(lone[0], reading)
    if len(tiers) > 1:  # Among others, a tier is a person's unless it names people whom AVA knows.
        names_known = any(name_key(row.text) in reading.known for row in lone[0].rows[:_SAMPLE])
        verdict = bool(verdict) and names_known
    if verdict is None:
        examples = listed(dict.fromkeys(row.text for row in lone[0].rows[:3]))
        problem = f"the tier {quoted(lone[0].name)} holds {examples}, which could be names or what was said"
        raise BadLine(lone[0].line, problem, "--names-in text or --names-in tier")
    return list(lone) if verdict else []


def _speech_tiers(tiers: Sequence[Tier], reading: Reading) -> list[tuple[str, Tier]]:
    """Each person's best tiers. The person is empty where no tier names anyone."""
    described = [(*_whose(tier, reading), tier) for tier in tiers]
    prefixes = {name_key(person) for person, kind, _ in described if person and Kind.PLAIN < kind < Kind.NOT_SPEECH}
    grouped: dict[str, list[tuple[Kind, str, Tier]]] = defaultdict(list)
    for person, kind, tier in described:
        prefix = name_key(re.split(r"[-_@(]", tier.name)[0])
        # Beside K-Spch, K-RGU is something else of K's.
        is_sibling = kind is Kind.PLAIN and prefix in prefixes and prefix != name_key(person)
        if kind is not Kind.NOT_SPEECH and (own_name(tier) or tier.participant or not is_sibling):
            grouped[name_key(person)].append((kind, person, tier))
    if len(grouped) > 1:
        grouped.pop("", None)
    chosen = []
    for own in grouped.values():
        # A tier that only its participant ties to a person could hold anything of theirs.
        sure = [one for one in own if one[0] is not Kind.PLAIN or not one[2].participant or own_name(one[2])] or own
        best = min(kind for kind, _, _ in sure)
        chosen += [(person, tier) for kind, person, tier in sure if kind is best]
    return chosen


def _parallel(chosen: Sequence[tuple[str, Tier]], reading: Reading) -> Iterator[Tier]:
    """Nobody speaks just when the others do, but a tier of words or translations does, whatever it is called."""
    if not 1 < len(chosen) <= _FEW_NAMES:
        return
    samples = [(name_key(person), tier, tier.rows[:_SAMPLE]) for person, tier in chosen]
    until_s = min((rows[-1].end_s for _, tier, rows in samples if len(rows) < len(tier.rows)), default=math.inf)
    for key, tier, rows in samples:
        if not (key in reading.known or own_name(tier) or tier.participant or _whose(tier, reading)[1]):
            own = [row for row in rows if row.end_s <= until_s]
            others = [row for who, _, theirs in samples if who != key for row in theirs if row.end_s <= until_s]
            either = covered_ms(own + others)
            if covered_ms(own) + covered_ms(others) - either > _PARALLEL_SHARE * either > 0:
                yield tier


def _check_clear(chosen: Sequence[tuple[str, Tier]], tiers: Sequence[Tier], reading: Reading) -> None:
    if not chosen or not chosen[0][0]:
        problem = f"none of the tiers {listed(tier.name for tier in tiers)} says who speaks"
        raise BadLine(tiers[0].line, problem, "--speaker NAME")
    unowned = [tier for person, tier in chosen if not tier.participant and name_key(person) not in reading.known]
    if unowned and not reading.choices.tiers and any(tier.participant for _, tier in chosen):
        problem = f"the tier {quoted(unowned[0].name)} has no participant, as others do, so it may not be a speaker's"
        raise BadLine(unowned[0].line, problem, _CHOOSE_TIERS)
    parallel = [] if reading.choices.tiers else list(_parallel(chosen, reading))
    if parallel:
        problem = (
            f"{listed(tier.name for tier in parallel)} may not be a speaker, as it is labelled whenever others are"
        )
        raise BadLine(parallel[0].line, problem, _CHOOSE_TIERS)


def _speech(tier: Tier, person: str, reading: Reading) -> Iterator[Row]:
    """Words and phones that touch are joined."""
    joins = _whose(tier, reading)[1] in (Kind.WORDS, Kind.PHONES)
    is_own = bool(own_name(tier))
    held: Row | None = None
    for row in tier.rows:
        if not is_own and is_silence(row.text):
            continue
        if held and joins and abs(row.start_s - held.end_s) < _TOUCHING_S and row.end_s > row.start_s:
            held = held._replace(end_s=row.end_s)
            continue
        if held:
            yield held
        held = Row(row.line, row.start_s, row.end_s, person)
    if held:
        yield held


def _selected(tiers: Sequence[Tier], reading: Reading) -> list[Tier]:
    wanted = {name_key(name): name for name in reading.choices.tiers}
    offered = {name_key(tier.name) for tier in tiers}
    for key, name in wanted.items():
        if key not in offered:
            raise BadLine(0, f"no tier with intervals is called {quoted(name)}; there are {listed(reading.tiers)}")
    return [tier for tier in tiers if not wanted or name_key(tier.name) in wanted]


def _plan(tiers: list[Tier], reading: Reading) -> list[tuple[str | None, Tier]]:
    """The tiers to read, each with its speaker; or with None, where its intervals name them."""
    choices = reading.choices
    if choices.names_in == "text" and choices.tiers:
        return [(None, tier) for tier in tiers]
    if choices.names_in == "text":
        naming = [tier for tier in tiers if len(tiers) == 1 or _holds_names(tier, reading) is not False]
        if not naming:
            raise BadLine(0, f"none of the tiers {listed(reading.tiers)} seems to hold names", "--tier NAME")
        return [(None, tier) for tier in naming]
    naming = [] if choices.names_in or choices.speaker else _naming_tiers(tiers, reading)
    if naming:
        return [(None, tier) for tier in naming]
    if choices.tiers:
        chosen = sorted(((_whose(tier, reading)[0], tier) for tier in tiers), key=lambda one: bool(one[0]))
    else:
        chosen = _speech_tiers(tiers, reading)
    if choices.names_in:
        return [(person or tier.name, tier) for person, tier in chosen]
    if choices.speaker and not chosen:
        raise BadLine(0, f"none of the tiers {listed(reading.tiers)} seems to mark speech", "--tier NAME")
    if not choices.speaker:
        _check_clear(chosen, tiers, reading)
    return list(chosen)


def speaker_rows(every_tier: Sequence[Tier], reading: Reading) -> Iterator[Row]:
    tiers = [tier for tier in every_tier if tier.rows]
    reading.tiers = list(dict.fromkeys(tier.name for tier in tiers))
    if not tiers:
        return
    plan = _plan(_selected(tiers, reading), reading)
    reading.used_tiers = list(dict.fromkeys(tier.name for _, tier in plan))
    unused = dict.fromkeys(reading.tiers).keys() - set(reading.used_tiers)
    if unused and not reading.choices.tiers:
        reading.notes.append(f"These tiers were passed over: {listed(sorted(unused))}.")
    for person, tier in plan:
        if person is None:
            yield from (row for row in tier.rows if row.text.strip() and not is_silence(row.text))
        else:
            yield from _speech(tier, person, reading)
