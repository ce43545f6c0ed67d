"""The business's calendar: which day it is, where weeks, months and fiscal periods begin, and the public holidays."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from kpi.calendar.fiscal import Fiscal, label_key
from kpi.calendar.public_holidays import holidays_of
from kpi.calendar.timeline import Timeline, step_back
from kpi.errors import InputError
from kpi.hours import Hours
from kpi.language import Language
from kpi.period import Period

__all__ = ["Calendar", "Fiscal", "Timeline", "step_back"]

_LETTERS = {"half": "H", "quarter": "Q", "month": "P", "week": "W"}


@dataclass(frozen=True)
class Calendar:
    """A grain is `day`, `week`, `month`, `quarter` or `year`."""

    timezone: str = "UTC"
    first_weekday: int = 0
    """As `date.weekday` counts."""
    country: str | None = None
    find_fiscal: Callable[[], Fiscal | None] = field(default=lambda: None, compare=False)
    """It may query the time spine, so it is called only when it is needed."""

    @cached_property
    def fiscal(self) -> Fiscal | None:
        return self.find_fiscal()

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()

    def parse(self, text: str, latest: Callable[[], date] | None = None) -> Period:
        """Days as a flag, a tool call or a route gives them: dates, or fiscal periods such as `FY2026 Q2`.

        `last fiscal quarter` and the like count back from the `latest` day of data, or else from today.
        """
        if Hours.parse(text, self.timezone):
            raise InputError(f"{text[:80]!r} has times of day, and only whole days can be used here. Leave them out.")
        ends = re.split(r"\.{2,3}|[~〜]", unicodedata.normalize("NFKC", text), maxsplit=1)
        named = [self._fiscal_period(each.strip(), latest or self.today) for each in ends]
        if not any(named):
            return Period.parse(text)
        first, *last = (found or Period.parse(each) for found, each in zip(named, ends, strict=True))
        return Period(first.start, (last or [first])[0].end)

    def _fiscal_period(self, text: str, latest: Callable[[], date]) -> Period | None:
        if re.fullmatch(r"[-/.\d年月日]*", text):
            return None
        from kpi.calendar.fiscal_names import find_fiscal_names

        if self.fiscal and (labelled := self.fiscal.labels.get(label_key(text))):
            return labelled
        name = next((each for each in find_fiscal_names(text) if each.end - each.start == len(text)), None)
        if not name:
            return None
        if not self.fiscal and not name.could_be_calendar:
            raise InputError(
                f"{text[:80]!r} is a fiscal period, and the project has no fiscal calendar. Set fiscal_year_start in "
                "kpi.yml, or give the time spine custom granularities."
            )
        if found := name.days(self.fiscal or Fiscal.from_month(1, "start"), date.max if name.year else latest()):
            return found
        raise InputError(f"The fiscal calendar has no {text[:80]!r}. Check the number, or give the days as A..B.")

    def whole(self, grain: str, day: date) -> Period:
        """The week, month, quarter or year that holds a day.

        >>> str(Calendar().whole("quarter", date(2026, 5, 20)))
        '2026-04-01..2026-06-30'
        """
        return Timeline.holding(day, grain, self.first_weekday).period(0)

    def begins(self, grain: str, day: date) -> bool:
        return self.whole(grain, day).start == day

    def last_complete(self, grain: str, day: date) -> Period:
        """The last day, week or month that ends on or before `day`."""
        return Timeline.holding(day + timedelta(1), grain, self.first_weekday).period(-1)

    def months_in(self, period: Period) -> int:
        """How many whole months the period is, or 0 if it cuts one."""
        if not (self.begins("month", period.start) and self.begins("month", period.end + timedelta(1))):
            return 0
        return Timeline("month", period.start).span(period)[1]

    def enclosing(self, period: Period) -> Period | None:
        """The shortest week, month, quarter, year or fiscal unit that begins with the period and holds all of it."""
        units: list[Period | None] = [self.whole(grain, period.start) for grain in ("week", "month", "quarter", "year")]
        if period not in units[:2] and self.fiscal:
            units += [self.fiscal.holding(grain, period.start) for grain in self.fiscal.units]
        fitting = (each for each in units if each and each.start == period.start and period.end <= each.end)
        return min(fitting, key=lambda each: each.days, default=None)

    def is_whole(self, period: Period) -> bool:
        return self.enclosing(period) == period

    def previous(self, period: Period) -> Period:
        """As many whole months just before the period, the fiscal unit before it, or else as many days.

        >>> str(Calendar().previous(Period.parse("2026-03")))
        '2026-02-01..2026-02-28'
        """
        if months := self.months_in(period):
            return Timeline("month", period.start).period(-months, months)
        grain = self._fiscal_grain(period)
        return (self.fiscal and grain and self.fiscal.before(period, grain)) or period.shifted(-period.days)

    def year_before(self, period: Period) -> Period:
        """The same months or the same fiscal unit a year earlier, or else the same weekdays, 52 weeks back."""
        if months := self.months_in(period):
            return Timeline("month", period.start).period(-12, months)
        grain = self._fiscal_grain(period)
        place = self.fiscal.place(period, grain) if self.fiscal and grain else None
        same = self.fiscal.at(place[0] - 1, grain, place[1]) if self.fiscal and grain and place else None
        return same or period.shifted(-364)

    def fiscal_name(self, period: Period) -> str | None:
        """`FY2026 Q2`, if the period is a fiscal year, half or quarter, or a fiscal period that is no plain month."""
        grain = None if self.months_in(period) == 1 else self._fiscal_grain(period)
        place = self.fiscal.place(period, grain) if self.fiscal and grain else None
        if not place or not grain:
            return None
        return f"FY{place[0]}" + ("" if grain == "year" else f" {_LETTERS[grain]}{place[1]}")

    def _fiscal_grain(self, period: Period) -> str | None:
        """A week or less is the same in any calendar, and so needs no query."""
        return self.fiscal.grain_of(period) if period.days > 7 and self.fiscal else None

    def holidays(self, period: Period, language: Language = "en") -> Mapping[date, str]:
        """The names of those in the years that the period touches."""
        return holidays_of(self.country, period.start.year, period.end.year, language)
