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
_WITH_FISCAL = {"fiscal", "unit", "back", "same"}
_FRAMES = {"year", "half", "quarter", "month"}
# Enough for 29 February to come round.
_TRIES = 9
_DAYS_AHEAD = 270


def months(year: int, first: int, count: int = 1) -> Period:
    return Timeline("month", date(year, first, 1)).period(0, count)


@dataclass(frozen=True)
class Dater:
    """Its methods raise ValueError or OverflowError for a time that the calendar does not have."""

    latest: date
    calendar: Calendar = field(default_factory=Calendar)
    looks_ahead: bool = False
    """For a forecast, "April" in March is next month, and a month is never cut at the end of the data."""

    def whole(self, unit: Unit, day: date) -> Period:
        return self.calendar.whole(unit.grain, day)

    def days(self, phrase: TimePhrase) -> Period:
        """The days that a phrase names. One that leaves out the year or the month is the latest that has begun."""
        found = self._find(phrase)
        if phrase.shift:
            found = Period.ending(found.end if phrase.shift > 0 else found.start, 1).shifted(phrase.shift)
        if phrase.week_of is not None:
            if phrase.week_of == 0:
                return self.whole(Unit.WEEK, found.start)
            grain, count = ("week", 1) if phrase.run is None else (Unit(phrase.run_unit or 0).grain, phrase.run)
            if not count:
                raise ValueError
            if phrase.week_of > 0:
                return Period(found.start, step_back(found.start, grain, -count) - timedelta(1))
            return Period(step_back(found.end + timedelta(1), grain, count), found.end)
        return found

    def range(self, first: TimePhrase, last: TimePhrase) -> tuple[Period, Period]:
        """The two ends of a range, each of which borrows what it leaves out from the other."""
        if first.said.keys() <= {"day", "bare", "weekday", "third"} and not last.holiday:
            shared = {name: value for name, value in last.said.items() if name in ("year", "month", "unit", "back")}
            if last.unit != Unit.DAY and (last.day or last.third or last.weekday is not None):
                first = replace(first, **shared)
        if last.day and last.year and not last.month:
            last = replace(last, month=first.month)
        if _has_year(last) and not _has_year(first):
            end = self.days(last)
            start = replace(self, latest=end.end).days(first)
            # "March 15 to 9, 2026" is a slip, and not a range of nearly a year.
            return self.days(
                replace(first, year=end.end.year)
            ) if first.month == last.month and first.month else start, end
        start = self.days(first)
        return start, self.days(last) if _has_year(last) else self._next(last, start.start)

    def part_of(self, phrase: TimePhrase, period: Period) -> Period | None:
        """ "The second half" of a period, if that is a month, a quarter or a year, or one of those so far."""
        for unit in _MONTHS:
            frame = self.whole(unit, period.start)
            if frame.start == period.start and period.end in (frame.end, min(frame.end, self.latest)):
                return self._within(phrase, frame, unit)
        return None

    def _next(self, phrase: TimePhrase, start: date) -> Period:
        """The end of a range that begins on `start`."""
        if phrase.month or phrase.quarter:
            wraps = (phrase.month or 3 * (phrase.quarter or 0)) < start.month
            return self.days(replace(phrase, year=start.year + wraps))
        if phrase.day or phrase.third or phrase.week:
            wraps = bool(phrase.day and start.day - phrase.day > 14)
            month = step_back(start, "month", -wraps)
            return self.days(replace(phrase, year=month.year, month=month.month))
        ahead = 364 if phrase.holiday else 6
        return replace(self, latest=start + timedelta(ahead)).days(phrase)

    def _find(self, phrase: TimePhrase) -> Period:
        if phrase.fiscal and self.calendar.fiscal:
            name = replace(phrase.fiscal, back=phrase.back) if phrase.unit == Unit.YEAR else phrase.fiscal
            if not (days := name.days(self.calendar.fiscal, self.latest)) or phrase.said.keys() - _WITH_FISCAL:
                raise ValueError
            return days
        if phrase.count is not None and phrase.refused:
            first = self.latest + timedelta(1)
            return Period(first, step_back(first, Unit(phrase.unit or 0).grain, -phrase.count) - timedelta(1))
        if phrase.count is not None:
            return self._run(phrase, phrase.count, Unit(phrase.unit or 0))
        if phrase.year is not None:
            frame = months(phrase.year, 4 if phrase.april else 1, 12)
            return self._within(phrase, frame, Unit.YEAR)
        if phrase.back is not None:
            unit = Unit(phrase.unit or 0)
            # Counting from the day after the data makes "last week" the one that has just ended.
            day = step_back(
                self.latest + timedelta(phrase.back > 0 or (self.looks_ahead and not phrase.back)),
                unit.grain,
                phrase.back,
            )
            found = self._within(phrase, self.whole(unit, day), unit)
            return self._latest(phrase) if phrase.holiday and found.start > self.latest else found
        return self._latest(phrase)

    def _run(self, phrase: TimePhrase, count: int, unit: Unit) -> Period:
        """So many units: the latest ones, or those at one end of another time, as in "the last two weeks of May"."""
        around = replace(phrase, count=None, unit=None, opening=None, complete=None, relative=None)
        frame = self._find(around) if around.said.keys() & _FRAMES else None
        if not count or (phrase.opening and not frame):
            raise ValueError
        if phrase.opening and frame:
            return Period(frame.start, step_back(frame.start, unit.grain, -count) - timedelta(1))
        after = (frame.end if frame and self.latest not in frame else self.latest) + timedelta(1)
        if phrase.complete or unit == Unit.QUARTER:
            after = self.whole(unit, after).start
        return Period(step_back(after, unit.grain, count), after - timedelta(1))

    def _latest(self, phrase: TimePhrase) -> Period:
        if (
            phrase.month is not None
            or phrase.holiday
            or any(n is not None for n in (phrase.quarter, phrase.half, phrase.week))
        ):
            unit = Unit.YEAR
        elif phrase.day is not None or phrase.third or phrase.leading or phrase.nth:
            unit = Unit.MONTH
        else:
            day = self.latest - timedelta(
                (self.latest.weekday() - (_SATURDAY if phrase.weekend else phrase.weekday or 0)) % 7
            )
            return Period(day, day + timedelta(bool(phrase.weekend)))
        horizon = self.latest
        if phrase.day and phrase.month:
            horizon = min(self.latest + timedelta(_LOADING_DAYS), date(self.latest.year, 12, 31))
        if self.looks_ahead and unit == Unit.YEAR:
            horizon = self.latest + timedelta(_DAYS_AHEAD)
        for back in range(-1, _TRIES):
            with suppress(ValueError):
                found = self._within(phrase, self.whole(unit, step_back(self.latest, unit.grain, back)), unit)
                if (found.end if phrase.past else found.start) <= horizon:
                    return found
        raise ValueError

    def _within(self, phrase: TimePhrase, frame: Period, unit: Unit) -> Period:
        """The part of a year, month or week that the rest of the phrase picks out."""
        if phrase.holiday:
            found = holiday_in(phrase.holiday, frame.start.year, self.calendar.country)
            if not found:
                raise ValueError
            return found
        if phrase.quarter is not None and unit == Unit.YEAR:
            if not 1 <= phrase.quarter <= 4:
                raise ValueError
            start = step_back(frame.start, "quarter", 1 - phrase.quarter)
            frame, unit = months(start.year, start.month, 3), Unit.QUARTER
        if phrase.month is not None:
            frame, unit = months(frame.start.year + bool(phrase.april and phrase.month < 4), phrase.month), Unit.MONTH
        if phrase.day is not None:
            if unit > Unit.MONTH:
                raise ValueError
            day = (frame.end if phrase.day < frame.start.day else frame.start).replace(day=phrase.day)
            saturday = day + timedelta(_SATURDAY - day.weekday())
            return Period(saturday, saturday + timedelta(1)) if phrase.weekend else Period(day, day)
        if phrase.week is not None:
            frame = self._week(frame, phrase.week)
        return _part(phrase, frame, unit)

    def _week(self, frame: Period, number: int) -> Period:
        """A week belongs to the month or year that has most of its days, as in ISO 8601."""
        if number < 0:
            return self.whole(Unit.WEEK, frame.end - timedelta(3))
        week = self.whole(Unit.WEEK, frame.start + timedelta(3)).shifted(7 * (number - 1))
        if not number or week.start > frame.end:
            raise ValueError
        return week


