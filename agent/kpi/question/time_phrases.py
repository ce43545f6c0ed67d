"""The times that a question names, as written: nothing here knows what day it is."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cache
from typing import Any

from kpi.calendar.fiscal_names import FiscalName, find_fiscal_names
from kpi.question import vocabulary
from kpi.question.holidays import public_holiday_names
from kpi.question.sentence import Span


class Unit(IntEnum):
    DAY = 0
    WEEK = 1
    MONTH = 2
    QUARTER = 3
    YEAR = 4

    @property
    def grain(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class TimePhrase:
    """One time, such as "the second week of last December". Whatever it does not say is None."""

    span: Span
    year: int | None = None
    april: int | None = None  # the year runs from April
    half: int | None = None
    quarter: int | None = None
    month: int | None = None
    third: int | None = None  # early, middle or late
    week: int | None = None  # of the month, or else of the year; -1 is the last
    leading: int | None = None  # the first so many days
    closing: int | None = None  # the last so many days
    day: int | None = None
    weekday: int | None = None
    nth: int | None = None  # which such weekday of the month; -1 is the last
    weekend: int | None = None
    holiday: str | None = None
    unit: int | None = None
    back: int | None = None  # so many units ago
    count: int | None = None  # the latest so many units
    opening: int | None = None  # the first so many, and not the latest
    complete: int | None = None  # whole calendar units
    week_of: int | None = None  # the week that holds (0), starts on (1) or ends on (-1) the day
    run: int | None = None  # so many units in place of that week: "the three months ending in May"
    run_unit: int | None = None
    shift: int | None = None  # days later: "the day after Christmas"
    past: int | None = None  # "last March" is never the present one
    same: int | None = None  # "the same week"; 2 for "the same month"
    relative: int | None = None  # counted from the period asked about: "the week before"
    compares: int | None = None  # a baseline by itself: "year on year"
    either_order: int | None = None  # the month and the day may be the other way round
    bare: int | None = None  # a number, which is a day only at one end of a range
    in_a_frame: int | None = None  # "the first week" says nothing without its month or year
    hour: int | None = None
    noon: int | None = None  # 0 for a.m. and 12 for p.m.
    fiscal: FiscalName | None = None
    refused: str | None = None

    @property
    def said(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def is_only_a_part(self) -> bool:
        """Whether it leaves unsaid what it is a part of, as "the first week" does."""
        return bool(self.in_a_frame) and self.said.keys() <= {"in_a_frame", "week", "half", "leading"}


def find_time_phrases(text: str, country: str | None, has_fiscal: Callable[[], bool] = bool) -> list[TimePhrase]:
    """The times in a folded text, in order. `has_fiscal` says whether the business has a fiscal calendar."""
    pieces: list[TimePhrase] = []
    found = [*_fiscal_pieces(text, has_fiscal), *_pieces(text, country)]
    for piece in sorted(found, key=lambda each: (each.span.start - each.span.end, each.span)):
        if not any(piece.span.overlaps(other.span) for other in pieces):
            pieces.append(piece)
    pieces.sort(key=lambda each: each.span)
    phrases: list[TimePhrase] = []
    for at, piece in enumerate(pieces):
        if piece.bare and not _ends_a_range(pieces, at, text):
            continue
        if phrases and _belong_together(phrases[-1], piece, text):
            first = phrases.pop()
            piece = replace(first, span=Span(first.span.start, piece.span.end), **piece.said)
        phrases.append(piece)
    return [
        phrase for phrase in phrases if phrase.said.keys() - {"third", "same", "week_of", "run", "run_unit", "shift"}
    ]


def _fiscal_pieces(text: str, has_fiscal: Callable[[], bool]) -> Iterator[TimePhrase]:
    """Where there is a fiscal calendar, "Q2" is its second quarter, unless the question says "calendar"."""
    for name in find_fiscal_names(text):
        is_calendar = name.could_be_calendar and vocabulary.pattern("<calendar>").search(text)
        if not is_calendar and has_fiscal():
            yield TimePhrase(Span(name.start, name.end), fiscal=name)


def _pieces(text: str, country: str | None) -> Iterator[TimePhrase]:
    for pattern, fixed in _patterns():
        for match in pattern.finditer(text):
            said = {name.rstrip("_"): vocabulary.number(word) for name, word in match.groupdict().items() if word}
            if "year" in said and ("era" in fixed or len(match["year"]) == 2):
                said["year"] += fixed.get("era", 2000)
            phrase: dict[str, Any] = {name: value for name, value in fixed.items() if name != "era"} | said
            yield TimePhrase(Span(*match.span()), **phrase)
    if vocabulary.pattern("<holiday_hint>").search(text):
        for name in public_holiday_names(country):
            spelling = re.escape(name).replace("'", "'?").replace(r"\.", r"\.?")
            if name[:3] in text and (found := re.search(f"(?<![a-z]){spelling}(?![a-z])", text)):
                yield TimePhrase(Span(*found.span()), holiday=name)


@cache
def _patterns() -> list[tuple[re.Pattern[str], Mapping[str, Any]]]:
    return [
        (vocabulary.pattern(piece["match"]), {name: value for name, value in piece.items() if name != "match"})
        for section in vocabulary.sections("time")
        for piece in section["pieces"]
    ]


def _belong_together(first: TimePhrase, second: TimePhrase, text: str) -> bool:
    gap = text[first.span.end : second.span.start]
    # In "lower than last year in February", February is the period and not a part of the baseline.
    is_baseline = first.back and vocabulary.precedes("before_baseline", text[: first.span.start])
    if is_baseline and gap.strip() and not vocabulary.joins("modifies", gap):
        return False
    if first.count and "(" in gap:
        return False
    if first.compares or second.compares or first.said.keys() & second.said.keys():
        return False
    return bool(vocabulary.pattern("(?: ?<time_glue>)* ?").fullmatch(gap))


def _ends_a_range(phrases: list[TimePhrase], at: int, text: str) -> bool:
    for first, second in (phrases[each : each + 2] for each in (at - 1, at) if 0 <= each < len(phrases) - 1):
        gap = text[first.span.end : second.span.start]
        other = second if first is phrases[at] else first
        is_joined = vocabulary.joins("time_range", gap) or vocabulary.joins("time_and", gap)
        if is_joined and other.day and not other.bare:
            return True
    return False
