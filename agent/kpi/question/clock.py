"""Hours of the day in a question: "yesterday 14:00 to 17:00", "between 2 and 5pm", 「昨日の14時から17時」."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time

from kpi.hours import HOUR, Hours
from kpi.period import Period
from kpi.question import vocabulary
from kpi.question.sentence import Sentence, cover
from kpi.question.time_phrases import TimePhrase


def without_hours(phrases: Sequence[TimePhrase]) -> list[TimePhrase]:
    days = (replace(each, hour=None, noon=None) for each in phrases)
    return [each for each in days if each.said]


def read_hours(sentence: Sentence, phrases: Sequence[TimePhrase], days: Period | None) -> Hours | None:
    """One time is that hour. A range that ends before it starts runs past midnight."""
    if not (clocks := [each for each in phrases if each.hour is not None]):
        return None
    first, last, words = clocks[0], clocks[-1], cover([each.span for each in clocks])
    gap = sentence.between(first.span, last.span)
    is_range = len(clocks) == 2 and (vocabulary.joins("time_range", gap) or vocabulary.joins("time_and", gap))
    is_open = not is_range and any(sentence.is_marked(words, role) for role in ("since", "after", "until"))
    has_own_days = all(without_hours([each]) for each in clocks) and is_range
    if not days or (days.days > 1 and not has_own_days) or is_open or (clocks[1:] and not is_range):
        raise sentence.unclear("hours", words)
    end = _hour(last, last.noon)
    # "2 to 5pm" begins in the afternoon, and "11 to 2pm" in the morning.
    start = _hour(first, last.noon if first.noon is None and _hour(first, last.noon) <= end else first.noon)
    if first.noon and last.noon is None and end < 12 and end + 12 > start:
        end += 12
    if max(start, end) > 24:
        raise sentence.unclear("hours", words)
    opening = datetime.combine(days.start, time()) + start * HOUR
    closing = datetime.combine(days.end, time()) + (end if is_range else start + 1) * HOUR
    return Hours(opening, closing if closing > opening else closing + 24 * HOUR)


def _hour(phrase: TimePhrase, noon: int | None) -> int:
    hour = phrase.hour or 0
    return hour if noon is None or hour > 12 else hour % 12 + noon
