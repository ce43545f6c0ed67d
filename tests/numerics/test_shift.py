import numpy as np
import pytest

from kpi.numerics.shift import find_shift

DAYS = np.arange(266)


@pytest.mark.parametrize("growth", [0, 0.002])
@pytest.mark.parametrize(("days", "within"), [(1, 1), (28, 8), (90, 12)])
def test_a_step_or_a_fade_is_dated_despite_growth_and_a_spike(growth, days, within):
    values = (
        1 + growth * DAYS - 0.3 * np.clip((DAYS - 175) / days, 0, 1) + np.random.default_rng(0).normal(0, 0.03, 266)
    )
    values[100] = 9
    shift = find_shift(values, 7, range(84, 245), -1)
    assert (shift.start, shift.size) == (pytest.approx(176, abs=within), pytest.approx(-0.3, abs=0.06))
    assert shift.is_gradual == (days > 1)
