import numpy as np

from kpi.numerics.lattice import Lattice
from tests.numerics.snapshot_worlds import grid


def dimensions_of(lattice):
    return [cuboid.dimensions for cuboid in lattice.cuboids]


def test_totals_match_a_plain_group_by():
    random = np.random.default_rng(0)
    codes = random.integers(0, [3, 400, 300], (500, 3))
    weights = random.normal(size=(500, 2))
    for cuboid in Lattice(codes).cuboids:
        wanted = [weights[(codes[:, cuboid.dimensions] == values).all(axis=1)].sum(axis=0) for values in cuboid.codes]
        assert np.allclose(cuboid.total(weights), wanted)
        assert np.allclose(cuboid.total(weights[:, 0]), np.array(wanted)[:, 0])


def test_nested_identical_and_constant_dimensions_add_no_cuboids():
    station, device = grid(6, 2).T
    codes = np.stack([station // 3, station, device, 1 - device, 0 * device], axis=1)
    assert dimensions_of(Lattice(codes)) == [(0,), (1,), (2,), (0, 2), (1, 2)]


def test_work_is_bounded_and_the_cuboids_left_out_can_still_be_reached():
    codes = grid(2, 3, 4, 5)
    lattice = Lattice(codes, max_work=5 * len(codes))
    assert dimensions_of(lattice) == [(0,), (1,), (2,), (3,), (0, 1)]
    assert [cuboid.dimensions for cuboid in lattice.finer(lattice.cuboid((3,)))] == [(0, 3), (1, 3), (2, 3)]


def test_the_penalties_of_all_segments_are_at_most_one_whole_probability():
    lattice = Lattice(grid(2, 3, 4, 5), max_depth=4)
    assert 0.9 < sum(cuboid.size * np.exp(-lattice.penalty(cuboid)) for cuboid in lattice.cuboids) <= 1


def test_no_leaves_or_no_dimensions_make_no_cuboids():
    assert Lattice(np.zeros((0, 2), int)).cuboids == Lattice(np.zeros((1, 0), int)).cuboids == ()
