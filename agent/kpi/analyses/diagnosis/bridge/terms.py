"""The terms of a comparison: which days, and against which days or which plan. Settled before anything is measured."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from kpi.errors import InputError
from kpi.observation.earlier import earlier_days, so_far
from kpi.observation.extent import find_extent
from kpi.observation.history import History
from kpi.observation.observer import Observer
from kpi.observation.plan import Plan
from kpi.observation.scope import Scope
from kpi.period import Period
from kpi.policy import bridges
from kpi.reference import USUAL, Reference


@dataclass(frozen=True)
class Terms:
    """What is compared with what, when the user named a reference such as last month or the plan.

    `period` and `reference` are as asked: the scope holds the days compared.
    """

    period: Period | None = None
    reference: Reference = USUAL
    plan: Plan | None = None
    earlier: Period | None = None
    """The reference's days. The scope has them too, unless the change is judged against the usual level."""
    direction: int | None = None
    """The way that the question says the metric stands against the reference."""
    is_part: bool = False
    """Whether the period is unfinished, and so is set against the same part of its reference."""
    is_chosen: bool = False
    """Whether kpi chose the period."""


def settle_terms(observer: Observer, scope: Scope) -> tuple[Scope, Terms]:
    """A reference that has no figure is refused here. Nothing else ever stands in for it."""
    reference, calendar = scope.reference, observer.workspace.calendar
    if not reference.is_reported:
        return scope, Terms()
    subject, reference = (
        observer.subject(scope.metric.name, scope.where),
        _for_hours(scope) if scope.hours else reference,
    )
    plan = _plan(observer, scope) if reference.kind in ("plan", "metric") else None
    period = scope.period or _latest_period(observer, scope)
    terms = Terms(period, scope.reference, plan, direction=scope.direction, is_chosen=not scope.period)
    first_guess = reference if plan else _on(reference, earlier_days(calendar, period, reference, None).earlier)
    history = observer.history(subject, period, first_guess)
    latest = history.last_day()
    if latest and latest < period.end:
        # The rows of one segment, or those of a few days, can end before the data does.
        latest = find_extent(observer, subject.metric).loaded
        latest = period.end if _is_closed_after(history, latest, period) else latest
    # The way that the question says it went is about the reference, which the investigator's own tests don't use.
    scope = replace(scope, direction=None)
    if plan:
        covered = so_far(period, latest)
        plan.over(covered)
        return replace(scope, period=covered), replace(terms, is_part=covered != period)
    covered, earlier, is_part = earlier_days(calendar, period, reference, latest)
    if history.timeline.grain != "day":
        earlier = _in_whole_steps(history, covered, earlier, reference)
    _refuse_without_rows(observer, history, covered, earlier, latest)
    judged = _on(reference, None if _has_other_weekdays(observer, history, covered, earlier) else earlier)
    return replace(scope, period=covered, reference=judged), replace(terms, earlier=earlier, is_part=is_part)


def _has_other_weekdays(observer: Observer, history: History, period: Period, earlier: Period) -> bool:
    """Each segment has a week of its own, so a Monday beside a Sunday would make every commuter a cause."""
    is_alike = (
        period.days % 7 == earlier.days % 7 == 0
        or earlier.shifted((period.start - earlier.start).days // 7 * 7) == period
    )
    reach = observer.reach(history.subject, period, USUAL, observer.settings.diagnosis.earlier_years)
    is_short = min(period.days, earlier.days) < bridges.FEWEST_DAYS_TO_SCALE
    return history.timeline.grain == "day" and is_short and not is_alike and reach.start <= earlier.start < period.start


def _on(reference: Reference, days: Period | None) -> Reference:
    return reference.model_copy(update={"period": days})


def _is_closed_after(history: History, latest: date, period: Period) -> bool:
    """Whether no rows are due in the rest of the period, as when a month ends with a weekend or a holiday."""
    timeline, week = history.timeline, history.timeline.cycle
    rest = range(timeline.step(latest) + 1, timeline.step(period.end) + 1)
    if latest not in period or not 0 < len(rest) < week or rest[0] < bridges.WEEKDAY_WEEKS * week:
        return False
    backs = week * np.arange(1, bridges.WEEKDAY_WEEKS + 1)
    return all(history.series.holidays[step] or not np.isin(step - backs, history.present).any() for step in rest)


def _for_hours(scope: Scope) -> Reference:
    """Hours are set against the same hours of the same weekday."""
    reference, period = scope.reference, scope.period
    if reference.kind in ("plan", "metric") or not period:
        raise InputError("A plan or another metric is compared over whole days. Leave out the times of day.")
    if reference.kind != "range" or not reference.period:
        weeks = 52 if reference.kind == "last_year" else -(-period.days // 7)
        return _on(reference, period.shifted(-7 * weeks))
    if (period.start - reference.period.start).days % 7 or period.days != reference.period.days:
        raise InputError(f"Hours are compared on the same weekday. Choose days such as {period.shifted(-7)}.")
    return reference


def _plan(observer: Observer, scope: Scope) -> Plan:
    subject, other = observer.subject(scope.metric.name, scope.where), scope.reference.metric
    try:
        other = other and observer.workspace.catalog.metric(other).name
    except InputError as error:
        raise InputError(f"{error} --against takes usual, previous, last-year, plan, a metric or A..B.") from None
    if other == subject.metric:
        raise InputError(f"{other} can't be compared with itself. Name another metric, or use --against previous.")
    theirs = observer.workspace.metrics.unit(other) if other else subject.unit
    if "number" not in (theirs.kind, subject.unit.kind) and theirs != subject.unit:
        raise InputError(f"{subject.metric} and {other} are in different units, so their difference means nothing.")
    return Plan(observer, subject, other)


def _latest_period(observer: Observer, scope: Scope) -> Period:
    """As many days as a range has, or else the month so far."""
    calendar, latest = observer.workspace.calendar, find_extent(observer, scope.metric.name).complete
    grain, given = observer.workspace.metrics.formula(scope.metric.name).grain, scope.reference.period
    if given and not calendar.months_in(given):
        return Period.ending(latest, given.days)
    if grain != "day" or given or latest.day < bridges.FEWEST_DAYS_SO_FAR:
        return calendar.last_complete("month" if grain == "day" else grain, latest)
    return Period(latest.replace(day=1), latest)


def _in_whole_steps(history: History, period: Period, earlier: Period, reference: Reference) -> Period:
    """Weekly or monthly data has no figure for a part of a week or a month."""
    timeline = history.timeline
    start, length = timeline.span(period)
    if reference.kind == "previous" and not reference.period:
        return timeline.period(min(timeline.step(earlier.start), start - length), length)
    return timeline.period(*timeline.span(earlier))


def _refuse_without_rows(
    observer: Observer, history: History, period: Period, earlier: Period, latest: date | None
) -> None:
    """Before the data begins, a metric is unknown and not zero. A segment that is new had zero."""
    subject = history.subject
    if earlier.start <= period.end and period.start <= earlier.end:
        raise InputError(f"The period {period} and its reference {earlier} overlap. Choose days that don't.")
    if latest and earlier.start > period.end and earlier.end > latest:
        raise InputError(f"{subject.metric} has no rows after {latest}, so {earlier} has no whole figure.")
    if len(history.present) and not history.reaches(earlier.end):
        if subject.where:
            history = observer.history(observer.subject(subject.metric), period, Reference.baseline(earlier))
        if not history.reaches(earlier.end):
            first = history.timeline.day(int(history.present[0]))
            raise InputError(
                f"{subject.metric} has no rows before {first}, so {earlier} has no figure to compare with."
            )
