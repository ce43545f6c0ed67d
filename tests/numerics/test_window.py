import numpy as np
import pytest

from kpi.numerics.window import Hourly

SHAPE = np.array([2] * 7 + [60, 120, 90, 70, 70, 100, 90, 70, 70, 80, 130, 90, 50, 30, 20, 10, 5]) * 5.0


def weeks(seed):
    rng = np.random.default_rng(seed)
    return rng.poisson(SHAPE * rng.lognormal(0, 0.15, (57, 1)) * rng.lognormal(0, 0.1, (57, 24))).astype(float)


def found(amount, out_of=None, days=1, loaded=None):
    hourly = Hourly.of(amount, out_of, days, loaded or 24 * days)
    window = hourly.best_window()
    return (window.start, window.stop) if window and hourly.stands_out(window) else None


@pytest.mark.parametrize(("hours", "factor"), [((14, 17), 0.05), ((9, 10), 0.0), ((18, 21), 4.0)])
def test_the_hours_are_found_to_the_hour(hours, factor):
    amount = weeks(1)
    amount[-1, slice(*hours)] *= factor
    assert found(amount) == hours


def test_ordinary_days_and_a_day_that_is_low_throughout_have_no_window():
    assert not any(found(weeks(seed)) for seed in range(40))
    assert not found(weeks(1) * np.append(np.ones(56), 0.4)[:, None])


def test_a_window_may_cross_midnight_and_hours_that_are_not_in_yet_are_none():
    amount = weeks(2)
    amount[-2, 17:], amount[-1, :9] = 0, 0
    assert found(amount, days=2) == (17, 33)
    amount = weeks(2)
    amount[-1, 15:] = 0
    assert (found(amount)[0], found(amount, loaded=15)) == (15, None)


def test_a_rate_is_judged_on_the_volume_that_came():
    visits, rng = weeks(3), np.random.default_rng(3)
    visits[-1, 11:14] = visits[-1, 11:14] // 3
    orders = rng.binomial(visits.astype(int), 0.3).astype(float)
    assert found(orders, visits) is None
    orders[-1, 16:19] = 0
    assert found(orders, visits) == (16, 19)
