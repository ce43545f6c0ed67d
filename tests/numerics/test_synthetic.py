import math

import numpy as np
import pytest

from kpi.numerics.synthetic import Study, estimate, simplex_weights


def panel(seed, segments=12, days=200):
    rng = np.random.default_rng(seed)
    shared = np.cumsum(rng.normal(0, 0.02, days)) + 0.3 * (np.arange(days) % 7 > 4)
    return rng.uniform(500, 900, (segments, 1)) * np.exp(shared + rng.normal(0, 0.03, (segments, days)))


def estimated(values):
    return estimate(Study(values, np.ones_like(values), 14, 7))


def test_the_weights_are_the_best_mix_that_a_grid_finds():
    rng = np.random.default_rng(0)
    donors = rng.normal(size=(20, 3, 400))
    target = np.einsum("wd,wds->ws", rng.normal(0.3, 0.6, (20, 3)), donors)
    grid = np.array([(a, b, 50 - a - b) for a in range(51) for b in range(51 - a)]) / 50
    best = grid[((np.einsum("gd,wds->wgs", grid, donors) - target[:, None]) ** 2).sum(2).argmin(1)]
    assert simplex_weights(donors, target) == pytest.approx(best, abs=0.1)


def test_intervals_hold_the_truth_about_as_often_as_they_say_and_are_narrow():
    found = [estimated(panel(seed, segments=5)) for seed in range(60)]
    assert np.mean([abs(each.error) <= each.doubt.margin for each in found]) >= 0.9
    assert np.mean([each.doubt.margin for each in found]) < 0.04


def test_neither_an_earlier_outage_nor_a_donors_sale_moves_the_estimate():
    values = panel(1)
    values[0, -14:] *= 1.2
    values[0, -22:-17], values[1, -14:] = 0, 2 * values[1, -14:]
    assert estimated(values).error == pytest.approx(math.log(1.2), abs=0.025)


def test_the_effect_on_a_series_that_can_be_negative_is_a_difference():
    values = panel(2) - 800
    values[0, -14:] += 150
    found = estimated(values)
    assert abs(found.error - 150) <= found.doubt.margin < 100
