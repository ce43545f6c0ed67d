"""The two ends of a bridge, and the SQL that reads either by segment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from kpi.analyses.diagnosis.bridge.terms import Terms
from kpi.analyses.diagnosis.observations import Observations
from kpi.numerics.bridge_days import day_factor
from kpi.observation.movement import Movement, known
from kpi.observation.plan import Planned
from kpi.observation.query_log import cite
from kpi.period import Period
from kpi.wording import Quantity


@dataclass(frozen=True)
class Ends:
    actual: Quantity
    expected: Quantity
    earlier: Period | None = None
    """The reference's days or, under the usual level, those of the period before."""
    reported: Quantity | None = None
    """The metric over `earlier`, never scaled."""
    factors: Mapping[str, float] = field(default_factory=dict)
    """For each part, what makes the reference's days like the period's. Empty where they are alike."""
    planned: Planned | None = None

    @property
    def gap(self) -> Quantity:
        return self.actual.minus(self.expected)


def find_ends(seen: Observations, terms: Terms, *, needs_earlier: bool) -> Ends:
    """With `needs_earlier`, the period before is read even if the period is no whole week, month or quarter."""
    movement, reference, calendar = seen.movement, seen.movement.reference, seen.workspace.calendar
    actual, expected = movement.quantities
    if terms.plan:
        planned = terms.plan.over(seen.period)
        topic = replace(movement.topic, queries=planned.topic.queries)
        return Ends(actual, topic.value("expected", planned.quantity.value), planned=planned)
    earlier = terms.earlier or reference.period
    if not earlier and (needs_earlier or calendar.is_whole(seen.period)):
        start, length = seen.history.timeline.span(seen.period)
        is_daily = seen.history.timeline.grain == "day"
        earlier = calendar.previous(seen.period) if is_daily else seen.history.timeline.period(start - length, length)
        earlier = earlier if seen.history.reaches(earlier.start) else None
    if not earlier:
        return Ends(actual, expected)
    reported = as_reported(seen, movement, earlier)
    if not reference.is_reported:
        return Ends(actual, expected, earlier, reported)
    expected = replace(movement.topic, queries=reported.topic.queries).value("expected", reported.value)
    return Ends(actual, expected, earlier, reported, _factors(seen, earlier))


def span_sql(seen: Observations, metrics: Sequence[str], span: Period, by: Sequence[str]) -> str:
    """The metrics by segment. One that is defined only by day has a row for each day or, if it is a level, the last."""
    subject, timeline = seen.subject, seen.history.timeline
    if subject.snapshot and subject.where:  # Or else it would be read on the last day that has a matching row.
        span = timeline.period(seen.history.balance_step(*timeline.span(span)))
    if subject.formula.needs_time:
        by = (*by, subject.time)
        span = timeline.period(timeline.step(span.end)) if subject.over_time == "last" else span
    return seen.workspace.metrics.compile(subject.query(tuple(metrics), span, tuple(by)))


def as_reported(seen: Observations, movement: Movement, days: Period) -> Quantity:
    """The figure for other days of the metric, or the segment, that a movement is about."""
    history = movement.history
    subject, series, (first, count) = history.subject, history.series, history.timeline.span(days)
    evidence: tuple[str, ...] = (history.evidence,)
    if subject.adds_up or subject.formula.needs_time:
        parts = series.over(series.days(np.array([first]), count))
        if series.over_time == "sum":
            parts = {name: np.nan_to_num(values) for name, values in parts.items()}
        value = known(series.evaluate(parts)[0])
    elif days == movement.reference.period:
        value, evidence = movement.expected, movement.evidence
    else:
        (value,), query = seen.observer.whole(subject, [days])
        evidence = cite([query])
    return replace(movement.topic, period=days, queries=evidence).value("actual", value)


def _factors(seen: Observations, earlier: Period) -> dict[str, float]:
    if not seen.subject.adds_up:
        return {}
    series, timeline = seen.history.series, seen.history.timeline
    spans = timeline.span(seen.period), timeline.span(earlier)
    factors = {name: day_factor(values, *spans, series.cycle) for name, values in series.parts.items()}
    return {} if np.allclose(list(factors.values()), 1, rtol=1e-9, atol=0) else factors


def midway(parts: Mapping[str, np.ndarray], factors: Mapping[str, float], power: int) -> dict[str, np.ndarray]:
    """The parts on days halfway between the two periods'. `power` is 1 for the reference, and -1 for the period."""
    return {name: values * (1 + factors.get(name, 1.0) ** power) / 2 for name, values in parts.items()}
