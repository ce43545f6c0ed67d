"""The period that a question asks about, and the earlier one that it compares with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial

from kpi.calendar import step_back
from kpi.errors import InputError
from kpi.hours import Hours
from kpi.language import Language, Phrases
from kpi.period import Period
from kpi.question import vocabulary
from kpi.question.clock import read_hours, without_hours
from kpi.question.cues import MOVES
from kpi.question.dating import Dater, months
from kpi.question.sentence import METRIC, Sentence, Span
from kpi.question.time_phrases import TimePhrase, Unit
from kpi.reference import USUAL, Reference

_YEARS = range(1900, 2201)
_DAYS_AFTER_AN_EVENT = 7
_HALF_A_YEAR = 183
_LONGEST: dict[int | None, int] = {Unit.WEEK: 10, Unit.MONTH: 31, Unit.QUARTER: 92}
_STEPS = ("grain_week", "grain_month", "grain_quarter")
_PARTS = {"half", "third", "week", "in_a_frame"}


@dataclass(frozen=True)
class Timing:
    period: Period | None = None
    reference: Reference = USUAL
    notes: tuple[str, ...] = ()
    hours: Hours | None = None


@dataclass(frozen=True)
class _Time:
    """One phrase, or the two ends of a range."""

    first: TimePhrase
    last: TimePhrase | None = None

    @property
    def span(self) -> Span:
        return Span(self.first.span.start, (self.last or self.first).span.end)


def read_timing(
    sentence: Sentence,
    phrases: Sequence[TimePhrase],
    dater: Dater,
    language: Language,
    *,
    about_a_change: bool = False,
    side_by_side: bool = False,
    earlier: Period | None = None,
) -> Timing:
    """`earlier` is the period of the question before, from which a follow-up's "the week before" is counted.

    `side_by_side` sets two times that are only listed against each other, so that each has its own figure.
    """
    reader = _Reader(sentence, dater, sentence.say, earlier, about_a_change, side_by_side)
    for phrase in phrases:
        if phrase.refused and not (phrase.refused == "future" and dater.looks_ahead):
            raise sentence.unclear(phrase.refused, phrase.span)
    if any(phrase.hour is not None for phrase in phrases):
        days = without_hours(phrases)
        timing = _read_days(replace(reader, is_of_hours=True), days, language) if days else Timing(earlier)
        hours = read_hours(sentence, phrases, timing.period)
        return replace(timing, hours=hours, period=hours.period if hours else None)
    return _read_days(reader, phrases, language)


def _read_days(reader: "_Reader", phrases: Sequence[TimePhrase], language: Language) -> Timing:
    sentence = reader.sentence
    if all(phrase.in_a_frame and phrase.said.keys() <= {"week", "in_a_frame"} for phrase in phrases) and phrases:
        raise sentence.unclear("no_origin", phrases[0].span)
    times = _pair_up(sentence, _settle_order(sentence, _completed(sentence, phrases), language))
    try:
        timing = reader.read(times)
        periods = filter(None, (timing.period, timing.reference.period))
        if all(day.year in _YEARS for each in periods for day in (each.start, each.end)):
            return timing
    except (ValueError, OverflowError):
        pass
    words = sentence.say("notes.comma").join(sentence.quote(time.span) for time in times)
    raise InputError(sentence.say("refuse.no_such_day", words=words))


def _completed(sentence: Sentence, phrases: Sequence[TimePhrase]) -> list[TimePhrase]:
    """Each time with what it leaves to its neighbour: "this week vs last", "early May vs late", "May vs June 2025"."""
    done: list[TimePhrase] = []
    for phrase in phrases:
        last, said = done[-1] if done else None, phrase.said.keys()
        if said == {"back"}:
            if not last or last.unit is None:
                raise sentence.unclear("vague", phrase.span)
            phrase = replace(phrase, unit=last.unit)
        elif last and said <= _PARTS and last.said.keys() & _PARTS:
            phrase = replace(phrase, **{name: value for name, value in last.said.items() if name not in _PARTS})
        elif last and last.month and last.month < (phrase.month or 0) and not (last.day or phrase.day):
            if said == {"month"} and (last.year or last.unit == Unit.YEAR):
                phrase = replace(phrase, year=last.year, unit=last.unit, back=last.back)
            elif last.said.keys() == {"month"} and phrase.year:
                done[-1] = replace(last, year=phrase.year)
        done.append(phrase)
    return done


def _settle_order(sentence: Sentence, phrases: Sequence[TimePhrase], language: Language) -> list[TimePhrase]:
    """Decide whether dates such as 03/04 put the month first. One that can be read only one way settles the rest."""
    doubtful = [phrase for phrase in phrases if phrase.either_order]
    month_first = any((phrase.day or 0) > 12 or (language == "ja" and not phrase.year) for phrase in doubtful)
    if not month_first and any((phrase.month or 0) > 12 for phrase in doubtful):
        return [replace(each, month=each.day, day=each.month) if each.either_order else each for each in phrases]
    for phrase in doubtful:
        if not month_first and phrase.month and phrase.day and phrase.month != phrase.day:
            orders = ((phrase.month, phrase.day), (phrase.day, phrase.month))
            choices = [
                f"{phrase.year}-{month:02}-{day:02}" if phrase.year else f"{date(2000, month, day):%B} {day}"
                for month, day in orders
            ]
            raise sentence.unclear("two_orders", phrase.span, choices)
    return list(phrases)


def _pair_up(sentence: Sentence, phrases: Sequence[TimePhrase]) -> list[_Time]:
    times: list[_Time] = []
    for phrase in phrases:
        if times and not times[-1].last and _is_a_range(sentence, times[-1].first, phrase):
            times[-1] = _Time(times[-1].first, phrase)
        else:
            times.append(_Time(phrase))
    return times


def _is_a_range(sentence: Sentence, first: TimePhrase, last: TimePhrase) -> bool:
    """ "Compare May to June", "last week to the week before" and 「5月より6月」 are two times."""
    if sentence.joins(first.span, last.span, "time_and"):
        is_between = sentence.comes_after(first.span, "before_pair") and (first.day or not sentence.says("comparing"))
        if is_between or (first.day and last.day == first.day + 1):
            return True
    if not first.day and sentence.joins(first.span, last.span, "after_baseline"):
        return False
    is_compared = sentence.joins(first.span, last.span, "compared_to") and sentence.says(
        "two_compared", hiding=("time",)
    )
    return sentence.joins(first.span, last.span, "time_range") and not (last.relative or is_compared)


@dataclass(frozen=True)
class _Reader:
    sentence: Sentence
    dater: Dater
    say: Phrases
    earlier: Period | None
    about_a_change: bool
    side_by_side: bool
    is_of_hours: bool = False
    """Words such as "from" then belong to the hours, and not to their day."""

    def read(self, times: list[_Time]) -> Timing:
        against = [time for time in times if self._is_baseline(time)]
        asked = self._once([time for time in times if time not in against])
        if len(asked) == 1 and not against and self.about_a_change and self._is_a_move(asked[0]):
            start, end = self.dater.range(asked[0].first, asked[0].last or asked[0].first)
            return self._timing(asked[0], self._so_far(end), asked[0], start)
        if len(asked) == 2 and not against:
            asked, against = self._of_two(*asked)
        if len(against) > 1 and all(time.first.relative for time in against):
            asked = against
        for several in (asked, against):
            if len(several) > 1:
                raise self.sentence.one_of("several_times", sorted(time.span for time in several))
        period = self._period(asked[0]) if asked else None
        if not against:
            return self._timing(asked[0], period, None, None)
        period = period or self.earlier or self._present(against[0])
        baseline = self._baseline(against[0], period)
        if asked and period and (moved := self._before_its_neighbour(asked[0], against[0], period)):
            period, baseline = moved
        # "January vs February" is a change from the earlier to the later.
        is_versus = asked and self.sentence.joins(asked[0].span, against[0].span, "versus")
        if period and is_versus and baseline.start > period.end and not self.sentence.claimed(*MOVES):
            period, baseline, asked, against = baseline, period, against, asked
        if baseline == period:
            raise self.sentence.unclear("same_days", against[0].span, period=period)
        return self._timing(asked[0] if asked else None, period, against[0], baseline)

    def _of_two(self, first: _Time, second: _Time) -> tuple[list[_Time], list[_Time]]:
        """Two times that no word marks: the later against the earlier, or else both as one period."""
        is_listed = self.sentence.joins(first.span, second.span, "list")
        is_contrast = self.about_a_change and self._is_a_contrast(first, second)
        if (
            self.sentence.says("comparison", "comparing", "each_alone")
            or second.first.relative
            or is_contrast
            or (is_listed and self.side_by_side)
        ):
            earlier, later = sorted((first, second), key=lambda time: (not time.first.relative, self._days(time)))
            return [later], [earlier]
        both = _Time(first.first, second.first)
        return [both] if is_listed and self._is_a_step(both) else [first, second], []

    def _once(self, times: list[_Time]) -> list[_Time]:
        """A time may be said twice, and the second is the more exact: "Obon (August 8 to 17)"."""
        if len(times) != 2 or any(map(_is_an_offset, times)):
            return times
        is_a_gloss = self.sentence.joins(times[0].span, times[1].span, "gloss")
        return times[1:] if is_a_gloss or self._days(times[0]) == self._days(times[1]) else times

    def _timing(
        self, asked: _Time | None, period: Period | None, against: _Time | None, baseline: Period | None
    ) -> Timing:
        notes = []
        if asked and (words := self.sentence.quote(asked.span)) != str(period):
            notes.append(self.say("notes.period", words=words, period=period, latest=self.dater.latest))
        for time in filter(None, (asked, against)):
            if time.first.fiscal and (name := self.dater.calendar.fiscal_name(self.dater.days(time.first))):
                notes.append(self.say("notes.fiscal", words=self.sentence.quote(time.first.span), name=name))
            elif time.first.quarter and not time.first.april:
                notes.append(self.say("notes.calendar", words=self.sentence.quote(time.first.span)))
        if not asked and period and not self.earlier:
            notes.append(self.say("notes.chosen_period", period=period))
        if not (against and baseline):
            return Timing(period, USUAL, tuple(notes))
        reference = self._reference(against, period, baseline)
        said = self.say(f"notes.{reference.kind}", words=self.sentence.quote(against.span), period=baseline)
        return Timing(period, reference, (*notes, said))

    def _reference(self, against: _Time, period: Period | None, days: Period) -> Reference:
        """Days that are named by how far back they lie are counted afresh when the period changes."""
        phrase = against.first
        if period and _is_an_offset(against) and (phrase.back or 1) == 1:
            if phrase.unit == Unit.YEAR and not phrase.count:
                return Reference(kind="last_year", period=days)
            is_as_long = days == self.dater.calendar.previous(period)
            is_so_far = phrase.unit and self.dater.whole(Unit(phrase.unit), period.end).start == period.start
            if is_as_long or (
                is_so_far and period.end == self.dater.latest and days.end + timedelta(1) == period.start
            ):
                return Reference(kind="previous", period=days)
        return Reference(kind="range", period=days)

    def _is_baseline(self, time: _Time) -> bool:
        sentence, phrase = self.sentence, time.first
        if phrase.compares or phrase.same or sentence.is_marked(time.span, "baseline"):
            return True
        if self.earlier and sentence.says("also") and not sentence.claimed("metric", "value", "area", "dimension"):
            return True
        if _is_an_offset(time) and phrase.unit != Unit.DAY and sentence.comes_after(time.span, "before_offset"):
            return True
        if time.last or phrase.day:
            return sentence.comes_before(time.span, "after_then")
        # "Down from last week" compares, but "down from March 3" and "from January to March" do not.
        is_an_origin = (
            phrase.relative
            and self.about_a_change
            and (sentence.is_marked(time.span, "since") or sentence.is_marked(time.span, "start"))
        )
        return (
            bool(is_an_origin)
            or sentence.is_marked(time.span, "change")
            or sentence.comes_before(time.span, "after_then")
        )

    def _is_a_contrast(self, first: _Time, second: _Time) -> bool:
        """Whether an earlier time sets the scene: "January was fine, so why did it fall in February?".

        So does one that a change is from: 「1月の注文が12月から減った」.
        """
        is_turn = self.sentence.holds(Span(first.span.end, second.span.start), "clause", "why", "stop")
        earlier, later = self._days(first), self._days(second)
        if later.end < earlier.start and any(self.sentence.is_marked(second.span, role) for role in ("since", "start")):
            return earlier.days > 1
        # One day is no baseline for a week: it is the day of something that happened.
        return is_turn and earlier.end < later.start and (earlier.days > 1 or later.days == 1)

    def _is_a_move(self, time: _Time) -> bool:
        """ "From January to February" is a change between the two, where "Jan-Feb" is both of them."""
        is_dashed = time.last and len(self.sentence.between(time.first.span, time.last.span).strip(". ")) < 2
        return not is_dashed and self._is_a_step(time)

    def _is_a_step(self, time: _Time) -> bool:
        """Whether a range is two neighbouring weeks or months, as in "fell from January to February"."""
        if not time.last:
            return False
        start, end = self.dater.range(time.first, time.last)
        return start.days >= 7 and (end.start - start.end).days == 1

    def _days(self, time: _Time) -> Period:
        if time.last:
            start, end = self.dater.range(time.first, time.last)
            found = Period(start.start, end.end)
        else:
            found = self.dater.days(time.first)
            if time.first.day and found.days == 1 and time.first.weekday not in (None, found.start.weekday()):
                weekday = self.say.entry("ask.weekdays")[found.start.weekday()]
                raise self.sentence.unclear("wrong_weekday", time.span, day=found, weekday=weekday)
        # Days that the user spelt out are never trimmed, but "March" in the middle of March is the month so far.
        closing = time.last or time.first
        return found if closing.day and closing.week_of is None else self._so_far(found)

    def _so_far(self, period: Period) -> Period:
        return (
            Period(period.start, self.dater.latest)
            if self.dater.latest in period and not self.dater.looks_ahead
            else period
        )

    def _period(self, time: _Time) -> Period:
        # After a week or a month, "and last year?" is the same days of that year.
        is_a_year_back = (
            time.first.unit == Unit.YEAR and self.earlier and self.earlier.days < _HALF_A_YEAR and not time.first.count
        )
        if (
            (time.first.relative or (is_a_year_back and not self.sentence.claimed(*_STEPS)))
            and self.earlier
            and _is_an_offset(time)
        ):
            return self._before(self.earlier, time.first)
        if time.first.said.keys() == {"relative"} or (time.first.relative and (time.first.back or 0) < 0):
            raise self.sentence.unclear("no_origin", time.span)
        found = self._near_the_last(time) or self._days(time)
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

    def _near_the_last(self, time: _Time) -> Period | None:
        """After February, "the 11th" is in February. After November 2024, "December" is that year's."""
        if (
            not self.earlier
            or time.last
            or self.dater.looks_ahead
            or not time.first.said.keys() <= {"day", "month", "quarter"}
        ):
            return None
        later = self.earlier.end + timedelta(_HALF_A_YEAR)
        inside, near = (
            replace(self.dater, latest=min(end, self.dater.latest)).days(time.first)
            for end in (self.earlier.end, later)
        )
        if inside.start in self.earlier:
            return self._so_far(inside)
        return None if time.first.said.keys() == {"day"} else self._so_far(near)

    def _present(self, against: _Time) -> Period | None:
        """The period that a comparison implies when the question names none."""
        if not _is_an_offset(against):
            return None
        phrase = against.first
        if phrase.count:
            return self.dater.days(phrase)
        if phrase.same == Unit.MONTH:
            return self._so_far(self.dater.whole(Unit.MONTH, self.dater.latest))
        if phrase.unit == Unit.YEAR and self.sentence.claimed(*_STEPS):
            return self._so_far(self.dater.whole(Unit.YEAR, self.dater.latest))
        if phrase.unit in (None, Unit.YEAR):
            return Period.ending(self.dater.latest, 7)
        return self._so_far(self.dater.whole(Unit(phrase.unit or 0), self.dater.latest))

    def _baseline(self, time: _Time, period: Period | None) -> Period:
        phrase = time.first
        if not period:
            return self._days(time)
        if not _is_an_offset(time):
            found = self._days(time)
            if found == period and (phrase.past or phrase.unit == Unit.YEAR):  # "this May against last May"
                return self._before(period, TimePhrase(phrase.span, unit=Unit.YEAR, back=1))
            # "December 2024 against November" means the nearest November, before or after.
            horizon = min(period.end + timedelta(_HALF_A_YEAR), self.dater.latest) if found != period else period.end
            is_later = found.start > period.end and not time.first.unit
            return (
                replace(self, dater=replace(self.dater, latest=horizon))._days(time)
                if is_later or found == period
                else found
            )
        if (
            phrase.relative
            and phrase.unit in _LONGEST
            and not phrase.count
            and period.days > _LONGEST[phrase.unit] * (phrase.back or 1)
        ):
            raise self.sentence.drop_or_not("longer_than_step", time.span)
        if phrase.relative or phrase.same or phrase.count or phrase.unit == Unit.YEAR:
            return self._before(period, phrase)
        found = self._days(time)
        return found if found.end < period.start else self._before(period, phrase)

    def _before_its_neighbour(self, asked: _Time, against: _Time, period: Period) -> tuple[Period, Period] | None:
        """In March, "March vs April" can only be last year's two months."""
        first, second = asked.first, against.first
        if first.said.keys() == second.said.keys() == {"month"} and second.month == (first.month or 0) % 12 + 1:
            later = self._days(against)
            return (self.dater.calendar.previous(later), later) if later.end < period.start else None
        return None

    def _before(self, period: Period, phrase: TimePhrase) -> Period:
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


def _is_an_offset(time: _Time) -> bool:
    """Whether a time says only how far back it is, as "last year" does and "December last year" does not."""
    phrase = time.first
    only_offset = phrase.said.keys() <= {"unit", "back", "count", "relative", "compares", "same"}
    return not time.last and only_offset and bool(phrase.relative or phrase.back)
