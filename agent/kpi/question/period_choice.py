"""Which of a question's times are its period and its reference, given what it asks for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from kpi.errors import InputError
from kpi.language import language_of
from kpi.period import Period
from kpi.question import arithmetic
from kpi.question.cues import MOVES
from kpi.question.dating import Dater
from kpi.question.sentence import Sentence, Span
from kpi.question.setting import Setting
from kpi.question.side_remarks import times_of_asking, undated_event
from kpi.question.time_phrases import TimePhrase, find_time_phrases
from kpi.question.timing import Timing, read_timing
from kpi.request import Request

_DAYS_OF_VALUES = 366
_EVENTS_OFFERED = 3
_NO_TIMES = ("action", "metric", "area", "value", "suspect", "amount", "analysis", "courtesy", *arithmetic.KINDS)


@dataclass(frozen=True)
class Times:
    setting: Setting
    sentence: Sentence

    def phrases(self) -> list[TimePhrase]:
        """Found afresh each time, since a value such as "Black Friday sale" may have taken some words since."""
        calendar = self.setting.workspace.calendar
        return find_time_phrases(self.sentence.without(*_NO_TIMES), calendar.country, lambda: bool(calendar.fiscal))

    def claim(self) -> None:
        """ "The December update" is no time, but the name of an action whose days memory knows."""
        sentence = self.sentence
        for phrase in self.phrases():
            may_be_a_name = sentence.analysis == "impact" and phrase.said.keys() == {"month"}
            is_a_name = may_be_a_name and sentence.comes_before(
                phrase.span, "after_naming", hiding=("metric", "analysis")
            )
            sentence.claim(phrase.span, "action" if is_a_name else "time")

    def passing(self) -> list[Span]:
        return [each.span for each in times_of_asking(self.sentence, self.phrases())]

    def read(self, metric: str, asked: str, previous: Request | None, *, is_split: bool = False) -> Timing:
        sentence, workspace, passing = self.sentence, self.setting.workspace, self.passing()
        if not (phrases := [each for each in self.phrases() if each.span not in passing]):
            return Timing()
        # A forecast "by the end of March" is of March, and so is a monthly figure at that time.
        ends = [each for each in phrases if (each.third == 3 or each.closing) and each.said.keys() - {"third", "past"}]
        if ends and (asked == "forecast" or workspace.metrics.formula(metric).grain == "month"):
            phrases = [replace(each, third=None, closing=None) if each in ends else each for each in phrases]
        is_one_period = is_split or sentence.claimed("goal", *arithmetic.KINDS) or sentence.says("summed")
        timing = read_timing(
            sentence,
            phrases,
            Dater(self.setting.latest_day(metric), workspace.calendar, looks_ahead=asked == "forecast"),
            language_of(sentence.written),
            about_a_change=asked == "diagnosis" or bool(sentence.claimed(*MOVES, "change")),
            side_by_side=asked == "values" and not is_one_period,
            earlier=sentence.given.period or (self._days_of(previous, metric) if previous else None),
        )
        return self._in_force(timing, metric) if asked == "impact" else timing

    def days_of_values(self, metric: str) -> Period:
        """From a year before anything that is asked about, so that a value which has vanished is still found."""
        latest, previous = self.setting.latest_day(metric), self.setting.previous
        periods = [Period(latest, latest), self.sentence.given.period, previous and previous.period]
        # Times are read properly once the values have taken their words; here they only bound the query.
        with suppress(InputError):
            timing = self.read(metric, "diagnosis", previous)
            periods += [timing.period, timing.reference.period]
        return Period(min(each.start for each in periods if each) - timedelta(_DAYS_OF_VALUES), latest)

    def refuse_if_undated(self, unused: Sequence[Span]) -> None:
        """Ask for the days of an event that sets the time, and offer those that the team's memory has for it."""
        sentence = self.sentence
        if not (event := undated_event(sentence, [*unused, *sentence.claimed("suspect")])):
            return
        words = " ".join(sentence.quote(each) for each in sentence.phrases() if each.overlaps(event))
        found = self.setting.workspace.memory.search(words) if words else []
        # What dbt reported may quote rows, and this message can reach a model.
        days = {each.date: each for each in found if each.date and each.kind == "event" and each.source != "dbt"}
        known = {str(Period(day, day + timedelta(6))): days[day].text[:60] for day in list(days)[:_EVENTS_OFFERED]}
        offer = "".join(sentence.say("ask.event", period=period, text=text) for period, text in known.items())
        raise sentence.unclear("undated", event, list(known), offer=offer)

    def _days_of(self, previous: Request, metric: str) -> Period | None:
        """A review that names no days is of the last whole week or month."""
        if previous.period or previous.analysis != "review":
            return previous.period
        calendar, after = self.setting.workspace.calendar, self.setting.latest_day(metric) + timedelta(1)
        return calendar.previous(calendar.whole(previous.grain or "week", after))

    def _in_force(self, timing: Timing, metric: str) -> Timing:
        """An action that began on a day has lasted since, unless memory knows it and its end."""
        day = timing.period
        if not day or day.days > 1 or self.sentence.says("one_off"):
            return timing
        if any(each.date == day.start for each in self.setting.workspace.memory.events(day)):
            return timing
        since = Period(day.start, max(day.start, self.setting.latest_day(metric)))
        return replace(timing, period=since, notes=(self.sentence.say("notes.in_force", period=since),))
