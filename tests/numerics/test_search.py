import numpy as np

from kpi.numerics.lattice import Lattice
from kpi.numerics.search import search
from tests.numerics.snapshot_worlds import grid, within


class MeanShift:
    """Each leaf is standard normal unless it moved, and a segment's shift has a standard normal prior."""

    def __init__(self, scores):
        self.scores, self.accepted = scores, []

    def evidence(self, cuboid, remaining):
        precision = cuboid.total(remaining) + 1
        return (cuboid.total(self.scores * remaining) ** 2 / precision - np.log(precision)) / 2

    def accept(self, leaves):
        self.accepted.append(leaves)


def named(codes, shifts, **options):
    judge = MeanShift(shifts + np.random.default_rng(0).normal(size=len(codes)))
    found = search(Lattice(codes, **options), judge)
    assert len(judge.accepted) == len(found)
    assert np.sum([each.leaves for each in found], axis=0).max() <= 1
    return [{chr(ord("a") + at): code for at, code in zip(each.dimensions, each.codes, strict=True)} for each in found]


def test_noise_in_thousands_of_segments_names_none():
    assert named(grid(10, 20, 30), 0) == []


def test_overlapping_causes_each_claim_their_leaves_once():
    codes = grid(6, 7, 8)
    shifts = np.where(within(codes, {"a": 1}), 9, -5 * within(codes, {"b": 2, "c": 3}))
    assert named(codes, shifts) == [{"a": 1}, {"b": 2, "c": 3}]


def test_two_causes_under_one_parent_are_not_blamed_on_the_parent():
    codes = grid(5, 6, 20)
    shifts = 5 * within(codes, {"a": 1, "b": 0}) + 4.5 * within(codes, {"a": 1, "b": 2})
    assert named(codes, shifts) == [{"a": 1, "b": 0}, {"a": 1, "b": 2}]


def test_a_parent_whose_children_all_moved_unevenly_stays_whole():
    codes = grid(5, 3, 20)
    assert named(codes, within(codes, {"a": 1}) * (4 + codes[:, 1])) == [{"a": 1}]


def test_a_line_is_named_once_and_not_again_by_its_stations():
    station, day = grid(20, 7).T
    assert named(np.stack([station, station // 5, day], axis=1), 4 * (station // 5 == 2)) == [{"b": 2}]


def test_a_dimension_that_adds_nothing_to_a_name_is_dropped():
    codes = grid(4, 4, 4)
    codes = codes[(codes[:, 0] != 1) | (codes[:, 1] == 2)]
    assert named(codes, 9 * within(codes, {"a": 1})) == [{"a": 1}]


def test_a_cause_deeper_than_the_bound_on_work_is_found_by_drilling_down():
    codes = grid(4, 5, 6, 10)
    cause = {"a": 1, "b": 2, "c": 3}
    assert named(codes, 20 * within(codes, cause), max_work=1) == [cause]
