from types import SimpleNamespace

import numpy as np
import pytest

from kpi.analyses.review.screening import Screened, stand_out


def readings(deviates):
    formula = SimpleNamespace(parts=(), inputs=())
    subjects = (SimpleNamespace(metric=f"m{place}", formula=formula) for place in range(len(deviates)))
    return [
        Screened(None, SimpleNamespace(z=z, history=SimpleNamespace(subject=subject)))
        for z, subject in zip(deviates, subjects, strict=True)
    ]


@pytest.mark.parametrize("metrics", [1, 40])
def test_ordinary_periods_raise_alarms_at_the_chosen_rate_however_many_metrics(metrics):
    periods = np.random.default_rng(0).normal(size=(1000, metrics))
    assert 30 <= sum(bool(stand_out(readings(each), 0.05)) for each in periods) <= 70


def test_a_change_that_stands_out_alone_may_be_chance_among_many():
    assert len(stand_out(readings([3]))) == 1
    assert [each.z for each in stand_out(readings([3, -6, *[0.5] * 200]))] == [-6]
