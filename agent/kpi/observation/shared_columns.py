"""The columns that a subject's days are made from, and its own table cut out of a scan that holds them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import compress
from typing import Any

from kpi.calendar import Timeline
from kpi.observation.history import Subject
from kpi.period import Period
from kpi.warehouse import Table


@dataclass(frozen=True)
class Scan:
    """One query's rows, latest day first. `positions` gives each column's place by the identity of what it holds."""

    reach: Period
    table: Table
    positions: Mapping[str, int]
    labels: Sequence[str]
    """Of the metrics that it was run for."""

    @cached_property
    def columns(self) -> list[list[Any]]:
        return [self.table.column(name) for name in self.table.columns]


def can_share(subject: Subject) -> bool:
    """A metric that looks at other days than its own would widen every scan that it joined."""
    apart = ("cumulative", "conversion", "offset", "opaque")
    return bool(subject.formula.increments) or all(part.kind not in apart for part in subject.formula.parts)


def columns_of(subject: Subject) -> dict[str, str]:
    """The metrics to query, by their identities."""
    return {_identity(subject, name): name for name in _sources(subject)}


def days_needed(subject: Subject, reach: Period) -> Period:
    formula = subject.formula
    return Period(reach.start - timedelta(formula.window_days or 0), reach.end) if formula.increments else reach


def cut_out(scan: Scan, subject: Subject, reach: Period) -> Table:
    """What the subject's own daily query would have given."""
    names, needed = subject.daily(reach).metrics, days_needed(subject, reach)
    places = [0, *(scan.positions[_identity(subject, name)] for name in _sources(subject))]
    columns = [scan.columns[at] for at in places]
    counts = zip(*(columns[1 + names.index(name)] for name in subject.row_counts.values()), strict=True)
    present = compress(zip(*columns, strict=True), map(any, counts))
    rows = [row for row in present if row[0] is not None and needed.start <= row[0] <= needed.end]
    return Table((subject.time, *names), _accumulated(subject, rows, reach) if subject.formula.increments else rows)


def _sources(subject: Subject) -> list[str]:
    own = subject.daily(Period(date.min, date.max)).metrics
    return [subject.formula.increments or name if name == subject.metric else name for name in own]


def _identity(subject: Subject, name: str) -> str:
    return subject.formula.identities.get(name, name)


def _accumulated(subject: Subject, rows: list[tuple[Any, ...]], reach: Period) -> list[tuple[Any, ...]]:
    """As in MetricFlow, a day has a row as long as any day in its window has."""
    formula, by_day = subject.formula, {row[0]: row for row in rows}
    window, totals = timedelta((formula.window_days or 1) - 1), []
    if not rows:
        return []
    amounts = [by_day[day][1] if day in by_day else None for day in Period(rows[-1][0], reach.end)]
    for day in (day for day in Period(rows[-1][0], min(rows[0][0] + window, reach.end)) if day >= reach.start):
        first = Timeline.holding(day, formula.resets).first if formula.resets else day - window
        start, stop = max((first - rows[-1][0]).days, 0), (day - rows[-1][0]).days + 1
        if added := [each for each in amounts[start:stop] if each is not None]:
            totals.append((day, math.fsum(added), *(by_day[day][2:] if day in by_day else [0] * (len(rows[0]) - 2))))
    return totals[::-1]
