import numpy as np
import pytest

from kpi.numerics.cycles import recurring_days
from kpi.numerics.expectation import Series, expect
from kpi.numerics.robust import divide

DAYS = np.arange("2025-01-01", "2026-04-01", dtype="datetime64[D]")
RULES = recurring_days(DAYS, DAYS[:0])
MONTHS = np.arange("2025-01", "2026-04", dtype="datetime64[M]").astype("datetime64[D]")
PICKS = {
    "the 25th or the Friday before": np.busday_offset(MONTHS + 24, 0, "backward"),
    "the 1st and the 15th": np.concatenate([MONTHS, MONTHS + 14]),
    "the second Tuesday": np.busday_offset(MONTHS, 1, "forward", "Tue"),
    "every other Friday": DAYS[2::14],
    "a quarter's last three days": np.concatenate([MONTHS[::3] - back for back in (1, 2, 3)] + [DAYS[-3:]]),
}


def series_of(values):
    return Series({"n": values}, lambda parts: parts["n"], np.zeros(len(DAYS), bool), recurrences=RULES)


@pytest.mark.parametrize("name", PICKS)
@pytest.mark.parametrize("level", [0, 200])
def test_a_recurring_day_is_expected_and_its_failure_stands_out(name, level):
    picked = np.isin(DAYS, PICKS[name])
    due = level + picked * np.linspace(1500, 2000, len(DAYS))
    values, start = (
        np.random.default_rng(1).poisson(due).astype(float),
        min(np.flatnonzero(picked)[-1] - 3, len(DAYS) - 7),
    )
    values[start:] *= ~picked[start:]
    found = expect(series_of(values), start, 7)
    expected = found.span()["n"].sum()
    assert expected == pytest.approx(due[start : start + 7].sum(), rel=0.1)
    assert found.variation.z(values[start : start + 7].sum(), expected) < -3


@pytest.mark.parametrize("mean", [0.1, 2, 500])
def test_noise_and_incidents_make_no_cycle(mean):
    for seed in range(10):
        chance = np.random.default_rng(seed)
        values = chance.poisson(mean * np.where(chance.random(len(DAYS)) < 0.02, 6, 1)).astype(float)
        assert not series_of(values).cycle_days.any()


def test_a_trend_does_not_carry_an_average_past_its_history():
    orders = np.full(84 + 91, 100.0)
    value = np.concatenate([np.linspace(9, 13, 84), np.full(91, 13.0)])
    parts = {"revenue": orders * value, "orders": orders}
    series = Series(
        parts, lambda p: divide(p["revenue"], p["orders"]), np.zeros(175, bool), ratio=("revenue", "orders")
    )
    assert 9 <= series.evaluate(series.over(expect(series, 84, 91).span())) <= 14
