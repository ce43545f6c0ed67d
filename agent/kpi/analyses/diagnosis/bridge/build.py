"""Chooses how a change is split, and closes the bridge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from kpi.analyses.diagnosis.bridge.ends import Ends, as_reported, find_ends, midway
from kpi.analyses.diagnosis.bridge.entities import by_entity, has_movements, holder_of
from kpi.analyses.diagnosis.bridge.inputs import by_input, period_parts
from kpi.analyses.diagnosis.bridge.lines import Line, Split, closed
from kpi.analyses.diagnosis.bridge.plans import against_plan
from kpi.analyses.diagnosis.bridge.prices import are_items, by_price_and_volume, find_quantity
from kpi.analyses.diagnosis.bridge.result import BridgeEffect
from kpi.analyses.diagnosis.bridge.segments import best_dimension, by_segment
from kpi.analyses.diagnosis.bridge.sides import has_in_cube
from kpi.analyses.diagnosis.bridge.terms import Terms
from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.driver_words import all_drivers
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import Driver
from kpi.errors import InputError
from kpi.metrics import Dimension
from kpi.metrics.dimensions import GRAINS, METRIC_TIME
from kpi.observation.movement import known
from kpi.observation.observer import TOO_LARGE
from kpi.observation.plan import Plan
from kpi.observation.query_log import cite
from kpi.segment import Segment, Value
from kpi.wording import Words, phrase

SegmentKey: TypeAlias = frozenset[tuple[str, Value]]


@dataclass(frozen=True)
class Bridge:
    terms: Terms
    ends: Ends
    split: Split
    is_asked: bool
    """Whether the user named the split."""
    from_earlier: bool
    """Whether the lines start from the earlier period as reported."""
    drivers_before: Mapping[SegmentKey, float | None] = field(default_factory=dict)
    """Each driver's own figure in an earlier period, where the investigator set it against another."""


def key_of(segment: Segment) -> SegmentKey:
    return frozenset(segment.items())


def build_bridge(seen: Observations, terms: Terms, decision: Decision) -> Bridge:
    """A split that the user named always wins."""
    if terms.plan:  # The user may have chosen another metric since the terms were settled.
        terms = replace(terms, plan=Plan(seen.observer, seen.subject, terms.reference.metric))
    named = _named(seen, seen.scope.by)
    entity = holder_of(seen) if not named else named[0] if len(named) == 1 and _is_counted(seen, named[0]) else None
    needs_earlier = bool(entity) or not seen.subject.adds_up
    try:
        ends = find_ends(seen, terms, needs_earlier=needs_earlier)
    except TOO_LARGE as error:
        if terms.reference.is_reported:
            raise
        seen.observer.setbacks.append(str(error))
        ends = Ends(*seen.movement.quantities)
    from_earlier = not terms.plan and (needs_earlier or terms.reference.is_reported)
    gap, size = ends.gap.value, max(abs(ends.actual.value or 0), abs(ends.expected.value or 0))
    if gap is None:
        return Bridge(terms, ends, Split("none", note=phrase("unbridged.no_figure")), bool(named), from_earlier)
    if personal := next((each for each in named if each.pii and (terms.plan or not entity)), None):
        raise InputError(f"{personal.name} is personal data (pii), so its values are not listed. Split by another.")
    try:
        split = _split(seen, terms, ends, decision, tuple(each.name for each in named), entity)
    except TOO_LARGE as error:
        seen.observer.setbacks.append(str(error))
        split = Split("whole", note=phrase("method.too_large"))
    if split.method != "none":
        split = closed(_opening(seen, ends, split, from_earlier=from_earlier), split, gap, size)
    return Bridge(terms, ends, split, bool(named), from_earlier, _drivers_before(seen, terms, ends))


def _drivers_before(seen: Observations, terms: Terms, ends: Ends) -> dict[SegmentKey, float | None]:
    found, subject = {}, seen.subject
    for segment in (each.segment for each in seen.drivers if terms.earlier):
        if not seen.movement.reference.period and ends.earlier:
            found[key_of(segment)] = as_reported(seen, seen.within(segment), ends.earlier).value
        elif ends.factors and seen.cube and has_in_cube(seen, list(segment)):
            leaves = seen.cube.leaves(segment)
            parts = {name: each[leaves, 1].sum() for name, each in seen.cube.amounts.items()}
            found[key_of(segment)] = known(subject.formula.evaluate(parts))
    return found


