"""The rows that a question is about: which names it leaves out, and the filter in SQL."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from kpi.question import vocabulary
from kpi.question.reading import Filter
from kpi.question.sentence import Sentence, Span, cover

if TYPE_CHECKING:
    from kpi.context import Area


def lists(sentence: Sentence, spans: Iterable[Span]) -> list[list[Span]]:
    """Spans grouped as the question lists them: "iOS, Android and desktop" is one group."""
    groups: list[list[Span]] = []
    for span in sorted(spans):
        if groups and vocabulary.joins("list", sentence.between(groups[-1][-1], span)):
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def left_out(sentence: Sentence, spans: Iterable[Span]) -> set[Span]:
    """Those of `spans` that the question excludes, as in "except iOS and Android" or 「iOS以外」."""
    return {span for group in lists(sentence, spans) if sentence.is_marked(cover(group), "exclusion") for span in group}


def in_doubt(sentence: Sentence, *, excludes: bool) -> Span | None:
    """A value or area that may be no filter: one near a stray "excluding", or one that is said to be fine."""
    text = sentence.without("metric", "value", "area")
    is_stray = not excludes and vocabulary.pattern("<leaving_out>").search(text)
    moves = sentence.claimed("up", "down", "better", "worse")
    for span in sentence.claimed("value", "area"):
        is_fine = vocabulary.follows("after_steady", text[span.end :]) and any(move > span for move in moves)
        if is_stray or is_fine:
            return span
    return None


def compared(sentence: Sentence) -> list[Span]:
    """Values or areas that are set against each other, as in "iOS vs Android", and not taken together."""
    rest = sentence.without("time")
    for first, second in pairwise(sentence.claimed("value", "area")):
        gap = rest[first.end : second.start]
        if vocabulary.precedes("before_baseline", gap) or vocabulary.follows("after_baseline", gap):
            return [first, second]
        if vocabulary.follows("after_baseline", rest[second.end :]):
            return [first, second]
        is_listed = vocabulary.joins("list", gap) and len(sentence.claimed("time")) < 2
        if is_listed and vocabulary.pattern("<comparison>").search(rest):
            return [first, second]
    return []


def apart(sentence: Sentence, spans: Iterable[Span]) -> list[Span]:
    """Two of `spans` that don't make one list, as in "iOS is fine, but Android is down"."""
    others = sentence.claimed("value", "area", "up", "down")
    for first, second in pairwise(sorted(spans)):
        gap = sentence.between(first, second)
        is_split = any(first.end <= each.start < second.start for each in others)
        if vocabulary.pattern("<clause>|<why>|[.?!。]").search(gap) or is_split:
            return [first, second]
    return []


def shared_dimensions(areas: Sequence["Area"]) -> list[str]:
    """The dimensions that every one of the areas filters on."""
    names = re.findall(r"\w+__\w+", areas[0].filter or "") if areas else []
    return [name for name in dict.fromkeys(names) if all(filters_on(area, name) for area in areas)]


def area_filter(kept: Sequence["Area"], excluded: Sequence["Area"]) -> list[str]:
    """The conditions that select some areas and leave out others."""
    conditions = [f"({_closed(area.filter)}) IS NOT TRUE" for area in excluded if area.filter]
    filters = [_closed(area.filter) for area in kept if area.filter]
    if filters and len(filters) == len(kept):
        conditions.insert(0, filters[0] if len(filters) == 1 else " OR ".join(f"({each})" for each in filters))
    return conditions


def filters_on(area: "Area", dimension: str) -> bool:
    return bool(re.search(rf"\b{re.escape(dimension)}\b", area.filter or ""))


def value_filter(chosen: Filter, dialect: str) -> str:
    """One condition. Leaving a value out keeps the rows that have none."""
    from sqlglot import exp

    column = exp.column(chosen.dimension)
    if chosen.values == (None,):
        return column.is_(exp.null()).sql(dialect)
    values = [exp.convert(value) for value in chosen.values]
    matches = column.eq(values[0]) if len(values) == 1 else column.isin(*values)
    if not chosen.excluded:
        return matches.sql(dialect)
    differs = column.neq(values[0]) if len(values) == 1 else matches.not_()
    return differs.or_(column.is_(exp.null())).sql(dialect)


def all_of(conditions: Sequence[str]) -> str | None:
    if len(conditions) == 1:
        return conditions[0]
    return " AND ".join(f"({condition})" for condition in conditions) or None


def _closed(condition: str) -> str:
    """A condition whose closing comment can't swallow what is written after it."""
    return f"{condition}\n" if "--" in condition or "#" in condition else condition
