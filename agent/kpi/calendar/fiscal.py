"""The business's own years, halves, quarters, periods and weeks, from its time spine or from the year's first month."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from statistics import median
from typing import Literal

from kpi.calendar.timeline import Timeline
from kpi.period import Period
from kpi.text.dates import YEARS

NamedBy = Literal["start", "end"]
"""Whether FY2026 is the year that starts in 2026, or the one that ends in it."""

_DAYS = {
    "year": range(350, 380),
    "half": range(175, 190),
    "quarter": range(80, 100),
    "month": range(27, 37),
    "week": range(7, 8),
}
_MONTHS = {"year": 12, "half": 6, "quarter": 3, "month": 1}
_YEAR_IN_LABEL = re.compile(r"(?<!\d)((?:19|20|21)\d\d)|(?i:FY) ?(\d\d)(?!\d)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Fiscal:
    """A fiscal `month` is a period, such as one of 4-4-5."""

    units: Mapping[str, Sequence[Period]]
    """By grain, in order."""
    years: Mapping[int, Period]
    """By the number in their names."""
    labels: Mapping[str, Period] = field(default_factory=dict)
    """What the time spine calls each unit, without case or punctuation. A label that several share is left out."""

    @classmethod
    def from_month(cls, first_month: int, named_by: NamedBy) -> "Fiscal":
        months = Timeline("month", date(YEARS[0], first_month, 1))
        units = {
            grain: [months.period(step, size) for step in range(0, 12 * (len(YEARS) - 1), size)]
            for grain, size in _MONTHS.items()
        }
        return cls(units, {_number(year, named_by): year for year in units["year"]})

    @classmethod
    def from_spine(cls, rows: Sequence[Sequence[object]], named_by: NamedBy) -> "Fiscal | None":
        """Each row has a day and then its custom granularities. Their lengths, not their names, show what they are."""
        units: dict[str, list[Period]] = {}
        labelled: list[tuple[str, Period]] = []
        for column in range(1, len(rows[0]) if rows else 0):
            runs = list(_runs(rows, column))
            usual = median(period.days for _, period in runs[1:-1] or runs) if runs else 0
            if grain := next((grain for grain, days in _DAYS.items() if days.start <= usual < days.stop), None):
                # The spine's own ends may cut a unit short.
                runs = [each for at, each in enumerate(runs) if each[1].days in _DAYS[grain] or 0 < at < len(runs) - 1]
                units.setdefault(grain, [period for _, period in runs])
                labelled += runs
        if not units:
            return None
        years = _years(labelled, units, named_by)
        units["year"] = list(years.values())
        for grain in ("month", "quarter", "half"):
            units.setdefault(grain, [part for year in years.values() for part in _parts(year, grain, units)])
        by_label = [(label_key(label), period) for label, period in labelled]
        shared = {key for key, group in groupby(sorted(by_label), lambda each: each[0]) if len(list(group)) > 1}
        return cls(units, years, {key: period for key, period in by_label if key not in shared})

    def holding(self, grain: str, day: date) -> Period | None:
        return next((each for each in self.units.get(grain, ()) if day in each), None)

    def parts(self, whole: Period, grain: str) -> list[Period]:
        return [each for each in self.units.get(grain, ()) if each.start in whole]

    def grain_of(self, period: Period) -> str | None:
        return next((grain for grain in _DAYS if period in self.units.get(grain, ())), None)

    def before(self, unit: Period, grain: str, count: int = 1) -> Period | None:
        units = self.units[grain]
        at = units.index(unit) - count
        return units[at] if 0 <= at < len(units) else None

    def place(self, unit: Period, grain: str) -> tuple[int, int] | None:
        """The number of its year, and its own within that, from 1."""
        for number, year in self.years.items():
            if unit.start in year:
                return number, self.parts(year, grain).index(unit) + 1
        return None

    def at(self, year: int, grain: str, number: int = 1) -> Period | None:
        parts = self.parts(self.years[year], grain) if year in self.years else []
        return parts[number - 1] if 1 <= number <= len(parts) else None


def label_key(label: str) -> str:
    return re.sub(r"[\W_]+", "", label.casefold())


def _runs(rows: Sequence[Sequence[object]], column: int) -> Iterator[tuple[str, Period]]:
    for label, run in groupby(rows, lambda row: row[column]):
        days = [row[0] for row in run if isinstance(row[0], date)]
        if label is not None and days:
            yield str(label), Period(days[0], days[-1])


def _number(year: Period, named_by: NamedBy) -> int:
    """A year of 52 weeks may begin in the last days of December, or end in the first of January."""
    return year.shifted(7).start.year if named_by == "start" else year.shifted(-7).end.year


def _years(labelled: list[tuple[str, Period]], units: dict[str, list[Period]], named_by: NamedBy) -> dict[int, Period]:
    """By the year that the labels name, such as FY26-Q2. Labels that name none leave only the `year` column."""
    named: dict[int, Period] = {}
    coarsest = units[next(grain for grain in _DAYS if grain in units)]
    for label, period in labelled:
        if period in coarsest and not _DATE.match(label) and (found := _YEAR_IN_LABEL.search(label)):
            number = int(found[1] or f"20{found[2]}")
            named[number] = Period(named.get(number, period).start, period.end)
    whole = {number: year for number, year in named.items() if year.days in _DAYS["year"]}
    return whole or {_number(year, named_by): year for year in units.get("year", ())}


def _parts(year: Period, grain: str, units: dict[str, list[Period]]) -> Iterator[Period]:
    """A grain that the spine lacks, from a finer one that divides the year evenly."""
    finer = [[each for each in units.get(name, ()) if each.start in year] for name in ("month", "quarter")]
    if year.start.day == 1 and year.shifted(1).end.day == 1:
        finer.append([Timeline("month", year.start).period(step) for step in range(12)])
    count = 12 // _MONTHS[grain]
    if pieces := next((each for each in finer if each and len(each) % count == 0), None):
        size = len(pieces) // count
        yield from (Period(pieces[at].start, pieces[at + size - 1].end) for at in range(0, len(pieces), size))
