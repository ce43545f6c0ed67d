from datetime import date, timedelta

import pytest

from kpi.calendar import Calendar, Fiscal
from kpi.errors import InputError
from kpi.period import Period

LATEST = date(2026, 8, 20)
APRIL = Calendar(find_fiscal=lambda: Fiscal.from_month(4, "start"))
OCTOBER = Calendar(find_fiscal=lambda: Fiscal.from_month(10, "end"))


def retail(*columns):
    """A 4-4-5 spine of three years, which begins and ends in the middle of one. FY2026 starts on 1 February."""
    rows = []
    for offset in range(-400, 500):
        year, week = 2026 + offset // 364, offset % 364 // 7
        quarter = week // 13 + 1
        period = 3 * quarter - 2 + min(week % 13 // 4, 2)
        labels = {"year": year, "quarter": f"FY{year % 100}-Q{quarter}", "bare": f"Q{quarter}", "period": period}
        rows.append((date(2026, 2, 1) + timedelta(offset), *(labels[each] for each in columns)))
    return Calendar(find_fiscal=lambda: Fiscal.from_spine(rows, "end"))


@pytest.mark.parametrize(
    ("calendar", "text", "days"),
    [
        (APRIL, "FY2026 Q2", "2026-07..2026-09"),
        (APRIL, "q4 fy25", "2026-01..2026-03"),
        (APRIL, "FY25 Q3..FY25 Q4", "2025-10..2026-03"),
        (APRIL, "last fiscal quarter", "2026-04..2026-06"),
        (APRIL, "Q3", "2025-10..2025-12"),
        (APRIL, "今期", "2026-04..2027-03"),
        (APRIL, "上期", "2026-04..2026-09"),
        (APRIL, "前期下期", "2025-10..2026-03"),
        (APRIL, "２０２５年度第1四半期", "2025-04..2025-06"),
        (OCTOBER, "FY2026", "2025-10..2026-09"),
        (OCTOBER, "H1 of last fiscal year", "2024-10..2025-03"),
        (Calendar(), "2026 Q2", "2026-04..2026-06"),
        (retail("quarter"), "FY2026 Q2", "2026-05-03..2026-08-01"),
        (retail("quarter"), "FY26-Q1", "2026-02-01..2026-05-02"),
        (retail("quarter"), "上期", "2026-02-01..2026-08-01"),
        (retail("period", "year"), "FY2026 P3", "2026-03-29..2026-05-02"),
        (retail("period", "year"), "last fiscal quarter", "2026-05-03..2026-08-01"),
        (retail("bare", "year"), "FY2025 Q4", "2025-11-02..2026-01-31"),
        (retail("period"), "last fiscal period", "2026-06-28..2026-08-01"),
    ],
)
def test_a_fiscal_period_is_its_days(calendar, text, days):
    assert calendar.parse(text, lambda: LATEST) == Period.parse(days)


@pytest.mark.parametrize(
    ("calendar", "text", "cause"),
    [
        (Calendar(), "FY2026 Q2", "fiscal_year_start"),
        (APRIL, "FY2026 Q5", "has no"),
        (retail("quarter"), "FY2031", "has no"),
        (APRIL, "2026-03-09T14:00..2026-03-09T17:00", "whole days"),
        (APRIL, "some day", "Can't read"),
    ],
)
def test_what_the_calendar_lacks_is_refused(calendar, text, cause):
    with pytest.raises(InputError, match=cause):
        calendar.parse(text, lambda: LATEST)


def test_a_fiscal_period_is_set_against_fiscal_periods():
    calendar = retail("period", "year")
    five_weeks = calendar.parse("FY2026 P3")
    assert calendar.previous(five_weeks) == calendar.parse("FY2026 P2")
    assert calendar.previous(five_weeks).days == 28
    assert calendar.year_before(five_weeks) == calendar.parse("FY2025 P3")
    assert calendar.enclosing(Period.parse("2026-03-29..2026-04-09")) == five_weeks
    assert [calendar.fiscal_name(each) for each in (five_weeks, Period.parse("2026-03"))] == ["FY2026 P3", None]
