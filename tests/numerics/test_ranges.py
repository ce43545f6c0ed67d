import numpy as np
import pytest

from kpi.numerics.ranges import NumberLine, is_numeric
from kpi.numerics.snapshot import Snapshots, explain
from kpi.segment import bounds
from tests.numerics.snapshot_worlds import grid

CODES = grid(62, 3)
AGE, DEVICE = CODES[:, 0] + 18, CODES[:, 1]
DIMENSIONS = {"age": range(18, 80), "device": ("ios", "android", "desktop")}


def named(dimensions, codes, *measures):
    return [each.segment for each in explain(Snapshots(dimensions, codes, np.array(measures, float))).drivers]


def counts(factor, events=300, seed=0):
    random = np.random.default_rng(seed)
    return named(DIMENSIONS, CODES, random.poisson(events * factor), random.poisson(events, len(CODES)))


@pytest.mark.parametrize(
    ("factor", "wanted"),
    [
        pytest.param(np.where(AGE >= 60, 0.4, 1), [{"age": "60..79"}], id="the top"),
        pytest.param(np.where((AGE >= 30) & (AGE < 40), 1.8, 1), [{"age": "30..39"}], id="the middle"),
        pytest.param(np.where(AGE == 45, 0.1, 1), [{"age": 45}], id="one value"),
        pytest.param(np.where((AGE < 26) & (DEVICE == 0), 0.4, 1), [{"age": "18..25", "device": "ios"}], id="crossed"),
        pytest.param(np.where(DEVICE == 0, 0.5, 1), [{"device": "ios"}], id="another dimension"),
        pytest.param(
            np.select([AGE < 26, (AGE >= 50) & (AGE < 62)], [1.5, 0.3], 1),
            [{"age": "50..61"}, {"age": "18..25"}],
            id="two ranges",
        ),
    ],
)
def test_a_run_of_values_is_one_driver(factor, wanted):
    assert counts(factor) == wanted


def test_a_fall_that_deepens_with_age_is_one_driver():
    [segment] = counts(np.clip(1 - (AGE - 55) / 30, 0, 1))
    low, high = bounds(segment["age"])
    assert (55 <= low <= 68, high) == (True, 79)


def test_a_range_is_found_where_no_one_value_stands_out():
    [segment] = counts(np.where(AGE >= 60, 0.6, 1), events=15)
    assert bounds(segment["age"]) == pytest.approx((60, 79), abs=3)


def test_noise_gives_no_range():
    assert [counts(np.ones(len(CODES)), events, seed) for events in (3, 300) for seed in range(8)] == [[]] * 16


def test_prices_that_never_recur_give_a_range_of_a_rate():
    random = np.random.default_rng(1)
    prices = np.unique(random.uniform(5, 200, 20_000).round(4))
    now = random.random(len(prices)) < 0.5
    bought = random.random(len(prices)) < np.where(now & (prices > 150), 0.1, 0.3)
    [segment] = named({"price": prices.tolist()}, grid(len(prices)), bought & now, now, bought & ~now, ~now)
    assert bounds(segment["price"]) == pytest.approx((150, 200), abs=3)


@pytest.mark.parametrize("label", [int, "sku{}".format])
@pytest.mark.parametrize("price", [1, 49.9])
def test_a_hundred_thousand_rare_values_give_no_driver(label, price):
    random = np.random.default_rng(2)
    sides = [np.bincount((random.random(20_000) ** 3 * 100_000).astype(int), minlength=100_000) for _ in range(2)]
    assert named({"sku": list(map(label, range(100_000)))}, grid(100_000), *np.multiply(sides, price)) == []


def test_serial_numbers_are_no_cause():
    batch, device = grid(400, 3).T
    orders = np.random.default_rng(3).poisson(np.where((batch >= 200) & (device == 0), 5, 10))
    dimensions = {"batch": range(400), "device": ("ios", "android", "desktop")}
    found = named(dimensions, grid(400, 3), orders * (batch >= 200), orders * (batch < 200))
    assert found == [{"device": "ios"}]


def test_numerals_sort_as_numbers_and_other_values_stay_apart():
    values = ["10", "100", "9", "9.50", None, "n/a"]
    ranges = NumberLine(0, values, np.arange(6)).cut({3})
    assert [ranges.values[code] for code in ranges.codes] == ["9..10", "100", "9..10", "9..10", None, "n/a"]


def test_a_few_levels_and_names_are_not_ranges():
    dimensions = [range(1, 11), [f"v{each}" for each in range(30)], [*range(30), None]]
    assert list(map(is_numeric, dimensions)) == [False, False, True]
