"""Carrying over, from the question before, whatever a follow-up leaves unsaid."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from kpi.question import vocabulary
from kpi.question.conditions import filters_on
from kpi.question.cues import MOVES
from kpi.question.sentence import Sentence
from kpi.reference import USUAL, Reference
from kpi.request import TIME, Filter, Request

if TYPE_CHECKING:
    from kpi.context import Area


def follow_up(
    sentence: Sentence, now: Request, previous: Request, areas: Mapping[str, "Area"], opened: Sequence[str]
) -> Request:
    """`now`, filled in from `previous`. A new value replaces the old one of its dimension, and so does an area."""
    sentence.notes.insert(0, sentence.say("notes.follow_up"))
    if previous.analysis == "comparison" and previous.by:
        is_another_side = any(each.dimension == previous.by[0] for each in now.filters)
        if is_another_side or now.analysis == "values" or now.reference != USUAL:
            previous, now = (
                _as_a_table(previous),
                now.changed(analysis="values" if now.analysis == "comparison" else now.analysis),
            )
        elif now.analysis == "diagnosis" and not sentence.claimed(*MOVES, "change"):
            now = now.changed(analysis="comparison")
    if sentence.claimed("everything"):
        previous = previous.changed(where=None, filters=(), areas=(), excluded_areas=(), by=())
    named = [areas[name] for name in (*now.areas, *now.excluded_areas)]
    replaced = {each.dimension for each in now.filters} | {*now.by, *opened}
    filters = [
        each
        for each in previous.filters
        if each.dimension not in opened
        if (each.dimension not in replaced and not any(filters_on(area, each.dimension) for area in named))
        or (each.excluded and not any(new.dimension == each.dimension and not new.excluded for new in now.filters))
    ]

    def still(names: tuple[str, ...]) -> tuple[str, ...]:
        stays = (name for name in names if name in areas and not named)
        return tuple(name for name in stays if not any(filters_on(areas[name], each) for each in replaced))

    is_ahead = now.analysis == "forecast" != previous.analysis
    is_the_same_change = now.metric == previous.metric and now.period is None
    is_added = (
        now.analysis == "values" and sentence.claimed("metric") and vocabulary.pattern("<also>").search(sentence.text)
    )
    return now.changed(
        metrics=dict.fromkeys((*previous.metrics, *now.metrics)) if is_added else now.metrics,
        period=now.period or (None if is_ahead else previous.period),
        reference=_reference(now, previous),
        where=previous.where,
        filters=(*filters, *now.filters),
        areas=now.areas or still(previous.areas),
        excluded_areas=now.excluded_areas or still(previous.excluded_areas),
        hours=now.hours or (None if now.period else previous.hours),
        by=_breakdown(sentence, now, previous),
        direction=now.direction or (previous.direction if is_the_same_change else None),
        **_own_fields(now, previous),
    )


def _own_fields(now: Request, previous: Request) -> dict[str, object]:
    """Those that only one analysis has. A ranking of segments does not carry over to a trend."""
    if now.analysis != previous.analysis:
        return {}
    names = ["share", "per", "weekdays", "between", "grain", "target", "event"]
    names += [] if any(name.startswith(TIME) for name in now.by) else ["order", "limit"]
    return {name: getattr(now, name) or getattr(previous, name) for name in names}


def _as_a_table(comparison: Request) -> Request:
    sides = Filter(dimension=comparison.by[0], values=comparison.between)
    filters = (*comparison.filters, *[sides] * bool(comparison.between))
    return comparison.changed(analysis="values", by=comparison.by[:1], between=(), filters=filters)


def _reference(now: Request, previous: Request) -> Reference:
    """A reference outlasts a change of period unless it names its own days, and of metric unless it names one."""
    old = previous.reference
    if now.reference != USUAL or (old.kind == "metric" and now.metric != previous.metric):
        return now.reference
    if now.analysis != previous.analysis and now.by[:1] and now.by[0].startswith("metric_time"):
        return USUAL
    if now.analysis != previous.analysis and now.analysis not in ("values", "diagnosis"):
        return USUAL
    if not now.period:
        return old
    return USUAL if old.kind in ("range", "baseline") else old.model_copy(update={"period": None})


def _breakdown(sentence: Sentence, now: Request, previous: Request) -> tuple[str, ...]:
    if now.analysis != previous.analysis:
        return now.by
    if now.by and not vocabulary.pattern("<also>").search(sentence.text):
        # A new split replaces the old one of its own kind: time by time, and other dimensions by others.
        kinds = {name.startswith("metric_time") for name in now.by}
        return (*(name for name in previous.by if name.startswith("metric_time") not in kinds), *now.by)
    return tuple(dict.fromkeys((*previous.by, *now.by)))
