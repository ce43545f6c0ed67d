"""The business's calendar: which day it is, where weeks and months begin, and the public holidays."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from kpi.calendar.public_holidays import holidays_of
from kpi.calendar.timeline import Timeline, step_back
from kpi.language import Language
from kpi.period import Period

__all__ = ["Calendar", "Timeline", "step_back"]


@dataclass(frozen=True)
class Calendar:
    """A grain is `day`, `week`, `month`, `quarter` or `year`."""

    timezone: str = "UTC"
    first_weekday: int = 0
    """As `date.weekday` counts."""
    country: str | None = None

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()

    def parse(self, text: str) -> Period:
        """A period as a flag, a tool call or a route gives it."""
        return Period.parse(text)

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

    def previous(self, period: Period) -> Period:
        """As many whole months just before the period, or else as many days.

        >>> str(Calendar().previous(Period.parse("2026-03")))
        '2026-02-01..2026-02-28'
        """
        if months := self.months_in(period):
            return Timeline("month", period.start).period(-months, months)
        return period.shifted(-period.days)

    def holidays(self, period: Period, language: Language = "en") -> Mapping[date, str]:
        """The names of those in the years that the period touches."""
        return holidays_of(self.country, period.start.year, period.end.year, language)
