"""A range of days that includes both ends."""

import calendar
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from kpi.errors import InputError

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年](\d{1,2})(?:[-/.月](\d{1,2})日?|月)?|年|(\d\d)(\d\d))?", re.ASCII)
# Arithmetic on a period looks years back and ahead, so it must stay clear of the ends of the calendar.
YEARS = range(1900, 2201)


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
    match = _YEAR_FIRST.fullmatch(part)
    if not match:
        raise InputError(f"Can't read the period {whole[:80]!r}. Write it year first, as in 2026-03-09..2026-03-15.")
    year, month, day = int(match[1]), match[2] or match[4], match[3] or match[5]
    if year not in YEARS:
        raise InputError(f"The year in {part!r} must be from {YEARS[0]} to {YEARS[-1]}.")
    try:
        if day:
            return Period(date(year, int(month), int(day)), date(year, int(month), int(day)))
        first, last = (int(month), int(month)) if month else (1, 12)
        return Period(date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1]))
    except ValueError:
        raise InputError(f"{part!r} is not a day of the calendar. Check the month and the day.") from None
