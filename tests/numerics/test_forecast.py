from datetime import date, timedelta

import numpy as np
import pytest

from kpi.numerics.forecast import Rhythm, forecast_paths

DAYS = [date(2021, 1, 1) + timedelta(at) for at in range(1100)]


def ordinary(seed=0):
    return np.random.default_rng(seed).poisson([400 if day.weekday() > 4 else 1000 for day in DAYS]).astype(float)


def coming(series, today, holidays=()):
    now = DAYS.index(today)
    rhythm = Rhythm(7, 364, holidays, [day.day for day in DAYS])
    return forecast_paths(series[:now], 20, rhythm).values[-1], series[now : now + 20]


def test_a_billing_day_and_a_holiday_are_expected_and_not_spread_over_other_days():
    holidays = ["Founders' Day" if (day.month, day.day) == (5, 25) else "" for day in DAYS]
    series = ordinary() * [
        (3 if day.day == 1 else 0.3 if name else 1) for day, name in zip(DAYS, holidays, strict=True)
    ]
    forecast, truth = coming(series, date(2023, 5, 20), holidays)
    assert forecast == pytest.approx(truth, rel=0.2)


def test_a_peak_of_earlier_years_is_expected_again():
    forecast, truth = coming(ordinary() * [1.5 if day.month == 12 else 1 for day in DAYS], date(2023, 12, 1))
    assert forecast.sum() == pytest.approx(truth.sum(), rel=0.08)


def test_a_backtest_knows_nothing_of_what_came_after_its_date():
    series, rhythm = ordinary()[:500], Rhythm(7, 364)
    whole, early = forecast_paths(series, 20, rhythm), forecast_paths(series[:430], 20, rhythm)
    assert whole.values[: len(early.values)] == pytest.approx(early.values)
