import numpy as np
import pytest

from kpi.numerics.onset import find_onset

NAN = np.nan


@pytest.mark.parametrize(
    ("before", "period", "wanted"),
    [
        pytest.param([0, 0, 0], [0, 1, 4, 5, 4], 2, id="within the period"),
        pytest.param([0, 4, 5], [4, 4, 5, 4, 4], -2, id="before the period"),
        pytest.param([0, 4, NAN], [4, 4, 5, 4, 4], -2, id="across an unknown day"),
        pytest.param([0, 0, 2.2], [4, 4, 4, 4, 4], 0, id="a slightly high day before is not the start"),
        pytest.param([9, 9, 9], [0, 0, 4, 4, 4], 2, id="an earlier incident that ended"),
        pytest.param([0, 0, 0], [0, 5, 5, 60, 5], 1, id="the worst day is not the first"),
        pytest.param([5, 5, 5], [NAN, NAN], 0, id="nothing known"),
    ],
)
def test_the_first_day_counted_from_the_start_of_the_period(before, period, wanted):
    deviates = np.array([*before, *period], float)
    assert find_onset(deviates, len(before), len(deviates)) - len(before) == wanted
