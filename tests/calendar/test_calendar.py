from datetime import date

import pytest

from kpi.calendar import Calendar, step_back
from kpi.period import Period


@pytest.mark.parametrize(
    ("grain", "first_weekday", "period"),
    [
        ("day", 0, "2026-03-14"),
        ("week", 0, "2026-03-02..2026-03-08"),
        ("week", 6, "2026-03-08..2026-03-14"),
        ("month", 0, "2026-02"),
    ],
)
def test_the_latest_period_is_a_complete_one(grain, first_weekday, period):
    assert Calendar(first_weekday=first_weekday).last_complete(grain, date(2026, 3, 14)) == Period.parse(period)


@pytest.mark.parametrize(
    ("period", "previous"),
    [
        ("2026-03", "2026-02"),
        ("2026-01..2026-03", "2025-10..2025-12"),
        ("2026-03-09..2026-03-15", "2026-03-02..2026-03-08"),
        ("2026-03-01..2026-03-10", "2026-02-19..2026-02-28"),
    ],
)
def test_the_previous_period_is_as_many_months_or_days(period, previous):
    assert Calendar().previous(Period.parse(period)) == Period.parse(previous)


def test_a_day_that_a_month_lacks_becomes_its_last():
    assert step_back(date(2024, 3, 31), "month", 1) == date(2024, 2, 29)
    assert step_back(date(2024, 2, 29), "year", 1) == date(2023, 2, 28)
