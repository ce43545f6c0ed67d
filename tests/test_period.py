from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpi.errors import InputError
from kpi.period import Period


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-01..2024-02-29",
        "2024/2/1 .. 2024/2/29",
        "20240201...20240229",
        "2024-02",
        "Feb 1, 2024..29 Feb 2024",
        "２０２４年２月１日〜２０２４年２月２９日",
    ],
)
def test_spellings_of_one_period(text):
    assert Period.parse(text) == Period(date(2024, 2, 1), date(2024, 2, 29))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("03/04/2024", "day or the month first"),
        ("2023-02-29", "not a day"),
        ("2024-03..2024-01", "ends before"),
        ("0001-01-01", "Check the year"),
        ("1850-02", "1900"),
        ("2024..", "year first"),
    ],
)
def test_a_refusal_names_the_cause(text, words):
    with pytest.raises(InputError, match=words):
        Period.parse(text)


@settings(derandomize=True, deadline=None)
@given(st.dates(date(1900, 1, 1), date(2190, 1, 1)), st.integers(0, 2000))
def test_a_period_reads_back_as_written(start, days):
    period = Period(start, date.fromordinal(start.toordinal() + days))
    assert Period.parse(str(period)) == period
    assert len(list(period)) == period.days
