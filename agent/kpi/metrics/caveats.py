"""Notes on values that look like a change only because a day, a week or a window is incomplete."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta

from kpi.calendar import Calendar
from kpi.language import Language, Phrases
from kpi.metrics.dimensions import METRIC_TIME, Dimension
from kpi.period import Period


def caveats(
    period: Period | None,
    by: Sequence[Dimension],
    windows: Mapping[str, int | None],
    calendar: Calendar,
    language: Language,
) -> Iterator[str]:
    """`windows` has the length in days of each conversion metric's window, or None for no limit."""
    say = Phrases("kpi.metrics", language)
    today = calendar.today()
    grains = {each.grain for each in by if each.stem == METRIC_TIME}
    if period and today in period:
        yield say("caveat.today", today=today)
    for grain in ("week", "month", "quarter", "year"):
        if period and grain in grains:
            edges = {"first": period.start, "last": period.end + timedelta(1)}
            if cut := [edge for edge, day in edges.items() if not calendar.begins(grain, day)]:
                yield say(f"caveat.cut_{'_'.join(cut)}", grain=say(f"names.{grain}"))
    if "week" in grains:
        yield say("caveat.week_start", weekday=say.entry("names.weekdays")[calendar.first_weekday])
    for metric, days in windows.items():
        yield say("caveat.window" if days else "caveat.no_window", metric=metric, days=days)
        if period:
            yield say("caveat.last_start", metric=metric)
