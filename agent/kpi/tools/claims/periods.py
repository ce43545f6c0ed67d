"""The days that a text names. It often leaves out the year, which is then taken from the figure in question."""

import re
from calendar import month_abbr, monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from kpi.period import Period
from kpi.tools.figures import DAY, MONTH, YEAR

_MONTHS = [name.lower() for name in month_abbr]
_TO = r" ?(?:\.\.|[-–—~〜]|to|through|and|から) ?"
_SPELLINGS = [
    re.compile(spelling, re.ASCII)
    for spelling in (
        rf"(?P<y>{YEAR})[-/](?P<m>\d\d?)[-/](?P<d>\d\d?)"
        rf"(?:{_TO}(?:(?P<y2>{YEAR})[-/])?(?:(?P<m2>\d\d?)[-/])?(?P<d2>\d\d)(?![\d%]|[.,]\d))?",
        rf"(?:(?P<y>{YEAR})年)?(?P<m>\d\d?)月(?P<d>\d\d?)"
        rf"(?:日?{_TO}(?:(?P<y2>{YEAR})年)?(?:(?P<m2>\d\d?)月)?(?P<d2>\d\d?))?日",
        rf"(?P<m>{MONTH}) (?P<d>{DAY})(?:,? (?P<y>{YEAR}))?"
        rf"(?:{_TO}(?:(?P<m2>{MONTH}) )?(?P<d2>{DAY})(?:,? (?P<y2>{YEAR}))?)?",
        rf"(?<![\d.,])(?P<d>{DAY})(?:(?: (?P<m>{MONTH}))?{_TO}(?P<d2>{DAY}))?"
        rf" (?:of )?(?P<m2>{MONTH})(?:,? (?P<y2>{YEAR}))?",
        rf"(?<![\d.,/])(?P<m>1[0-2]|0?[1-9])/(?P<d>{DAY})(?:{_TO}(?:(?P<m2>\d\d?)/)?(?P<d2>{DAY}))?",
        rf"(?P<y>{YEAR})[-/](?P<m>0[1-9]|1[0-2])(?!\d)",
        rf"(?:(?P<y>{YEAR})年)?(?P<m>\d\d?)月?[~〜–-](?P<m2>\d\d?)月",
        rf"(?:(?P<y>{YEAR})年)?(?<![\d.])(?P<m>\d\d?)月",
        rf"\b(?P<m>{MONTH})(?:[-–](?P<m2>{MONTH}))?(?:,? (?P<y2>{YEAR}))?",
        rf"(?<![\d.,¥$])(?P<y>{YEAR})(?:年|(?![\d%]|[.,]\d))",
    )
]


@dataclass(frozen=True)
class Days:
    """From one year, month and day to another. Each is None where the text doesn't give it."""

    first: tuple[int | None, int | None, int | None]
    last: tuple[int | None, int | None, int | None]

    @property
    def is_one_day(self) -> bool:
        return self.first == self.last and self.first[2] is not None

    def near(self, period: Period) -> Period | None:
        """These days, in the year that puts them nearest to `period`."""
        (year, month, day), (last_year, last_month, last_day) = self.first, self.last
        month, last_month = month or 1, last_month or 12
        turns = last_month < month
        years = (
            [year] if year else [last_year - turns] if last_year else range(period.end.year - 1, period.end.year + 2)
        )
        found = []
        for each in years:
            try:
                until = last_year or each + turns
                start, end = (
                    date(each, month, day or 1),
                    date(until, last_month, last_day or monthrange(until, last_month)[1]),
                )
            except ValueError:
                continue
            found += [Period(start, end)] if start <= end else []
        return min(found, key=lambda each: abs((each.start - period.start).days), default=None)


def days_in(text: str) -> Iterator[tuple[int, int, Days]]:
    """The start, end and days of each date, range, month and year.

    >>> [days.last for *_, days in days_in("Mar 9–15, 2026, or 2月")]
    [(2026, 3, 15), (None, 2, None)]
    """
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text):
            parts = {name: _number(written) for name, written in match.groupdict().items() if written}
            first = parts.get("y"), parts.get("m") or parts.get("m2"), parts.get("d")
            last = parts.get("y2"), parts.get("m2") or first[1], parts.get("d2") or first[2]
            if first[1:] == last[1:]:
                first = last = (first[0] or last[0], *first[1:])
            yield match.start(), match.end(), Days(first, last)
        text = spelling.sub(lambda match: " " * len(match[0]), text)


def _number(written: str) -> int:
    return _MONTHS.index(written[:3].lower()) if written[0].isalpha() else int(written.rstrip("stndrh"))
