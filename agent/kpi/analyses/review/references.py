"""A metric against the period before, last year and its plan, with its trend and where its month will land."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from kpi.analyses.forecast.landing import Landing, land
from kpi.analyses.review.evidence import Evidence
from kpi.analyses.review.result import TrendPoint
from kpi.analyses.review.screening import Screened
from kpi.calendar import Calendar
from kpi.errors import InputError
from kpi.observation.earlier import earlier_days
from kpi.observation.history import History
from kpi.observation.movement import known
from kpi.observation.observer import Observer
from kpi.observation.plan import NoPlanError, Plan
from kpi.period import Period
from kpi.reference import Reference
from kpi.wording import Quantity

_TRENDS = {"week": 6, "month": 12}


@dataclass(frozen=True)
class References:
    """Its quantities cite the review's queries."""

    reading: Screened
    actual: Quantity
    expected: Quantity
    previous: Quantity
    last_year: Quantity
    plan: Quantity | None
    landing: Landing | None
    through: date
    trends: Mapping[str, tuple[TrendPoint, ...]]


def look_up_references(observer: Observer, evidence: Evidence, reading: Screened, complete: date) -> References:
    calendar, period, movement = observer.workspace.calendar, reading.period, reading.movement
    subject = movement.history.subject
    history = observer.history(subject, period)
    before, year_ago = (
        earlier_days(calendar, period, reference, complete).earlier
        for reference in (Reference(kind="previous"), Reference(kind="last_year"))
    )
    trends = {grain: _latest(calendar, history, grain, period.end, count) for grain, count in _TRENDS.items()}
    shown = [each for spans in trends.values() for span in spans for each in (span, calendar.year_before(span))]
    values, cited = _values(observer, history, list(dict.fromkeys([before, year_ago, *shown])))

    plan = None
    with suppress(NoPlanError):
        plan = evidence.quantity(Plan(observer, subject).over(period).quantity, observer.log.queries)
    month = calendar.whole("month", period.end + timedelta(1))
    # A review of the past looks ahead from where it stood. A present one uses all the data, as a forecast does.
    through, landing = complete if complete < month.end else period.end, None
    with suppress(InputError):
        if history.timeline.grain == "day":
            landing = land(
                observer, observer.history(subject, Period(min(month.start, through), through)), month, through
            )
            target = landing.target and evidence.quantity(landing.target, observer.log.queries)
            landing = replace(landing, topic=evidence.topic(landing.topic, observer.log.queries), target=target)

    topic = evidence.topic(replace(movement.topic, queries=(cited,)), observer.log.queries)
    actual, expected = (evidence.quantity(each, reading.queries) for each in movement.quantities)
    previous, last_year = (replace(topic, period=each).value("actual", values.get(each)) for each in (before, year_ago))
    points = {
        grain: tuple(
            TrendPoint(day=span.start, actual=values.get(span), last_year=values.get(calendar.year_before(span)))
            for span in spans
        )
        for grain, spans in trends.items()
    }
    return References(reading, actual, expected, previous, last_year, plan, landing, through, points)


def _latest(calendar: Calendar, history: History, grain: str, end: date, count: int) -> list[Period]:
    """The last complete weeks or months, as far back as the data goes."""
    spans = [calendar.last_complete(grain, end)]
    while len(spans) < count:
        spans.insert(0, calendar.last_complete(grain, spans[0].start - timedelta(1)))
    return [each for each in spans if _is_covered(history, each)]


def _is_covered(history: History, period: Period) -> bool:
    """A month in which the data begins is no month to compare with."""
    return history.reaches(period.start) and history.timeline.period(*history.timeline.span(period)) == period


def _values(observer: Observer, history: History, periods: Sequence[Period]) -> tuple[dict[Period, float | None], str]:
    """From the days where they add up, and otherwise from a query of each whole period."""
    subject, covered = history.subject, [each for each in periods if _is_covered(history, each)]
    if subject.snapshot:
        steps = {each: history.balance_step(*history.timeline.span(each)) for each in covered}
        return {each: known(history.series.daily[step]) for each, step in steps.items()}, history.evidence
    if covered and not (subject.adds_up or subject.formula.needs_time):
        values, cited = observer.whole(subject, covered)
        return dict(zip(covered, values, strict=True)), cited
    spans = zip(covered, map(history.timeline.span, covered), strict=True)
    return {
        each: known(history.series.value(np.array([at]), count)[0]) for each, (at, count) in spans
    }, history.evidence
