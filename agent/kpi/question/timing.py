"""Which of a question's times is the period that it asks about, and which the one that it compares with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kpi.errors import InputError
from kpi.hours import Hours
from kpi.language import Language
from kpi.period import Period
from kpi.question.clock import read_hours, without_hours
from kpi.question.cues import MOVES
from kpi.question.dating import Dater
from kpi.question.sentence import Sentence, Span
from kpi.question.time_baseline import as_reference, baseline_days, before_its_neighbour, implied_period
from kpi.question.time_days import Days
from kpi.question.time_phrases import TimePhrase, Unit
from kpi.question.time_ranges import Time, times_of
from kpi.reference import USUAL, Reference

_YEARS = range(1900, 2201)


@dataclass(frozen=True)
class Timing:
    period: Period | None = None
    reference: Reference = USUAL
    notes: tuple[str, ...] = ()
    hours: Hours | None = None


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
    has_hours = any(phrase.hour is not None for phrase in phrases)
    reader = _Reader(sentence, Days(sentence, dater, earlier, has_hours), about_a_change, side_by_side)
    for phrase in phrases:
        if phrase.refused and not (phrase.refused == "future" and dater.looks_ahead):
            raise sentence.unclear(phrase.refused, phrase.span)
    if has_hours:
        days = without_hours(phrases)
        timing = _read_days(reader, days, language) if days else Timing(earlier)
        hours = read_hours(sentence, phrases, timing.period)
        return replace(timing, hours=hours, period=hours.period if hours else None)
    return _read_days(reader, phrases, language)


def _read_days(reader: "_Reader", phrases: Sequence[TimePhrase], language: Language) -> Timing:
    sentence = reader.sentence
    times = times_of(sentence, phrases, language)
    try:
        timing = reader.read(times)
        periods = filter(None, (timing.period, timing.reference.period))
        if all(day.year in _YEARS for each in periods for day in (each.start, each.end)):
            return timing
    except (ValueError, OverflowError):
        pass
    words = sentence.say("notes.comma").join(sentence.quote(time.span) for time in times)
    raise InputError(sentence.say("refuse.no_such_day", words=words))


@dataclass(frozen=True)
class _Reader:
    sentence: Sentence
    days: Days
    about_a_change: bool
    side_by_side: bool

    def read(self, times: list[Time]) -> Timing:
        against = [time for time in times if self._is_baseline(time)]
        asked = self._once([time for time in times if time not in against])
        if len(asked) == 1 and not against and self.about_a_change and self._is_a_move(asked[0]):
            start, end = self.days.dater.range(asked[0].first, asked[0].last or asked[0].first)
            return self._timing(asked[0], self.days.so_far(end), asked[0], start)
        if len(asked) == 2 and not against:
            asked, against = self._of_two(*asked)
        if len(against) > 1 and all(time.first.relative for time in against):
            asked = against
        for several in (asked, against):
            if len(several) > 1:
                raise self.sentence.one_of("several_times", sorted(time.span for time in several))
        period = self.days.asked_about(asked[0]) if asked else None
        if not against:
            return self._timing(asked[0], period, None, None)
        period = period or self.days.earlier or implied_period(self.days, against[0])
        baseline = baseline_days(self.days, against[0], period)
        if asked and period and (moved := before_its_neighbour(self.days, asked[0], against[0], period)):
            period, baseline = moved
        # "January vs February" is a change from the earlier to the later.
        is_versus = asked and self.sentence.joins(asked[0].span, against[0].span, "versus")
        if period and is_versus and baseline.start > period.end and not self.sentence.claimed(*MOVES):
            period, baseline, asked, against = baseline, period, against, asked
        if not asked and period and (whole := self._without_a_comparison(against[0], period, baseline)):
            return self._timing(against[0], whole, None, None)
        if baseline == period:
            raise self.sentence.unclear("same_days", against[0].span, period=period)
        return self._timing(asked[0] if asked else None, period, against[0], baseline)

    def _without_a_comparison(self, time: Time, period: Period, days: Period) -> Period | None:
        """A lone time that only looks like a baseline: "the same week last year", and "include January"."""
        sentence = self.sentence
        if self.about_a_change or time.first.compares or sentence.says("comparing", "each_alone"):
            return None
        if sentence.says("widening") and 1 in ((period.start - days.end).days, (days.start - period.end).days):
            return Period(min(period.start, days.start), max(period.end, days.end))
        is_alone = time.first.same and not (sentence.says("also") or sentence.is_marked(time.span, "baseline"))
        return days if is_alone else None

    def _of_two(self, first: Time, second: Time) -> tuple[list[Time], list[Time]]:
        """Two times that no word marks: the later against the earlier, or else both as one period."""
        is_listed = self.sentence.joins(first.span, second.span, "list")
        is_contrast = self.about_a_change and self._is_a_contrast(first, second)
        if (
            self.sentence.says("comparison", "comparing", "each_alone")
            or second.first.relative
            or is_contrast
            or (is_listed and self.side_by_side)
        ):
            earlier, later = sorted((first, second), key=lambda time: (not time.first.relative, self.days.of(time)))
            return [later], [earlier]
        both = Time(first.first, second.first)
        return [both] if is_listed and self._is_a_step(both) else [first, second], []

    def _once(self, times: list[Time]) -> list[Time]:
        """A time may be said twice, and the second is the more exact: "Obon (August 8 to 17)"."""
        if len(times) != 2 or any(time.is_an_offset for time in times):
            return times
        is_a_gloss = self.sentence.joins(times[0].span, times[1].span, "gloss")
        return times[1:] if is_a_gloss or self.days.of(times[0]) == self.days.of(times[1]) else times

    def _timing(
        self, asked: Time | None, period: Period | None, against: Time | None, baseline: Period | None
    ) -> Timing:
        notes = []
        if asked and (words := self.sentence.quote(asked.span)) != str(period):
            notes.append(self.sentence.say("notes.period", words=words, period=period, latest=self.days.dater.latest))
        for time in filter(None, (asked, against)):
            if time.first.fiscal and (name := self.days.dater.calendar.fiscal_name(self.days.dater.days(time.first))):
                notes.append(self.sentence.say("notes.fiscal", words=self.sentence.quote(time.first.span), name=name))
            elif time.first.quarter and not time.first.april:
                notes.append(self.sentence.say("notes.calendar", words=self.sentence.quote(time.first.span)))
        if not asked and period and not self.days.earlier:
            notes.append(self.sentence.say("notes.chosen_period", period=period))
        if not (against and baseline):
            return Timing(period, USUAL, tuple(notes))
        reference = as_reference(self.days, against, period, baseline)
        said = self.sentence.say(f"notes.{reference.kind}", words=self.sentence.quote(against.span), period=baseline)
        return Timing(period, reference, (*notes, said))

    def _is_baseline(self, time: Time) -> bool:
        sentence, phrase = self.sentence, time.first
        if phrase.compares or phrase.same or sentence.is_marked(time.span, "baseline"):
            return True
        is_added = sentence.says("also") and not sentence.claimed("metric", "value", "area", "dimension", "why")
        if self.days.earlier and is_added:
            return True
        if time.is_an_offset and phrase.unit != Unit.DAY and sentence.comes_after(time.span, "before_offset"):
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

    def _is_a_contrast(self, first: Time, second: Time) -> bool:
        """Whether an earlier time sets the scene: "January was fine, so why did it fall in February?".

        So does one that a change is from: 「1月の注文が12月から減った」.
        """
        is_turn = self.sentence.holds(Span(first.span.end, second.span.start), "clause", "why", "stop")
        earlier, later = self.days.of(first), self.days.of(second)
        if later.end < earlier.start and any(
            self.sentence.is_marked(second.span, role) for role in ("since", "start", "surpassed")
        ):
            return earlier.days > 1
        # One day is no baseline for a week: it is the day of something that happened.
        return is_turn and earlier.end < later.start and (earlier.days > 1 or later.days == 1)

    def _is_a_move(self, time: Time) -> bool:
        """ "From January to February" is a change between the two, where "Jan-Feb" is both of them."""
        is_dashed = time.last and len(self.sentence.between(time.first.span, time.last.span).strip(". ")) < 2
        return not is_dashed and self._is_a_step(time)

    def _is_a_step(self, time: Time) -> bool:
        """Whether a range is two neighbouring weeks or months, as in "fell from January to February"."""
        if not time.last:
            return False
        start, end = self.days.dater.range(time.first, time.last)
        return start.days >= 7 and (end.start - start.end).days == 1
