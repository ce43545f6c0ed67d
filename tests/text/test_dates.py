from datetime import date, time

import pytest

from kpi.text.dates import read_dates


@pytest.mark.parametrize(
    ("written", "clock"),
    [
        ("2026-03-09", None),
        ("2026-03-09 14:05", time(14, 5)),
        ("2026/3/9 9:30:12", time(9, 30)),
        ("March 9, 2026 at 2:05 PM", time(14, 5)),
        ("9 Mar 2026 12:10am", time(0, 10)),
        ("２０２６年３月９日（月） １４：０５", time(14, 5)),
        ("2026-03-09T14:05:00Z", None),
        ("2026-03-09 25:00", None),
    ],
)
def test_a_time_of_day_is_kept_when_it_is_on_the_business_s_clock(written, clock):
    found = read_dates(written)
    assert (found.start, found.start_time) == (date(2026, 3, 9), clock)
