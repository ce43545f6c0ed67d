"""Carrying over, from the question before, whatever a follow-up leaves unsaid."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from kpi.language import Phrases
from kpi.question import vocabulary
from kpi.question.reading import Reading
from kpi.question.scope import filters_on
from kpi.question.sentence import Sentence

if TYPE_CHECKING:
    from kpi.context import Area


def follow_up(sentence: Sentence, now: Reading, previous: Reading, areas: Mapping[str, "Area"]) -> Reading:
    """`now`, filled in from `previous`. A new value replaces the old one of its dimension, and so does an area."""
    if sentence.claimed("everything"):
        previous = replace(previous, filters=(), areas=(), excluded_areas=(), by=())
    named = [areas[name] for name in (*now.areas, *now.excluded_areas)]
    replaced = {each.dimension for each in now.filters} | set(now.by)
    filters = [
        each
        for each in previous.filters
        if (each.dimension not in replaced and not any(filters_on(area, each.dimension) for area in named))
        or (each.excluded and not any(new.dimension == each.dimension and not new.excluded for new in now.filters))
    ]

    def still(names: tuple[str, ...]) -> tuple[str, ...]:
        stays = (name for name in names if name in areas and not named)
        return tuple(name for name in stays if not any(filters_on(areas[name], each) for each in replaced))

    is_the_same_change = now.metric == previous.metric and now.period is None
    return replace(
        now,
        period=now.period or previous.period,
        baseline=now.baseline or (None if now.period else previous.baseline),
        filters=(*filters, *now.filters),
        areas=now.areas or still(previous.areas),
        excluded_areas=now.excluded_areas or still(previous.excluded_areas),
        by=_breakdown(sentence, now, previous),
        direction=now.direction or (previous.direction if is_the_same_change else None),
        notes=(Phrases("kpi.question", now.language)("notes.follow_up"), *now.notes),
    )


def _breakdown(sentence: Sentence, now: Reading, previous: Reading) -> tuple[str, ...]:
    if now.intent != previous.intent:
        return now.by
    if now.by and not vocabulary.pattern("<also>").search(sentence.text):
        # A new split replaces the old one of its own kind: time by time, and other dimensions by others.
        kinds = {name.startswith("metric_time") for name in now.by}
        return (*(name for name in previous.by if name.startswith("metric_time") not in kinds), *now.by)
    return tuple(dict.fromkeys((*previous.by, *now.by)))
