"""A range of days that includes both ends."""

import calendar
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from kpi.errors import InputError
from kpi.text.dates import YEARS, read_dates

_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:[-/.年](\d{1,2})月?|年)?", re.ASCII)


@dataclass(frozen=True, order=True)
class Period:
    start: date
    end: date

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise InputError(f"The period {self.start}..{self.end} ends before it starts. Put the earlier day first.")

    @classmethod
    def parse(cls, text: str) -> "Period":
        """Read `A..B`, or one day, month or year: `2026-03-09..2026-03-15`, `2026/3/9`, `2026-03`."""
        first, dots, last = re.sub(r"\.{3}|[~〜]", "..", unicodedata.normalize("NFKC", text)).partition("..")
        start = _span(first.strip(), text)
        return cls(start.start, _span(last.strip(), text).end) if dots else start

    @classmethod
    def ending(cls, end: date, days: int) -> "Period":
        return cls(end - timedelta(days - 1), end)

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    def shifted(self, days: int) -> "Period":
        return Period(self.start + timedelta(days), self.end + timedelta(days))

    def __contains__(self, day: date) -> bool:
        return self.start <= day <= self.end

    def __iter__(self) -> Iterator[date]:
        return (self.start + timedelta(offset) for offset in range(self.days))

    def __str__(self) -> str:
        return str(self.start) if self.days == 1 else f"{self.start}..{self.end}"


def _span(part: str, whole: str) -> Period:
    if not any(map(str.isdigit, part)):
        raise InputError(f"Can't read the period {whole[:80]!r}. Write it year first, as in 2026-03-09..2026-03-15.")
    if not (match := _YEAR_OR_MONTH.fullmatch(part)):
        days = read_dates(part)
        if days.start_time:
            raise InputError(f"{part[:80]!r} has a time of day, and only whole days can be used here. Leave it out.")
        return Period(days.start, days.end or days.start)
    year, (first, last) = int(match[1]), (int(match[2]),) * 2 if match[2] else (1, 12)
    # Arithmetic on a period looks years back and ahead, so it must stay clear of the ends of the calendar.
    if year not in YEARS or not 1 <= first <= 12:
        raise InputError(f"{part!r} is not a month of the years {YEARS[0]} to {YEARS[-1]}.")
    return Period(date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1]))
