"""Fiscal periods as people write them, in flags and in questions: FY2026 Q2, last fiscal quarter, 今期, 上期."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from kpi.calendar.fiscal import Fiscal
from kpi.period import Period

_BACK = {"this": 0, "current": 0, "last": 1, "previous": 1, "prior": 1, "next": -1}
_BACK |= {"今": 0, "当": 0, "本": 0, "前": 1, "昨": 1, "先": 1, "前々": 2, "前前": 2, "一昨": 2, "来": -1, "翌": -1}
_GRAINS = {"year": "year", "half": "half", "quarter": "quarter", "period": "month", "month": "month", "week": "week"}
_GRAINS |= {
    "q": "quarter",
    "h": "half",
    "p": "month",
    "四半期": "quarter",
    "半期": "half",
    "期": "year",
    "年度": "year",
}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_ORDINALS |= {"一": 1, "二": 2, "三": 3, "四": 4, "上": 1, "下": 2}

_WHICH, _WHICH_JA = "this|current|last|previous|prior|next", "前々|前前|一昨|今|当|本|前|昨|先|来|翌"
_NUMBERED = r"(?:fy|fiscal(?: year)?) ?'?(?P<year>\d{4}|\d\d)(?!\d)|(?P<year_ja>\d{4})年度"
_RELATIVE = (
    rf"(?P<which>{_WHICH}) (?:fiscal year|financial year|fy)(?:'s)?|(?P<which_ja>{_WHICH_JA})(?:期|年度)(?![間待比末])"
)
_PART = (
    r"(?:fiscal )?(?:(?P<letter>[qhp]) ?(?P<number>\d\d?)(?!\d)|(?P<number_first>[1-4])(?P<letter_last>[qh])"
    r"|(?P<ordinal>first|second|third|fourth|1st|2nd|3rd|4th) (?:fiscal )?(?P<word>quarter|half))"
    r"|第(?P<number_ja>[1-4一二三四])四半期|(?P<half_ja>[上下])半?期"
)
_YEAR = f"(?:{_NUMBERED}|{_RELATIVE})"
_UNIT = rf"(?P<which>{_WHICH}) (?:(?P<fiscal>fiscal|financial) )?(?P<word>half|quarter|period|month|week)"
_UNIT_JA = rf"(?P<which_ja>{_WHICH_JA})(?P<word>四半期|半期)"
_FORMS = [
    re.compile(rf"(?<![a-z0-9])(?:{form})(?![a-z])", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/ の]*(?:{_PART})",
        rf"(?:{_PART})(?:,| of| in|-)? ?{_YEAR}",
        rf"(?P<plain_year>\d{{4}})[-/ 年]*の?(?:{_PART})",
        rf"(?:{_PART})(?:,| of|-)? ?(?P<plain_year>\d{{4}})(?![-/\d])",
        _UNIT,
        _UNIT_JA,
        _YEAR,
        _PART,
    )
]


@dataclass(frozen=True)
class FiscalName:
    """`start` and `end` are its place in the text."""

    start: int
    end: int
    grain: str
    year: int | None = None
    number: int | None = None
    """Within the year."""
    back: int | None = None
    """How many years back or, with no `number`, how many units of its grain."""
    could_be_calendar: bool = False
    """Whether nothing in it says fiscal, as in Q2. It is fiscal then only where the business has such a calendar."""

    def days(self, fiscal: Fiscal, latest: date) -> Period | None:
        """`latest` is the last day of data. With no year, it is the last such unit that has begun by then."""
        if self.year is not None:
            return fiscal.at(self.year, self.grain, self.number or 1)
        if self.number is None:
            return _counted_back(fiscal, self.grain, self.back or 0, latest)
        for back in (0, 1) if self.back is None else (self.back,):
            year = _counted_back(fiscal, "year", back, latest)
            parts = fiscal.parts(year, self.grain)[self.number - 1 : self.number] if year and self.number else []
            if parts and (self.back is not None or parts[0].start <= latest):
                return parts[0]
        return None


def find_fiscal_names(text: str) -> list[FiscalName]:
    """In the order of the text, which must be in NFKC form.

    >>> [(each.grain, each.year, each.number) for each in find_fiscal_names("FY26 Q2 against 2025年度上期")]
    [('quarter', 2026, 2), ('half', 2025, 1)]
    """
    found: list[FiscalName] = []
    for name in _candidates(text):
        if all(name.end <= other.start or other.end <= name.start for other in found):
            found.append(name)
    return sorted(found, key=lambda each: each.start)


def _candidates(text: str) -> Iterator[FiscalName]:
    for match in (match for form in _FORMS for match in form.finditer(text)):
        said = {name: value.lower() for name, value in match.groupdict().items() if value}

        def first(*names: str, said: dict[str, str] = said) -> str:
            return next((said[name] for name in names if name in said), "")

        year, which = first("year", "year_ja", "plain_year"), first("which", "which_ja")
        number = first("number", "number_first", "ordinal", "number_ja", "half_ja")
        implied = "quarter" if "number_ja" in said else "half" if "half_ja" in said else "year"
        grain = _GRAINS.get(first("letter", "letter_last", "word"), implied)
        is_marked = re.search(r"(?i)fy|fiscal|financial|年度", match[0]) or grain == "year" or (which and number)
        # "Last month" is the calendar's, and "P3" or "last period" may be anything.
        if is_marked or grain in ("quarter", "half"):
            yield FiscalName(
                *match.span(),
                grain,
                year=int(year) + 2000 * (len(year) == 2) if year else None,
                number=_ORDINALS.get(number) or int(number) if number else None,
                back=_BACK.get(which),
                could_be_calendar=not is_marked,
            )


def _counted_back(fiscal: Fiscal, grain: str, back: int, latest: date) -> Period | None:
    """Counting from the day after the data makes "last quarter" the one that has just ended."""
    for day in (latest + timedelta(back > 0), latest):
        if unit := fiscal.holding(grain, day):
            return fiscal.before(unit, grain, back - (back > 0 and day == latest))
    return None
