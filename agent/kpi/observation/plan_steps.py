"""The spans that a plan's rows stand for. A month is often stored under one day, in a column declared daily."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import pairwise

from kpi.calendar import Timeline
from kpi.period import Period

_RETAIL_MONTHS = {28, 35, 42}
"""The days in a period of a 4-4-5 calendar."""
_STEP_OF_MONTHS = {3: "quarter", 12: "year"}


def plan_steps(dated: Iterable[date], declared: str) -> list[Period]:
    """In order. A month with no row is left out. A day with none, between days that have, is a day planned at zero.

    >>> [str(each) for each in plan_steps([date(2026, 1, 1), date(2026, 2, 1)], "day")]
    ['2026-01-01..2026-01-31', '2026-02-01..2026-02-28']
    >>> [str(each) for each in plan_steps([date(2026, 4, 1), date(2026, 7, 1)], "month")]
    ['2026-04-01..2026-06-30', '2026-07-01..2026-09-30']
    """
    days = sorted(dated)
    if not days:
        return []
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    if declared in ("quarter", "year"):
        return [Timeline(declared, day).period(0) for day in days]
    if declared == "week" or min(gaps, default=0) == 7:
        return [Timeline("week", day).period(0) for day in days]
    if all(day.day == 1 for day in days):
        months = {Timeline("month", earlier).step(later) for earlier, later in pairwise(days)}
        grain = _STEP_OF_MONTHS.get(months.pop(), "month") if len(months) == 1 else "month"
        return [Timeline(grain, day).period(0) for day in days]
    if len(gaps) > 2 and set(gaps) <= _RETAIL_MONTHS:
        return [Period(day, day + timedelta(gap - 1)) for day, gap in zip(days, [*gaps, gaps[-3]], strict=True)]
    if min(gaps, default=0) >= 25 and len({(day.year, day.month) for day in days}) == len(days):
        return [Timeline.holding(day, "month").period(0) for day in days]
    return [Period(day, day) for day in Period(days[0], days[-1])]
