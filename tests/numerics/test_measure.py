import math

import numpy as np
import pytest

from kpi.numerics.lattice import Lattice
from kpi.numerics.measure import Blocks, Measure
from tests.numerics.snapshot_worlds import grid

USUAL = np.array([1000.0, 2000, 3000, 4000])
CUBOID = Lattice(grid(4)).cuboids[0]
ALL, FIRST = np.ones(4, bool), np.arange(4) == 0


def history(period, usual=USUAL):
    """The period, then twelve usual weeks."""
    return np.column_stack([period, *[usual] * 12]).astype(float)


def shifts(measure):
    return measure.shifts(CUBOID, measure.sides(CUBOID, ALL), np.arange(4))


def test_a_halved_segment_is_set_against_the_rest():
    measure = Measure(Blocks(history([500, 2000, 3000, 4000]), None, 10_000))
    found = shifts(measure)
    # A tenth of 9,500 was due.
    deviance = 500 * math.log(500 / 950) + 9000 * math.log(9000 / 8550)
    assert found.nats[0] * measure.dispersion == pytest.approx(deviance, rel=1e-3)
    assert (found.change[0], found.rest_change[0]) == pytest.approx((math.log(0.5), 0), abs=1e-3)
    assert found.z[0] < -6
    assert measure.expected([FIRST, ~FIRST]) == pytest.approx([1000, 9000])


def test_a_fall_everywhere_sets_no_segment_apart():
    measure = Measure(Blocks(history(USUAL * 0.7), None, 10_000))
    assert shifts(measure).z == pytest.approx(0, abs=0.01)
    assert measure.excess_of(~FIRST) == pytest.approx(-3000)


def test_segments_follow_the_trend_that_is_expected_of_the_whole():
    assert Measure(Blocks(history(USUAL), None, 11_000)).expected([FIRST]) == pytest.approx([1100])


def test_an_earlier_incident_is_not_in_a_segments_baseline():
    amount = history(USUAL)
    amount[0, 5] = 100
    measure = Measure(Blocks(amount, None, amount[:, 1:].sum() / 12))
    assert measure.expected([FIRST]) == pytest.approx([1000])


def test_the_same_fall_is_less_unusual_in_a_segment_that_always_swings():
    steady, swinging = history([700, 2000, 3000, 4000]), history([700, 2000, 3000, 4000])
    swinging[0, 1:] = [700, 1300] * 6
    assert shifts(Measure(Blocks(steady, None, 10_000))).z[0] < -5
    assert shifts(Measure(Blocks(swinging, None, 10_000))).z[0] > -2


def test_a_level_that_has_held_for_four_weeks_is_not_new():
    amount = history([500, 2000, 3000, 4000])
    amount[0, 1:4] = 500
    assert shifts(Measure(Blocks(amount, None, 10_000))).is_new[0]
    amount[0, 4:7] = 500
    assert not shifts(Measure(Blocks(amount, None, 10_000))).is_new[0]


def test_a_rate_is_not_moved_by_its_volume():
    visits = history([50_000, 20_000, 30_000, 40_000], 10 * USUAL)
    measure = Measure(Blocks(history([5000, 2000, 3000, 4000]), visits, 10_000, 100_000))
    assert shifts(measure).z == pytest.approx(0, abs=0.01)
    assert measure.expected([FIRST]) == pytest.approx([0.1])


def test_a_chosen_baseline_replaces_the_earlier_weeks():
    amount = history(USUAL)
    amount[0, 1] = 2000
    measure = Measure(Blocks(amount, None, 11_000, anchored=True))
    assert measure.expected([FIRST]) == pytest.approx([2000])
    assert shifts(measure).change[0] == pytest.approx(math.log(0.5), abs=1e-3)


def test_a_profit_that_turns_to_a_loss():
    usual = np.array([100.0, -50, 300, 400])
    measure = Measure(Blocks(history([-200, -50, 300, 400], usual), None, 750))
    assert measure.expected([FIRST]) == pytest.approx([100])
    assert shifts(measure).z.argmin() == 0


@pytest.mark.parametrize("price", [1, 25])
def test_dispersion_is_one_for_counts_and_the_price_for_money(price):
    amount = price * np.random.default_rng(0).poisson(200, (300, 13)).astype(float)
    assert Measure(Blocks(amount, None, amount[:, 0].sum())).dispersion == pytest.approx(price, rel=0.1)
