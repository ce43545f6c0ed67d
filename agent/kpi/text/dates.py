"""Dates and ranges of dates as people type them, in English and Japanese."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import cache
from typing import Literal

from kpi.errors import InputError

Order = Literal["month_first", "day_first"]

YEARS = range(1900, 2201)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_SPELLINGS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
    r"(?:(?P<year>\d{4}) ?年 ?|令和(?P<reiwa>\d{1,2})年)?(?P<month>\d{1,2}) ?月 ?(?P<day>\d{1,2}) ?日",
    r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
    r"(?P<day>\d{1,2})\.(?P<month>\d{1,2})\.(?P<year>\d{4})",
    r"(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})(?P=mark)(?P<year>\d{4}|\d\d)",
    rf"{_DAY}[-/]{_MONTH}[-/](?P<year>\d{{4}}|\d\d)",
    rf"(?:{_DAY} ?[-~] ?)(?P<until>\d{{1,2}}) {_MONTH},? (?P<year>\d{{4}})",
    rf"{_DAY}\.? (?:of )?{_MONTH}(?:,? (?P<year>\d{{4}}))?",
    rf"{_MONTH} {_DAY}(?: ?[-~] ?(?P<until>\d{{1,2}})(?=,? \d{{4}}))?(?:,? (?P<year>\d{{4}}))?",
    r"(?P<first>\d{1,2})[-/](?P<second>\d{1,2})(?![-/]\d)",
)
_AFTER_A_DATE = (
    rf"(?: ?\((?:{_WEEKDAY}|[月火水木金土日](?:曜日?|・?祝)?)\))?"
    r"(?:(?:t|,? | at )(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?(?: ?(?P<half>[ap])m\b)?"
    r"(?P<zone>z\b| ?(?:utc|jst)\b| ?[-+]\d\d:?\d\d(?![-\d]))?)?"
)
_UNTIL = r" ?(?:\.\.\.?|--?|~|→|to|until|through|から) ?"
# One character for one, so that a position in the plain form is a position in the original.
_PLAIN = str.maketrans(
    "０１２３４５６７８９／．－（）：　\xa0–—−‑〜～ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "0123456789/.-():  ----~~abcdefghijklmnopqrstuvwxyz",
)


@dataclass(frozen=True)
class Dated:
    """The dates at the start of a text, and what follows them."""

    start: date
    end: date | None
    rest: str
    start_time: time | None = None
    """None too for a time that names its zone, which may not be the business's."""


def leading_dates(text: str, *, year: int | None = None, order: Order | None = None) -> Dated | None:
    """The date or range that `text` begins with, if it does. `year` serves dates that have none.

    >>> leading_dates("2026年3月1日〜15日 Spring sale").end
    datetime.date(2026, 3, 15)
    """
    plain = text[:120].translate(_PLAIN)
    first = _match(plain, 0)
    if not first:
        return None
    joint = re.compile(_UNTIL).match(plain, first.end())
    second = _match(plain, joint.end()) if joint else None
    known_year = _year(first) or (second and _year(second)) or year
    if not known_year:
        if "first" in first.groupdict():
            return None  # "3/4 of visits" and "2-3 days" are not dates.
        raise InputError(f"The date {first[0]!r} has no year. Write it as in 2026-03-07.")
    start = _date(first, known_year, order)
    end, position = None, first.end()
    if until := first.groupdict().get("until"):
        end = _on_the_calendar(start.year, start.month, int(until), first[0])
    elif second:
        # A short end follows its start's spelling: 2026-03-01..04-05.
        end = _date(second, known_year, "month_first" if not _year(second) and "month" in first.groupdict() else order)
        position = second.end()
        if end < start and not _year(second) and end.month < start.month:
            end = _on_the_calendar(end.year + 1, end.month, end.day, second[0])
        elif end < start and not _year(first):
            start = _on_the_calendar(start.year - 1, start.month, start.day, first[0])
    elif joint and (day := re.compile(r"(\d{1,2})日").match(plain, joint.end())):
        end, position = _on_the_calendar(start.year, start.month, int(day[1]), day[0]), day.end()
    if end and end < start:
        raise InputError(f"{text[:position]!r} ends before it starts. Put the earlier day first.")
    return Dated(start, end, text[position:].removeprefix("まで"), _time(first))


def read_dates(text: str, *, order: Order | None = None) -> Dated:
    """A date or a range that stands alone, as in a flag or a cell."""
    found = leading_dates(" ".join(text.split()), order=order)
    if not found or found.rest.strip(" ~〜～"):
        raise InputError(f"Can't read the date {text[:60]!r}. Write it as in 2026-03-07.")
    return found


def read_day(text: str, today: date) -> Dated:
    """What a flag gives: a date, a range, `today` or `yesterday`."""
    ago = {"today": 0, "今日": 0, "yesterday": 1, "昨日": 1}.get(text.strip().lower())
    return read_dates(text) if ago is None else Dated(today - timedelta(ago), None, "")


def order_of(cells: Iterable[str]) -> Order | None:
    """Whether a file puts the day or the month first, if its dates leave no doubt."""
    pairs = [found for cell in cells if (found := _match(cell.strip().translate(_PLAIN), 0))]
    numbers = [(int(each["first"]), int(each["second"])) for each in pairs if "first" in each.groupdict()]
    day_first, month_first = any(a > 12 for a, _ in numbers), any(b > 12 for _, b in numbers)
    return None if day_first == month_first else "day_first" if day_first else "month_first"


@cache
def _pattern(spelling: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{_WEEKDAY},? )?{spelling}(?:(?<=日)|(?![\d%])){_AFTER_A_DATE}", re.ASCII)


def _match(plain: str, position: int) -> re.Match[str] | None:
    if not any(map(str.isdigit, plain[position : position + 24])):
        return None
    return next(filter(None, (_pattern(spelling).match(plain, position) for spelling in _SPELLINGS)), None)


def _year(found: re.Match[str]) -> int | None:
    parts = found.groupdict()
    if parts.get("reiwa"):
        return 2018 + int(parts["reiwa"])
    return int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0) if parts.get("year") else None


def _time(found: re.Match[str]) -> time | None:
    if not found["hour"] or found["zone"]:
        return None
    hour = int(found["hour"]) % 12 + 12 * (found["half"] == "p") if found["half"] else int(found["hour"])
    return time(hour, int(found["minute"])) if hour < 24 and int(found["minute"]) < 60 else None


def _date(found: re.Match[str], year: int, order: Order | None) -> date:
    parts = found.groupdict()
    if "first" in parts:
        month, day = int(parts["first"]), int(parts["second"])
        if not order and month != day and max(month, day) <= 12:
            raise InputError(f"{found[0]!r} could have the day or the month first. Write it year first: 2026-03-07.")
        if order == "day_first" or (not order and month > 12):
            month, day = day, month
    else:
        month = _MONTHS.index(parts["name"][:3]) + 1 if "name" in parts else int(parts["month"])
        day = int(parts["day"])
    return _on_the_calendar(_year(found) or year, month, day, found[0])


def _on_the_calendar(year: int, month: int, day: int, written: str) -> date:
    try:
        if year in YEARS:
            return date(year, month, day)
    except ValueError:
        pass
    raise InputError(f"{written!r} is not a day of the calendar. Check the year, the month and the day.")
