"""A metric's parts and row counts, day by day."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from kpi.calendar import Timeline
from kpi.metrics import Formula, MetricQuery
from kpi.numerics.cycles import recurring_days
from kpi.numerics.expectation import Series
from kpi.numerics.robust import Floats, Mask
from kpi.period import Period
from kpi.policy import data_checks
from kpi.segment import Segment
from kpi.units import Unit
from kpi.warehouse.table import Table

_FEWEST_MONTHS = 4


@dataclass(frozen=True)
class Subject:
    """A metric under a filter."""

    formula: Formula
    unit: Unit
    where: str | None = None
    segment: Segment = field(default_factory=dict)

    @property
    def metric(self) -> str:
        return self.formula.metric

    @property
    def time(self) -> str:
        return f"metric_time__{self.formula.grain}"

    @property
    def over_time(self) -> Literal["sum", "mean", "last"]:
        """How days make a period. Only a sum is exact: the others are checked against the warehouse."""
        if all(part.additive or part.kind == "offset" for part in self.formula.parts):
            return "sum"
        return "last" if any(part.kind in ("cumulative", "semi_additive") for part in self.formula.parts) else "mean"

    @property
    def adds_up(self) -> bool:
        """Whether a period is the sum of its days. Which visit a conversion counts for depends on the period."""
        return self.over_time == "sum" and all(part.kind != "conversion" for part in self.formula.parts)

    @property
    def snapshot(self) -> Literal["min", "max"] | None:
        """For a balance that is read on one day of a period: whether that is the first or the last."""
        choices = {part.snapshot for part in self.formula.parts}
        return choices.pop() if len(choices) == 1 else None

    @property
    def measured(self) -> tuple[str, ...]:
        """The parts where they add up over days, or else the metric itself."""
        return tuple(part.name for part in self.formula.parts) if self.over_time == "sum" else (self.metric,)

    @property
    def row_counts(self) -> dict[str, str]:
        """For each model, the hidden metric that counts its rows."""
        direct = [part for part in self.formula.parts if part.kind != "offset"] or self.formula.parts
        return {part.model: part.rows for part in direct}

    def query(self, metrics: tuple[str, ...], period: Period, by: tuple[str, ...] = ()) -> MetricQuery:
        return MetricQuery(metrics, by, period, self.where, self.segment)

    def daily(self, period: Period) -> MetricQuery:
        metrics = (*self.measured, *self.row_counts.values())
        return MetricQuery(metrics, (self.time,), period, self.where, self.segment, order=(f"-{self.time}",))


@dataclass(frozen=True)
class History:
    """Before its first row nothing is known. After it, a step with no rows counts as zero."""

    subject: Subject
    timeline: Timeline
    series: Series
    rows: Mapping[str, Floats]
    """By model."""
    evidence: str
    unreadable: Mapping[str, np.ndarray] = field(default_factory=dict)
    """By what was measured, the steps that have rows and yet no finite value, as with one NaN among them."""

    @cached_property
    def present(self) -> np.ndarray:
        """The steps on which any model has rows."""
        return np.flatnonzero(np.nansum(list(self.rows.values()), axis=0) > 0)

    def reaches(self, day: date) -> bool:
        """Whether the rows go back that far."""
        return bool(len(self.present) and self.timeline.step(day) >= self.present[0])

    def balance_step(self, start: int, length: int) -> int:
        """The step of a span on which a balance is read: the last, or first, on which the data has any."""
        taken = np.flatnonzero(~np.isnan(self.series.daily[max(start, 0) : start + length])) + max(start, 0)
        return int(taken[0 if self.subject.snapshot == "min" else -1]) if len(taken) else start + length - 1

    def last_day(self, model: str | None = None) -> date | None:
        steps = np.flatnonzero(self.rows[model] > 0) if model else self.present
        return self.timeline.period(int(steps[-1])).end if len(steps) else None


def read_history(
    subject: Subject,
    table: Table,
    evidence: str,
    reach: Period,
    holidays: Mapping[date, str],
    first_weekday: int = 0,
    like: History | None = None,
) -> History:
    """`like` is the history of a wider subject, which tells when data began and at what grain it comes."""
    counts = [table.columns.index(name) for name in subject.row_counts.values()]
    days = [row[0] for row in table.rows if any(row[at] for at in counts)]
    if like:
        timeline = like.timeline
    else:
        weekday = days[0].weekday() if days else first_weekday
        timeline = Timeline.holding(reach.start, _real_grain(subject, days), weekday)
    size = timeline.step(reach.end) + 1
    rows = [row for row in table.rows if row[0] is not None and 0 <= timeline.step(row[0]) < size]
    steps = np.array([timeline.step(row[0]) for row in rows], dtype=int)
    counted = np.bincount(steps, [sum(row[at] or 0 for at in counts) for row in rows], size)
    begun = launch(counted.astype(float), timeline.cycle)
    if like and len(like.present):
        begun = max(int(like.present[0]), timeline.step(reach.start - timedelta(1)) + 1)

    def column(name: str, fill: float) -> Floats:
        values, at = np.full(size, fill), table.columns.index(name)
        given = np.array([row[at] for row in rows], dtype=float)
        values[steps[~np.isnan(given)]] = given[~np.isnan(given)]
        values[:begun] = np.nan
        return values

    formula = subject.formula
    is_count = len(formula.parts) == 1 and formula.parts[0].kind == "distinct"
    parts = {name: column(name, 0.0 if subject.over_time == "sum" or is_count else np.nan) for name in subject.measured}
    unreadable = {}
    for name in parts if all(part.kind not in ("conversion", "offset", "opaque") for part in formula.parts) else ():
        blank = steps[np.array([row[table.columns.index(name)] is None for row in rows], bool)]
        blank = blank[(counted[blank] > 0) & (blank >= begun)]
        # A sum is never NULL here. A median or a maximum is where its column is, which may be its habit.
        is_rare = len(formula.parts) == 1 and len(blank) <= data_checks.RARELY_BLANK * np.count_nonzero(counted)
        if subject.over_time == "sum" or is_rare:
            unreadable[name], parts[name][blank] = blank, np.nan
    if subject.snapshot and like and len(parts) == len(formula.parts):
        # On a day when the whole has a balance, a segment with no rows has none.
        taken = like.present[(like.present >= begun) & (like.present < size)]
        parts[formula.metric][taken[counted[taken] == 0]] = 0.0
    closed = np.zeros(size, bool)
    if timeline.grain == "day":
        closed[[timeline.step(day) for day in holidays if day in reach]] = True
    if subject.over_time == "sum":
        ratio = (formula.ratio[0].name, formula.ratio[1].name) if formula.ratio else None
        series = Series(parts, formula.evaluate, closed, timeline.cycle, ratio)
    else:
        series = Series(parts, lambda values: values[formula.metric], closed, timeline.cycle, None, subject.over_time)
        series = replace(series, resets=_resets(formula, timeline, size, first_weekday))
    by_model = {model: column(name, 0.0) for model, name in subject.row_counts.items()}
    series = replace(series, recurrences=_recurrences(timeline, size, tuple(day for day in holidays if day in reach)))
    return History(subject, timeline, series, by_model, evidence, unreadable)


def launch(rows: Floats, cycle: int) -> int:
    """The first step of real data. A few scattered rows long before it, such as test orders, are not history."""
    present = np.flatnonzero(rows > 0)
    for strays in range(min(data_checks.MOST_STRAY_DAYS, len(present) - 2 * cycle - 1), 0, -1):
        first, after = present[strays], present[strays : strays + 4 * cycle]
        spacing = float(np.diff(after).mean())
        is_apart = first - present[0] >= data_checks.STRAY_SPACING * spacing * strays
        if is_apart and rows[:first].sum() <= max(np.median(rows[after]), strays):
            # The days just before a launch may hold strays too, which the gap alone can't tell from its first days.
            is_thin = rows[present[strays - 1]] < np.median(rows[after]) / 2
            if is_thin or first - present[strays - 1] >= data_checks.STRAY_SPACING * spacing:
                return int(first)
    return int(present[0]) if len(present) else 0


@lru_cache(maxsize=4)
def _recurrences(timeline: Timeline, size: int, holidays: tuple[date, ...]) -> Mask | None:
    """By rule and step. A week or a month is picked if it holds a day that is."""
    if size < 1:
        return None
    days = np.arange(np.datetime64(timeline.first), np.datetime64(timeline.day(size)))
    rules = recurring_days(days, np.array(holidays, "datetime64[D]"))
    if timeline.grain == "day":
        return rules
    starts = [(timeline.day(step) - timeline.first).days for step in range(size)]
    rules = np.logical_or.reduceat(rules, starts, axis=1)
    some: Mask = rules[rules.mean(1) <= 0.4]
    return some if len(some) else None


def _resets(formula: Formula, timeline: Timeline, size: int, first_weekday: int) -> Mask | None:
    if not (grain := formula.resets):
        return None
    days = map(timeline.day, range(size))
    return np.array([Timeline.holding(day, grain, first_weekday).first == day for day in days], bool)


def _real_grain(subject: Subject, days: list[date]) -> str:
    """A monthly figure is often stored under one day of each month, in a column that is declared daily."""
    months = {(day.year, day.month) for day in days}
    one_place = all(day.day == 1 for day in days) or all(day.day >= 28 for day in days)
    monthly = subject.formula.grain == "day" and len(days) == len(months) >= _FEWEST_MONTHS and one_place
    return "month" if monthly else subject.formula.grain
