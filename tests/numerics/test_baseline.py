import numpy as np
import pytest

from kpi.numerics.baseline import fit, ordinary_days

WEEK = np.array([100.0, 110, 120, 110, 100, 50, 40])
NEXT_WEEK = np.arange(7)


def weeks(count=12):
    return np.tile(WEEK, (1, count, 1))


def next_week(windows, signed=False, memory=0.5, trend=1.0):
    return fit(windows, ordinary_days(windows, signed), signed, memory).at(NEXT_WEEK, trend)[0]


def test_each_weekday_keeps_its_own_level():
    assert next_week(weeks()) == pytest.approx(WEEK)


def test_a_spike_and_a_missing_day_are_left_out():
    windows = weeks()
    windows[0, 9, 2], windows[0, 4, 5] = 900, np.nan
    assert np.argwhere(~ordinary_days(windows, False)[0]).tolist() == [[4, 5], [9, 2]]
    assert next_week(windows) == pytest.approx(WEEK)


def test_a_week_is_left_out_when_all_of_its_days_lean_one_way():
    # Days stray by 1 or 2, so no day of the week that is 4 lower is odd by itself.
    windows = np.array([[np.roll([-2.0, -1, -1, 0, 1, 1, 2], week) for week in range(14)]])
    windows[0, 6] = -4
    assert np.flatnonzero(~ordinary_days(windows, True)[0].all(1)).tolist() == [6]
    assert not ordinary_days(windows, True)[0, 6].any()


def test_a_steady_rise_of_two_a_day_goes_on_or_in_part():
    windows = (1000 + 2.0 * np.arange(84)).reshape(1, 12, 7)
    assert next_week(windows, signed=True) == pytest.approx(1168 + 2 * NEXT_WEEK)
    # With no trend, each weekday stays at its mean, which is that of day 38.5 for the first.
    assert next_week(windows, signed=True, trend=0) == pytest.approx(1077 + 2 * NEXT_WEEK)


def test_three_weeks_make_no_trend():
    windows = weeks(3) * np.array([1.0, 1.1, 1.2])[:, None]
    assert not fit(windows, np.ones(windows.shape, bool), False, 0.5).slope.any()


def test_a_closed_weekday_stays_at_zero():
    assert next_week(weeks() * [1, 1, 1, 1, 1, 1, 0]) == pytest.approx([*WEEK[:6], 0])


def test_the_few_events_of_a_sparse_count_are_ordinary():
    windows = np.zeros((1, 12, 7))
    windows.flat[::5] = 1
    assert ordinary_days(windows, False).all()


def test_a_falling_count_stops_at_zero_and_a_balance_does_not():
    windows = (83.0 - np.arange(84))[None, :, None][:, -12:]
    assert next_week(windows).tolist() == [0] * 7
    assert next_week(windows, signed=True) == pytest.approx(-1 - NEXT_WEEK)
