"""The days of an earlier period that a period is set against."""

from datetime import date, timedelta
from typing import NamedTuple

from kpi.calendar import Calendar
from kpi.period import Period
from kpi.policy import data_checks
from kpi.reference import Reference


class Pair(NamedTuple):
    period: Period
    """The period, as far as there is data."""
    earlier: Period
    is_part: bool
    """Whether the period is unfinished, so that only the same part of the earlier one is taken."""


def earlier_days(calendar: Calendar, period: Period, reference: Reference, latest: date | None) -> Pair:
    """`reference` is `previous`, `last_year` or a range. `latest` is the last day of data.

    >>> march, ides = Period.parse("2026-03"), date(2026, 3, 15)
    >>> str(earlier_days(Calendar(), march, Reference(kind="previous"), ides).earlier)
    '2026-02-01..2026-02-15'
    """
    covered = so_far(period, latest)
    whole = period if covered != period or reference.kind == "range" else _unit_under_way(calendar, period, latest)
    find = calendar.year_before if reference.kind == "last_year" else calendar.previous
    earlier = reference.period or find(whole)
    if covered == whole:
        return Pair(covered, earlier, is_part=False)
    last = min(earlier.start + timedelta(covered.days - 1), earlier.end)
    return Pair(covered, Period(earlier.start, last), is_part=True)


def so_far(period: Period, latest: date | None) -> Period:
    return Period(period.start, latest) if latest and latest in period else period


def _unit_under_way(calendar: Calendar, period: Period, latest: date | None) -> Period:
    """The week, month or longer unit that the period is the beginning of, if it runs up to the end of the data."""
    is_latest = latest and (latest - period.end).days <= data_checks.USUAL_LAG_DAYS
    is_weeks = calendar.begins("week", period.start) and period.days % 7 == 0
    if not is_latest or is_weeks or period.days == 1 or calendar.months_in(period):
        return period
    return calendar.enclosing(period) or period
