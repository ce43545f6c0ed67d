"""Carrying over, from the question before, whatever a follow-up leaves unsaid."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from kpi.question.analysis import is_over_time, names_an_action
from kpi.question.conditions import filters_on, shared_dimensions
from kpi.question.cues import MOVES
from kpi.question.scope import compared
from kpi.question.sentence import Sentence
from kpi.reference import USUAL, Reference
from kpi.request import TIME, Filter, Request

if TYPE_CHECKING:
    from kpi.context import Area

# The fields that each kind of word clears.
_DROPPED = {
    "unsplit": ("by", "order", "limit", "share", "per"),
    "unfiltered": ("where", "filters", "areas", "excluded_areas"),
    "unranked": ("limit",),
    "unshared": ("share", "per"),
    "uncompared": ("reference",),
}


def follow_up(
    sentence: Sentence, now: Request, previous: Request, areas: Mapping[str, "Area"], opened: Sequence[str]
) -> Request:
    """`now`, filled in from `previous`. A new value replaces the old one of its dimension, and so does an area."""
    sentence.notes.insert(0, sentence.say("notes.follow_up"))
    if sides := previous.by[:1] if previous.analysis == "comparison" else ():
        now, previous = _after_a_comparison(sentence, now, previous)
    if now.analysis == "impact" != previous.analysis and names_an_action(sentence):
        # An action has its own days and segment.
        previous = Request(analysis=previous.analysis).changed(metrics=previous.metrics, areas=previous.areas)
    previous = _without_what_is_dropped(sentence, previous, opened)
    if len(compared(sentence)) == 1 or (now.analysis == "values" and sentence.says("also")):
        now = _beside_the_last(now, previous, areas, is_summed=bool(sentence.says("added_up")))
    if sentence.says("also") and not sentence.says("restoring", "widening"):
        now = _also_left_out(now, previous)
    if sentence.says("also", "restoring"):
        # "Put iOS back" undoes "excluding iOS", and keeps the others too.
        back = [each for each in now.filters if each.model_copy(update={"excluded": True}) in previous.filters]
        now = now.changed(filters=tuple(each for each in now.filters if each not in back))
        opened = (*opened, *(each.dimension for each in back))
        previous = previous.changed(filters=tuple(each for each in previous.filters if each.dimension not in opened))
    named = [areas[name] for name in (*now.areas, *now.excluded_areas)]
    replaced = {each.dimension for each in now.filters} | {*now.by, *opened}

    def stays(old: Filter) -> bool:
        if old.excluded:
            return not any(new.dimension == old.dimension and not new.excluded for new in now.filters)
        return old.dimension not in replaced and not any(filters_on(area, old.dimension) for area in named)

    def still(names: tuple[str, ...]) -> tuple[str, ...]:
        kept = (name for name in names if name in areas and not named)
        return tuple(name for name in kept if not any(filters_on(areas[name], each) for each in replaced))

    is_ahead = now.analysis == "forecast" != previous.analysis
    is_the_same_change = now.metric == previous.metric and now.period is None
    is_added = now.analysis == "values" and sentence.claimed("metric") and sentence.says("also")
    now = now.changed(metrics=dict.fromkeys((*previous.metrics, *now.metrics)) if is_added else now.metrics)
    return now.changed(
        period=now.period or (None if is_ahead else previous.period),
        reference=_reference(now, previous),
        where=previous.where,
        filters=(*filter(stays, previous.filters), *now.filters),
        areas=now.areas or still(previous.areas),
        excluded_areas=now.excluded_areas or still(previous.excluded_areas),
        hours=now.hours or (None if now.period else previous.hours),
        by=_breakdown(sentence, now, previous, sides),
        direction=now.direction or (previous.direction if is_the_same_change else None),
        **_own_fields(now, previous),
    )


def _after_a_comparison(sentence: Sentence, now: Request, previous: Request) -> tuple[Request, Request]:
    """Another side, figures or a reference make a table of it. A bare "why?" is about the same gap."""
    if compared(sentence)[1:]:
        return now, previous.changed(by=(), between=())
    is_another_side = any(each.dimension == previous.by[0] for each in now.filters)
    if is_another_side or now.analysis == "values" or now.reference != USUAL:
        return now.changed(analysis="values" if now.analysis == "comparison" else now.analysis), _as_a_table(previous)
    if now.analysis == "diagnosis" and not sentence.claimed(*MOVES, "change"):
        return now.changed(analysis="comparison"), previous
    return now, previous


def _without_what_is_dropped(sentence: Sentence, previous: Request, opened: Sequence[str]) -> Request:
    """ "Just the total" drops the split or, with none, the filters. "Overall" drops both."""
    kinds = {kind for kind in _DROPPED if sentence.claimed(kind)}
    if sentence.claimed("everything") or ("unsplit" in kinds and not (previous.by or previous.per)):
        kinds |= {"unsplit", "unfiltered"}
    blank = Request()
    previous = previous.changed(**{name: getattr(blank, name) for kind in kinds for name in _DROPPED[kind]})
    if sentence.claimed("inverted") and previous.filters:
        *others, last = previous.filters
        previous = previous.changed(filters=(*others, last.model_copy(update={"excluded": not last.excluded})))
    if sentence.claimed("reversed"):
        order = previous.order or (f"-{previous.metric}",)
        previous = previous.changed(order=tuple(each[1:] if each[0] == "-" else f"-{each}" for each in order))
    filters = tuple(each for each in previous.filters if each.dimension not in opened)
    is_unsplit = filters == previous.filters and not sentence.says("before_all")
    return previous.changed(
        filters=filters, by=tuple(name for name in previous.by if not (is_unsplit and name in opened))
    )


def _beside_the_last(now: Request, previous: Request, areas: Mapping[str, "Area"], *, is_summed: bool) -> Request:
    """After iOS, "Android too" and "vs Android" are about both, each on its own."""
    old = {each.dimension: each.values for each in previous.filters if not each.excluded}
    both = {each.dimension: each for each in now.filters if each.dimension in old and not each.excluded}
    joined = [Filter(dimension=name, values=(*dict.fromkeys((*old[name], *new.values)),)) for name, new in both.items()]
    now = now.changed(filters=(*(each for each in now.filters if each not in both.values()), *joined))
    split = [*both]
    if now.areas and previous.areas:
        now = now.changed(areas=dict.fromkeys((*previous.areas, *now.areas)))
        split += shared_dimensions([areas[name] for name in now.areas if name in areas])[:1]
    return now.changed(by=(*dict.fromkeys((*now.by, *split)),)) if now.analysis == "values" and not is_summed else now


def _also_left_out(now: Request, previous: Request) -> Request:
    """After "without Kanto" Kansai is already in, so "and Kansai too" can only leave it out."""
    out = {each.dimension: each.values for each in previous.filters if each.excluded}
    more = [each for each in now.filters if each.dimension in out and {*each.values}.isdisjoint(out[each.dimension])]
    return now.changed(
        filters=tuple(each.model_copy(update={"excluded": True}) if each in more else each for each in now.filters)
    )


def _own_fields(now: Request, previous: Request) -> dict[str, object]:
    """Those that only one analysis has. A ranking follows a new metric, and does not carry over to a trend."""
    if now.analysis != previous.analysis:
        return {}
    if previous.metric not in now.metrics:
        order = (re.sub(f"^(-?){previous.metric}$", rf"\g<1>{now.metric}", each) for each in previous.order)
        previous = previous.changed(order=tuple(order), target=None)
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
    is_a_trend = is_over_time(now.by)
    if now.analysis != previous.analysis and (is_a_trend or now.analysis not in ("values", "diagnosis")):
        return USUAL
    if not now.period:
        return old
    return USUAL if old.kind in ("range", "baseline") else old.model_copy(update={"period": None})


def _breakdown(sentence: Sentence, now: Request, previous: Request, sides: Sequence[str]) -> tuple[str, ...]:
    if now.analysis != previous.analysis:
        return now.by
    # One value is left of a split that the follow-up filters on.
    narrowed = {each.dimension for each in now.filters if len(each.values) == 1 and not each.excluded}
    previous = previous.changed(by=tuple(name for name in previous.by if name not in narrowed))
    if now.by and not sentence.says("also"):
        # A new split replaces the old one of its own kind: time by time, and other dimensions by others.
        kinds = {name.startswith(TIME) for name in now.by}
        previous = previous.changed(
            by=tuple(name for name in previous.by if name in sides or name.startswith(TIME) not in kinds)
        )
    return tuple(dict.fromkeys((*previous.by, *now.by)))