def _part(phrase: TimePhrase, frame: Period, unit: Unit) -> Period:
    if phrase.weekday is not None or phrase.weekend:
        wanted = _SATURDAY if phrase.weekend else phrase.weekday
        days = [day for day in frame if day.weekday() == wanted]
        if phrase.nth:
            days = days[phrase.nth - 1 : phrase.nth] if phrase.nth > 0 else days[-1:]
        if len(days) != 1:
            raise ValueError
        return Period(days[0], days[0] + timedelta(bool(phrase.weekend)))
    if phrase.leading:
        return Period(frame.start, frame.start + timedelta(phrase.leading - 1))
    if phrase.closing:
        return Period.ending(frame.end, phrase.closing)
    number, parts = (phrase.half, 2) if phrase.half else (phrase.third, 3)
    if not number:
        return frame
    if unit > Unit.MONTH and _MONTHS[unit] % parts == 0:
        start = step_back(frame.start, "month", (1 - number) * _MONTHS[unit] // parts)
        return months(start.year, start.month, _MONTHS[unit] // parts)
    length = max(1, (30 if unit == Unit.MONTH else frame.days) // parts)
    start = min(frame.end, frame.start + timedelta(length * (number - 1)))
    return Period(start, frame.end if number == parts else start + timedelta(length - 1))


def _has_year(phrase: TimePhrase) -> bool:
    return phrase.year is not None or phrase.unit is not None or phrase.fiscal is not None
