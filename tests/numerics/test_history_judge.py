import numpy as np
import pytest

from kpi.numerics.history_judge import HistoryJudge
from kpi.numerics.lattice import Lattice
from kpi.numerics.measure import Blocks
from kpi.numerics.search import Cause
from tests.numerics.snapshot_worlds import grid


@pytest.mark.parametrize(("factors", "named"), [((0.4, 1, 1), (0, 1)), ((0.4, 0.8, 0.7), (0,))])
def test_a_segment_gives_way_to_its_part_only_if_the_other_parts_held(factors, named):
    lattice = Lattice(grid(4, 3))
    parent, means = lattice.codes[:, 0] == 0, np.full((12, 13), 2000.0)
    means[parent, 0] *= factors
    blocks = Blocks(np.random.default_rng(1).poisson(means).astype(float), None, 24_000)
    judge = HistoryJudge(lattice, blocks, np.zeros((12, 2), bool), 200, means[:, 1])
    assert judge.narrowed(Cause((0,), (0,), parent), ~parent).dimensions == named
