"""Turning a time as written into days, counted back from the latest complete day of data."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from kpi.calendar import Calendar, Timeline, step_back
from kpi.period import Period
from kpi.question.holidays import holiday_in
from kpi.question.time_phrases import TimePhrase, Unit

_MONTHS = {Unit.MONTH: 1, Unit.QUARTER: 3, Unit.YEAR: 12}
# A day just past the data is this year's, still loading, and not the same day a year ago.
_LOADING_DAYS = 3
_SATURDAY = 5
_FRAMES = {"year", "half", "quarter", "month"}
# Enough for 29 February to come round.
_TRIES = 9


def months(year: int, first: int, count: int = 1) -> Period:
    return Timeline("month", date(year, first, 1)).period(0, count)


@dataclass(frozen=True)
class Dater:
    """Its methods raise ValueError or OverflowError for a time that the calendar does not have."""

    latest: date
    calendar: Calendar = field(default_factory=Calendar)

    def whole(self, unit: Unit, day: date) -> Period:
        return self.calendar.whole(unit.grain, day)

    def days(self, stamp: TimePhrase) -> Period:
        """The days that a stamp names. One that leaves out the year or the month is the latest that has begun."""
        found = self._find(stamp)
        if stamp.shift:
            found = Period.ending(found.end if stamp.shift > 0 else found.start, 1).shifted(stamp.shift)
        if stamp.week_of is not None:
            if stamp.week_of == 0:
                return self.whole(Unit.WEEK, found.start)
            return Period.ending(found.start + timedelta(6) if stamp.week_of > 0 else found.end, 7)
        return found

    def range(self, first: TimePhrase, last: TimePhrase) -> tuple[Period, Period]:
        """The two ends of a range, each of which borrows what it leaves out from the other."""
        if first.said.keys() <= {"day", "bare", "weekday", "third"} and not last.holiday:
            shared = {name: value for name, value in last.said.items() if name in ("year", "month", "unit", "back")}
            if last.unit != Unit.DAY and (last.day or last.third or last.weekday is not None):
                first = replace(first, **shared)
        if _has_year(last) and not _has_year(first):
            end = self.days(last)
            start = replace(self, latest=end.end).days(first)
            # "March 15 to 9, 2026" is a slip, and not a range of nearly a year.
            return self.days(
                replace(first, year=end.end.year)
            ) if first.month == last.month and first.month else start, end
        start = self.days(first)
        return start, self.days(last) if _has_year(last) else self._next(last, start.start)

    def _next(self, stamp: TimePhrase, start: date) -> Period:
        """The end of a range that begins on `start`."""
        if stamp.month or stamp.quarter:
            wraps = (stamp.month or 3 * (stamp.quarter or 0)) < start.month
            return self.days(replace(stamp, year=start.year + wraps))
        if stamp.day or stamp.third or stamp.week:
            wraps = bool(stamp.day and start.day - stamp.day > 14)
            month = step_back(start, "month", -wraps)
            return self.days(replace(stamp, year=month.year, month=month.month))
        ahead = 364 if stamp.holiday else 6
        return replace(self, latest=start + timedelta(ahead)).days(stamp)

    def _find(self, stamp: TimePhrase) -> Period:
        if stamp.count is not None:
            return self._run(stamp, stamp.count, Unit(stamp.unit or 0))
        if stamp.year is not None:
            frame = months(stamp.year, 4 if stamp.april else 1, 12)
            return self._within(stamp, frame, Unit.YEAR)
        if stamp.back is not None:
            unit = Unit(stamp.unit or 0)
            # Counting from the day after the data makes "last week" the one that has just ended.
            day = step_back(self.latest + timedelta(1), unit.grain, stamp.back) if stamp.back else self.latest
            found = self._within(stamp, self.whole(unit, day), unit)
            return self._latest(stamp) if stamp.holiday and found.start > self.latest else found
        return self._latest(stamp)

    def _run(self, stamp: TimePhrase, count: int, unit: Unit) -> Period:
        """So many units: the latest ones, or those at one end of another time, as in "the last two weeks of May"."""
        around = replace(stamp, count=None, unit=None, opening=None, complete=None, relative=None)
        frame = self._find(around) if around.said.keys() & _FRAMES else None
        if not count or (stamp.opening and not frame):
            raise ValueError
        if stamp.opening and frame:
            return Period(frame.start, step_back(frame.start, unit.grain, -count) - timedelta(1))
        after = (frame.end if frame and self.latest not in frame else self.latest) + timedelta(1)
        if stamp.complete or unit == Unit.QUARTER:
            after = self.whole(unit, after).start
        return Period(step_back(after, unit.grain, count), after - timedelta(1))

    def _latest(self, stamp: TimePhrase) -> Period:
        if (
            stamp.month is not None
            or stamp.holiday
            or any(n is not None for n in (stamp.quarter, stamp.half, stamp.week))
        ):
            unit = Unit.YEAR
        elif stamp.day is not None or stamp.third or stamp.leading or stamp.nth:
            unit = Unit.MONTH
        else:
            day = self.latest - timedelta(
                (self.latest.weekday() - (_SATURDAY if stamp.weekend else stamp.weekday or 0)) % 7
            )
            return Period(day, day + timedelta(bool(stamp.weekend)))
        horizon = self.latest
        if stamp.day and stamp.month:
            horizon = min(self.latest + timedelta(_LOADING_DAYS), date(self.latest.year, 12, 31))
        for back in range(-1, _TRIES):
            with suppress(ValueError):
                found = self._within(stamp, self.whole(unit, step_back(self.latest, unit.grain, back)), unit)
                if (found.end if stamp.past else found.start) <= horizon:
                    return found
        raise ValueError

    def _within(self, stamp: TimePhrase, frame: Period, unit: Unit) -> Period:
        """The part of a year, month or week that the rest of the stamp picks out."""
        if stamp.holiday:
            found = holiday_in(stamp.holiday, frame.start.year, self.calendar.country)
            if not found:
                raise ValueError
            return found
        if stamp.quarter is not None and unit == Unit.YEAR:
            if not 1 <= stamp.quarter <= 4:
                raise ValueError
            start = step_back(frame.start, "quarter", 1 - stamp.quarter)
            frame, unit = months(start.year, start.month, 3), Unit.QUARTER
        if stamp.month is not None:
            frame, unit = months(frame.start.year + bool(stamp.april and stamp.month < 4), stamp.month), Unit.MONTH
        if stamp.day is not None:
            day = (frame.end if stamp.day < frame.start.day else frame.start).replace(day=stamp.day)
            return Period(day, day)
        if stamp.week is not None:
            frame = self._week(frame, stamp.week)
        return _part(stamp, frame, unit)

    def _week(self, frame: Period, number: int) -> Period:
        """A week belongs to the month or year that has most of its days, as in ISO 8601."""
        if number < 0:
            return self.whole(Unit.WEEK, frame.end - timedelta(3))
        week = self.whole(Unit.WEEK, frame.start + timedelta(3)).shifted(7 * (number - 1))
        if not number or week.start > frame.end:
            raise ValueError
        return week


def _part(stamp: TimePhrase, frame: Period, unit: Unit) -> Period:
    if stamp.weekday is not None or stamp.weekend:
        wanted = _SATURDAY if stamp.weekend else stamp.weekday
        days = [day for day in frame if day.weekday() == wanted]
        if stamp.nth:
            days = days[stamp.nth - 1 : stamp.nth] if stamp.nth > 0 else days[-1:]
        if len(days) != 1:
            raise ValueError
        return Period(days[0], days[0] + timedelta(bool(stamp.weekend)))
    if stamp.leading:
        return Period(frame.start, frame.start + timedelta(stamp.leading - 1))
    if stamp.closing:
        return Period.ending(frame.end, stamp.closing)
    number, parts = (stamp.half, 2) if stamp.half else (stamp.third, 3)
    if not number:
        return frame
    if unit > Unit.MONTH and _MONTHS[unit] % parts == 0:
        start = step_back(frame.start, "month", (1 - number) * _MONTHS[unit] // parts)
        return months(start.year, start.month, _MONTHS[unit] // parts)
    length = max(1, (30 if unit == Unit.MONTH else frame.days) // parts)
    start = min(frame.end, frame.start + timedelta(length * (number - 1)))
    return Period(start, frame.end if number == parts else start + timedelta(length - 1))


def _has_year(stamp: TimePhrase) -> bool:
    return stamp.year is not None or stamp.unit is not None
