"""What a diagnosis leaves in memory, and which earlier findings are like a new one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from os.path import commonprefix

from kpi.context.entry import Entry
from kpi.context.glossary import Glossary
from kpi.period import Period
from kpi.segment import Segment
from kpi.text.words import Lexicon, words

_WHAT_WAS_FOUND = ("metric", "where", "verdict", "segments", "direction")
# A diagnosis quotes an event's text, or that text after a label such as "Ended: ".
_QUOTE_STARTS = re.compile(r"(?<=[“「])|(?<=: )|(?<=：)")
_CLAUSE_BREAK = re.compile(r"[;（。]|\.\s| — ")


def pairs_of(*segments: Segment) -> Iterator[str]:
    """`channel=organic` for each value. The entity is left out, since two metrics may reach a dimension differently."""
    return (f"{name.rpartition('__')[2]}={value}"[:200] for segment in segments for name, value in segment.items())


def segments_of(finding: Entry) -> frozenset[str]:
    """The pairs that were written with a finding. A person may have changed them to anything."""
    pairs = finding.details.get("segments")
    return frozenset(map(str, pairs)) if isinstance(pairs, list) else frozenset()


def repeats(finding: Entry, earlier: Entry) -> bool:
    """Whether two findings say the same of nearly the same days."""
    return (
        finding.area == earlier.area
        and all(finding.details.get(key) == earlier.details.get(key) for key in _WHAT_WAS_FOUND)
        and _is_about(earlier, _days_of(finding))
    )


def alike(
    findings: Sequence[Entry],
    glossary: Glossary,
    metric: str,
    period: Period,
    segments: Iterable[Segment],
    area: str | None,
) -> list[Entry]:
    """Those about the same metric or segments, likest first. This very question's own answer is left out."""
    moved = set(pairs_of(*segments))
    named = Lexicon[str]()
    for term, meaning in [(metric, "metric"), *((pair.partition("=")[2], pair) for pair in moved)]:
        for spelling in glossary.synonyms(term):
            named.add(words(spelling), meaning)

    def likeness(entry: Entry) -> float:
        if "metric" in entry.details:
            same_metric, shared = bool(entry.details["metric"] == metric), moved & segments_of(entry)
        else:
            said = named.find(words(entry.text))
            same_metric, shared = "metric" in said, said & moved
        if same_metric and _is_about(entry, period):
            return 0
        return same_metric + 2 * len(shared) / max(len(moved), 1) - (entry.area not in (area, None)) / 2

    scored = sorted(((likeness(entry), entry) for entry in findings), key=lambda pair: -pair[0])
    return [entry for score, entry in scored if score >= 1]


def without_quotes(text: str, events: Sequence[Entry]) -> str:
    """`text` up to the clause that quotes one of `events`, whole or cut short. Nothing, if that is its first clause."""
    for start in (found.start() for found in _QUOTE_STARTS.finditer(text)):
        for event in events:
            same = len(commonprefix([text[start:], event.text]))  # noqa: RUF071  These are not paths.
            if same and text.startswith(("”", "」") if same == len(event.text) else "…", start + same):
                breaks = [found.start() for found in _CLAUSE_BREAK.finditer(text, 0, start)]
                return text[: breaks[-1]] + ("。" if text.endswith("。") else ".") if breaks else ""
    return text


def _days_of(finding: Entry) -> Period | None:
    return Period(finding.date, finding.end or finding.date) if finding.date else None


def _is_about(finding: Entry, period: Period | None) -> bool:
    """Whether most of the days of each are in the other."""
    if not period or not (days := _days_of(finding)):
        return False
    shared = (min(days.end, period.end) - max(days.start, period.start)).days + 1
    return 2 * shared > max(days.days, period.days)
