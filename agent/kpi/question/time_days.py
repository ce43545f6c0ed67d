"""The days that one time stands for, given the words around it and the question before."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from kpi.calendar import step_back
from kpi.period import Period
from kpi.question import vocabulary
from kpi.question.dating import Dater, months
from kpi.question.sentence import METRIC, Sentence
from kpi.question.time_phrases import TimePhrase, Unit
from kpi.question.time_ranges import Time

HALF_A_YEAR = 183
_DAYS_AFTER_AN_EVENT = 7


@dataclass(frozen=True)
class Days:
    sentence: Sentence
    dater: Dater
    earlier: Period | None
    """The period of the question before."""
    is_of_hours: bool = False
    """Words such as "from" then belong to the hours, and not to their day."""

    @property
    def has_steps(self) -> bool:
        return bool(self.sentence.claimed("grain_week", "grain_month", "grain_quarter"))

    def of(self, time: Time) -> Period:
        if time.last:
            start, end = self.dater.range(time.first, time.last)
            found = Period(start.start, end.end)
        elif time.first.is_only_a_part:
            found = self._part_of_the_last(time)
        else:
            found = self.dater.days(time.first)
            if time.first.day and found.days == 1 and time.first.weekday not in (None, found.start.weekday()):
                weekday = self.sentence.say.entry("ask.weekdays")[found.start.weekday()]
                raise self.sentence.unclear("wrong_weekday", time.span, day=found, weekday=weekday)
        # Days that the user spelt out are never trimmed, but "March" in the middle of March is the month so far.
        closing = time.last or time.first
        return found if closing.day and closing.week_of is None else self.so_far(found)

    def so_far(self, period: Period) -> Period:
        return (
            Period(period.start, self.dater.latest)
            if self.dater.latest in period and not self.dater.looks_ahead
            else period
        )

    def asked_about(self, time: Time) -> Period:
        # After a week or a month, "and last year?" is the same days of that year.
        is_a_year_back = (
            time.first.unit == Unit.YEAR and self.earlier and self.earlier.days < HALF_A_YEAR and not time.first.count
        )
        if (time.first.relative or (is_a_year_back and not self.has_steps)) and self.earlier and time.is_an_offset:
            return self.before(self.earlier, time.first)
        if time.first.said.keys() == {"relative"} or (time.first.relative and (time.first.back or 0) < 0):
            raise self.sentence.unclear("no_origin", time.span)
        found = self._near_the_last(time) or self.of(time)
        if (
            self.dater.looks_ahead
            and not time.last
            and found.days == 1
            and self.sentence.is_marked(time.span, "horizon")
        ):
            return Period(min(found.start, self.dater.latest).replace(day=1), found.end)
        if time.last or self.is_of_hours or self.dater.looks_ahead:
            return found
        is_marked = partial(self.sentence.is_marked, time.span)
        if is_marked("until"):
            raise self.sentence.unclear("no_start", time.span)
        if is_marked("exclusion"):
            raise self.sentence.unclear("days_left_out", time.span)
        if (
            (is_marked("event_day") or is_marked("deed_day", METRIC))
            and found.days == 1
            and self.sentence.analysis != "impact"
        ):
            is_open = self.sentence.says("ever_since")
            week_end = found.start + timedelta(_DAYS_AFTER_AN_EVENT - 1)
            end = self.dater.latest if is_open else min(week_end, self.dater.latest)
            return Period(found.start, max(found.start, end))
        if is_marked("after"):
            start = found.end + timedelta(1)
        elif (
            is_marked("since")
            or (is_marked("start") and found.days == 1)
            or vocabulary.pattern("<since_then>").search(self.sentence.after(time.span))
        ):
            start = found.start
        else:
            return found
        return Period(start, max(start, self.dater.latest))

    def _part_of_the_last(self, time: Time) -> Period:
        """After February, "the second half" is February's."""
        if not (found := self.earlier and self.dater.part_of(time.first, self.earlier)):
            raise self.sentence.unclear("no_origin", time.span)
        return found

    def _near_the_last(self, time: Time) -> Period | None:
        """After February, "the 11th" is in February. After November 2024, "December" is that year's."""
        if (
            not self.earlier
            or time.last
            or self.dater.looks_ahead
            or not time.first.said.keys() <= {"day", "month", "quarter"}
        ):
            return None
        later = self.earlier.end + timedelta(HALF_A_YEAR)
        inside, near = (
            replace(self.dater, latest=min(end, self.dater.latest)).days(time.first)
            for end in (self.earlier.end, later)
        )
        if inside.start in self.earlier:
            return self.so_far(inside)
        return None if time.first.said.keys() == {"day"} else self.so_far(near)

    def before(self, period: Period, phrase: TimePhrase) -> Period:
        """The period moved back by the phrase's offset."""
        eve = period.start - timedelta(1)
        if phrase.count:
            return replace(self.dater, latest=eve).days(phrase)
        if phrase.unit is None:
            return self.dater.calendar.previous(period)
        unit, back = Unit(phrase.unit), phrase.back or 1
        start, end = step_back(period.start, unit.grain, back), step_back(period.end, unit.grain, back)
        if unit == Unit.YEAR and period.days < 28 and (period.start.day > 1 or period.days <= 7):
            return period.shifted(-7 * round((period.start - start).days / 7))  # the same weekdays
        if unit >= Unit.MONTH and self.dater.calendar.months_in(period):
            end = months(end.year, end.month).end
        if end >= period.start or (unit == Unit.MONTH and not (phrase.same or phrase.relative)):
            return self.dater.whole(unit, start)
        return Period(start, end)
