"""Consecutive days, weeks, months, quarters or years, numbered from 0."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

from kpi.period import Period

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_DAYS = {"day": 1, "week": 7}


def step_back(day: date, grain: str, count: int) -> date:
    """The same day so many weeks, months or years earlier. The 31st of a shorter month is its last day."""
    if grain in _DAYS:
        return day - timedelta(_DAYS[grain] * count)
    year, month = divmod(day.year * 12 + day.month - 1 - _MONTHS[grain] * count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


@dataclass(frozen=True)
class Timeline:
    """`first` is the first day of step 0. Steps before it are negative."""

    grain: str
    first: date

    @classmethod
    def holding(cls, day: date, grain: str, first_weekday: int = 0) -> "Timeline":
        if grain in _MONTHS:
            return cls(grain, date(day.year, day.month - (day.month - 1) % _MONTHS[grain], 1))
        return cls(grain, day - timedelta((day.weekday() - first_weekday) % 7) if grain == "week" else day)

    @property
    def cycle(self) -> int:
        """The steps in the shortest rhythm that a baseline follows."""
        return 7 if self.grain == "day" else 1

    def step(self, day: date) -> int:
        if self.grain in _MONTHS:
            return ((day.year - self.first.year) * 12 + day.month - self.first.month) // _MONTHS[self.grain]
        return (day - self.first).days // _DAYS[self.grain]

    def day(self, step: int) -> date:
        return step_back(self.first, self.grain, -step)

    def span(self, period: Period) -> tuple[int, int]:
        """The first step that the period touches, and how many."""
        return self.step(period.start), self.step(period.end) - self.step(period.start) + 1

    def period(self, start: int, length: int = 1) -> Period:
        return Period(self.day(start), self.day(start + length) - timedelta(1))
