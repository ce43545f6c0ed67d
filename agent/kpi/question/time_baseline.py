"""The days that a comparison is with, which depend on the period that is asked about."""

from dataclasses import replace
from datetime import timedelta

from kpi.calendar import step_back
from kpi.period import Period
from kpi.question.time_days import HALF_A_YEAR, Days
from kpi.question.time_phrases import TimePhrase, Unit
from kpi.question.time_ranges import Time
from kpi.reference import Reference

_LONGEST: dict[int | None, int] = {Unit.WEEK: 10, Unit.MONTH: 31, Unit.QUARTER: 92}


def implied_period(days: Days, against: Time) -> Period | None:
    """The period that a comparison implies when the question names none."""
    if not against.is_an_offset:
        return None
    phrase = against.first
    if phrase.count:
        return days.dater.days(phrase)
    if phrase.same == Unit.MONTH:
        return days.so_far(days.dater.whole(Unit.MONTH, days.dater.latest))
    if phrase.unit == Unit.YEAR and days.has_steps:
        return days.so_far(days.dater.whole(Unit.YEAR, days.dater.latest))
    if phrase.unit in (None, Unit.YEAR):
        return Period.ending(days.dater.latest, 7)
    return days.so_far(days.dater.whole(Unit(phrase.unit or 0), days.dater.latest))


def baseline_days(days: Days, time: Time, period: Period | None) -> Period:
    phrase = time.first
    if not period:
        return days.of(time)
    if not time.is_an_offset:
        found = days.of(time)
        if phrase.same == 1 and phrase.month and not phrase.day and period.days < 28:  # "the same days in May"
            back = (period.start.year - found.start.year) * 12 + period.start.month - found.start.month
            return Period(step_back(period.start, "month", back), step_back(period.end, "month", back))
        if found == period and (phrase.past or phrase.unit == Unit.YEAR):  # "this May against last May"
            return days.before(period, TimePhrase(phrase.span, unit=Unit.YEAR, back=1))
        # "December 2024 against November" means the nearest November, before or after.
        horizon = min(period.end + timedelta(HALF_A_YEAR), days.dater.latest) if found != period else period.end
        is_later = found.start > period.end and not time.first.unit
        return (
            replace(days, dater=replace(days.dater, latest=horizon)).of(time) if is_later or found == period else found
        )
    if (
        phrase.relative
        and phrase.unit in _LONGEST
        and not phrase.count
        and period.days > _LONGEST[phrase.unit] * (phrase.back or 1)
    ):
        raise days.sentence.drop_or_not("longer_than_step", time.span)
    if phrase.relative or phrase.same or phrase.count or phrase.unit == Unit.YEAR:
        return days.before(period, phrase)
    found = days.of(time)
    return found if found.end < period.start else days.before(period, phrase)


def before_its_neighbour(days: Days, asked: Time, against: Time, period: Period) -> tuple[Period, Period] | None:
    """In March, "March vs April" can only be last year's two months."""
    first, second = asked.first, against.first
    if first.said.keys() == second.said.keys() == {"month"} and second.month == (first.month or 0) % 12 + 1:
        later = days.of(against)
        return (days.dater.calendar.previous(later), later) if later.end < period.start else None
    return None


def as_reference(days: Days, against: Time, period: Period | None, baseline: Period) -> Reference:
    """Days that are named by how far back they lie are counted afresh when the period changes."""
    phrase = against.first
    if period and against.is_an_offset and (phrase.back or 1) == 1:
        if phrase.unit == Unit.YEAR and not phrase.count:
            return Reference(kind="last_year", period=baseline)
        is_as_long = baseline == days.dater.calendar.previous(period)
        is_so_far = phrase.unit and days.dater.whole(Unit(phrase.unit), period.end).start == period.start
        if is_as_long or (
            is_so_far and period.end == days.dater.latest and baseline.end + timedelta(1) == period.start
        ):
            return Reference(kind="previous", period=baseline)
    return Reference(kind="range", period=baseline)
