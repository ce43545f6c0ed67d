import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kpi.numerics.bridge import split_inputs, split_price_volume, split_rate_mix, split_segments
from kpi.numerics.bridge_days import day_factor

quick = settings(max_examples=60, derandomize=True, deadline=None)
_cell = st.one_of(st.just(0), st.integers(-50, 500))
tables = st.lists(st.tuples(_cell, _cell, _cell, _cell), min_size=1, max_size=6).map(
    lambda rows: np.array(rows, float).T
)


def check(split, table, change):
    forth, back = split(table[:2], table[2:]), split(table[2:], table[:2])
    assert sum(each.sum() for each in forth.values()) == pytest.approx(change, abs=1e-7)
    for effect, amounts in forth.items():
        assert amounts == pytest.approx(-back[{"new": "lost", "lost": "new"}.get(effect, effect)], abs=1e-7)


@quick
@given(tables)
def test_rate_and_mix_add_up_and_flip(table):
    assume(table[1].sum() and table[3].sum())
    check(split_rate_mix, table, table[2].sum() / table[3].sum() - table[0].sum() / table[1].sum())


@quick
@given(tables)
def test_price_volume_and_mix_add_up_and_flip(table):
    check(split_price_volume, table, table[2].sum() - table[0].sum())


@quick
@given(tables)
def test_the_segments_of_a_product_add_up_and_flip(table):
    def split(before, after):
        sides = ({"a": side[0], "b": side[1]} for side in (before, after))
        return {"volume": split_segments(lambda each: each["a"] * each["b"] - each["b"], *sides)}

    a, b, c, d = table.sum(1)
    check(split, table, (c * d - d) - (a * b - b))


def test_the_order_of_inputs_changes_nothing():
    def formula(each):
        return each["a"] * each["b"] / each["c"]

    before, after = {"a": 2, "b": 3, "c": 4}, {"a": 5, "b": -1, "c": 8}
    effects = split_inputs(formula, before, after)
    assert effects == pytest.approx(split_inputs(formula, dict(reversed(before.items())), after))
    assert sum(effects.values()) == pytest.approx(formula(after) - formula(before))


def test_a_longer_month_has_no_more_billing_days():
    days = np.ones(59)
    days[[0, 31]] = 1000
    assert day_factor(days, (31, 28), (0, 31)) == pytest.approx(1027 / 1030)
    assert day_factor(days, (0, 31), (31, 28)) == pytest.approx(1030 / 1027)
