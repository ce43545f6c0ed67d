"""Time phrases read beside their neighbours: each is completed, and the two ends of a range are paired."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from kpi.language import Language
from kpi.question.sentence import Sentence, Span
from kpi.question.time_phrases import TimePhrase, Unit

_PARTS = {"half", "third", "week", "in_a_frame"}


@dataclass(frozen=True)
class Time:
    """One phrase, or the two ends of a range."""

    first: TimePhrase
    last: TimePhrase | None = None

    @property
    def span(self) -> Span:
        return Span(self.first.span.start, (self.last or self.first).span.end)

    @property
    def is_an_offset(self) -> bool:
        """Whether it says only how far back it is, as "last year" does and "December last year" does not."""
        phrase = self.first
        only_offset = phrase.said.keys() <= {"unit", "back", "count", "relative", "compares", "same"}
        return not self.last and only_offset and bool(phrase.relative or phrase.back)


def times_of(sentence: Sentence, phrases: Sequence[TimePhrase], language: Language) -> list[Time]:
    return _pair_up(sentence, _settle_order(sentence, _completed(sentence, phrases), language))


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
        elif last and last.is_only_a_part and said & _PARTS:
            done[-1] = replace(last, **{name: value for name, value in phrase.said.items() if name not in _PARTS})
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


def _pair_up(sentence: Sentence, phrases: Sequence[TimePhrase]) -> list[Time]:
    times: list[Time] = []
    for phrase in phrases:
        if times and not times[-1].last and _is_a_range(sentence, times[-1].first, phrase):
            times[-1] = Time(times[-1].first, phrase)
        else:
            times.append(Time(phrase))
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
