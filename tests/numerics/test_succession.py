import numpy as np
import pytest

from kpi.numerics.succession import Handover, Roles, find_handovers, passing_values


def handovers(**values):
    """Each value has one volume for eight weeks, and another for four."""
    volume = np.random.default_rng(0).poisson([[before] * 8 + [after] * 4 for before, after in values.values()])
    every = np.ones(len(values), bool)
    return find_handovers(volume.astype(float), list(values), Roles(every, every, ~every))


def test_values_of_one_size_are_paired_by_name():
    found = handovers(north=(900, 0), south=(900, 0), south_region=(0, 900), north_region=(0, 900), web=(500, 500))
    assert set(found) == {Handover((0,), (3,), 8), Handover((1,), (2,), 8)}


def test_a_value_shared_out_among_two_that_stay():
    assert handovers(a=(800, 0), b=(900, 1400), c=(900, 1200), d=(700, 700)) == [Handover((0,), (1, 2), 8)]


@pytest.mark.parametrize("changed", [(800, 0), (0, 800)])
@pytest.mark.parametrize("growth", [0.7, 1, 1.3])
def test_a_value_that_really_ends_or_begins_has_no_heir(changed, growth):
    assert handovers(a=changed, b=(2500, 2500 * growth), c=(900, 900 * growth)) == []


def test_campaigns_pass_and_a_standing_value_does_not():
    volume = np.vstack([np.repeat(np.eye(6), 2, axis=1) * 300, np.full(12, 700)])
    every = np.ones(7, bool)
    assert find_handovers(volume, list("abcdefg"), Roles(every, every, ~every)) == []
    assert passing_values(volume, every).tolist() == [True] * 6 + [False]
