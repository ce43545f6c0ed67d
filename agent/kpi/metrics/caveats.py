"""Notes on values that look like a change only because a day, a week or a window is not whole."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from kpi.metrics.dimensions import METRIC_TIME, Dimension
from kpi.period import Period

if TYPE_CHECKING:
    from kpi.settings import Settings

_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def caveats(
    period: Period | None, by: Sequence[Dimension], windows: Mapping[str, int | None], settings: "Settings"
) -> Iterator[str]:
    """`windows` has the days for which each conversion metric waits, or None for no limit."""
    today = datetime.now(ZoneInfo(settings.timezone)).date()
    grains = {each.grain for each in by if each.stem == METRIC_TIME}
    if period and today in period:
        yield f"Today, {today}, is not over, so its values are partial."
    for grain in ("week", *_MONTHS):
        if period and grain in grains:
            edges = {"first": period.start, "last": period.end + timedelta(1)}
            if cut := [edge for edge, day in edges.items() if not _begins(grain, day, settings.first_weekday)]:
                yield f"The period covers only part of its {' and '.join(cut)} {grain}."
    if "week" in grains:
        yield f"Weeks begin on {settings.week_start.title()}, as week_start in kpi.yml sets."
    for metric, days in windows.items():
        span = f"up to {days} days later, so the last {days} days loaded" if days else "any time later, so recent days"
        yield f"{metric} counts conversions made {span} are not final."


def _begins(grain: str, day: date, first_weekday: int) -> bool:
    if grain == "week":
        return day.weekday() == first_weekday
    return day.day == 1 and (day.month - 1) % _MONTHS[grain] == 0