def _split(
    seen: Observations, terms: Terms, ends: Ends, decision: Decision, by: tuple[str, ...], entity: Dimension | None
) -> Split:
    subject = seen.subject
    if subject.formula.needs_time and subject.over_time == "mean":
        return Split("none", note=phrase("unbridged.other", label=seen.scope.metric))
    if terms.plan:
        return against_plan(seen, ends, terms.plan, by)
    if (entity or not subject.adds_up) and not ends.earlier:
        return Split("whole", note=phrase("method.no_earlier"))
    if entity and ends.earlier:
        return by_entity(seen, entity, ends.earlier)
    drivers = all_drivers(seen, decision) if subject.adds_up and not terms.reference.is_reported and not by else []
    if drivers and decision.verdict != "broad":
        return _by_driver(drivers)
    if (quantity := find_quantity(seen)) and are_items(seen, by):
        return by_price_and_volume(seen, ends, quantity, by)
    if not by and subject.adds_up and (inputs := by_input(seen, ends)):
        return inputs
    if names := by or best_dimension(seen, ends):
        return by_segment(seen, ends, names, asked=bool(by))
    return Split("whole", note=phrase("method.whole"))


def _by_driver(drivers: Sequence[Driver]) -> Split:
    lines = [
        Line(each.segment, _effects_of(each), each.segment, each.expected, each.actual, beyond_noise=True)
        for each in drivers
    ]
    return Split("drivers", lines, phrase("method.drivers"), evidence=cite(*(each.evidence for each in drivers)))


def _effects_of(driver: Driver) -> dict[BridgeEffect, float]:
    if driver.rate_part is not None:
        return {"rate": driver.rate_part, "mix": driver.contribution - driver.rate_part}
    presence: dict[str | None, BridgeEffect] = {"new": "new", "vanished": "lost"}
    return {presence.get(driver.presence, driver.effect): driver.contribution}


def _opening(seen: Observations, ends: Ends, split: Split, *, from_earlier: bool) -> list[Line]:
    """What leads from `expected` to where the segments start: the days, or the step back to a reported figure."""
    reference, formula = seen.movement.reference, seen.subject.formula
    if not ends.earlier or not ends.reported or not from_earlier:
        return []
    if not reference.is_reported:
        step = (ends.reported.value or 0.0) - (ends.expected.value or 0.0)
        if reference.period:
            return [Line(phrase("line.unscaled"), {"days": step})]
        return [Line(phrase("line.trend", then=ends.earlier), {"rest": step})] if split.lines else []
    # An entity that is lost is lost, however many days the month has.
    if not ends.factors or split.method == "movements":
        return []
    before, after = period_parts(seen, ends)
    alike = formula.evaluate(midway(after, ends.factors, -1)) - formula.evaluate(midway(before, ends.factors, 1))
    days = float(np.nan_to_num(formula.evaluate(after) - formula.evaluate(before) - alike))
    return [Line(_days_label(seen, ends.earlier.days), {"days": days})]


def _days_label(seen: Observations, earlier_days: int) -> Words:
    more = seen.period.days - earlier_days
    if not more or seen.subject.formula.ratio:
        return phrase("line.weekdays")
    return phrase(f"line.{'more' if more > 0 else 'fewer'}_day{'s' * (abs(more) > 1)}", count=abs(more))


def _named(seen: Observations, by: tuple[str, ...]) -> list[Dimension]:
    named = list(dict.fromkeys(seen.workspace.metrics.dimension(name, seen.subject.metric) for name in by))
    if time := next((each for each in named if each.stem == METRIC_TIME and each.grain in GRAINS), None):
        raise InputError(
            f"A change can't be split by {time.name}: the period and its reference share none. "
            f"`kpi query {seen.subject.metric} --by {time.name}` lists the values."
        )
    return named


def _is_counted(seen: Observations, dimension: Dimension) -> bool:
    return (dimension.kind == "entity" or dimension.pii) and has_movements(seen)
