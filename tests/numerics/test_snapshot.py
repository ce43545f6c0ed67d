import numpy as np
import pytest

from kpi.errors import InputError
from kpi.numerics.snapshot import Snapshots, explain
from tests.numerics.snapshot_worlds import DRIFTING, KINDS, grid, snapshots, within, world

SHAPE = (4, 6, 8)
CAUSES = [({"a": 1, "b": 2}, 0.3), ({"c": 5}, 1.6)]


def named(leaves, **options):
    segments = [driver.segment for driver in explain(leaves, **options).drivers]
    return sorted(segments, key=lambda segment: list(segment.items()))


def rows(*leaves):
    return snapshots(grid(len(leaves)), *np.transpose(leaves))


@pytest.mark.parametrize("kind", KINDS)
def test_several_causes_are_named_and_add_up_with_the_rest(kind):
    leaves = world(np.random.default_rng(1), kind, SHAPE, 20_000, CAUSES, variety=0.2)
    explanation = explain(leaves)
    assert named(leaves) == [segment for segment, _ in CAUSES]
    explained = sum(driver.contribution for driver in explanation.drivers)
    assert explained + explanation.unexplained == pytest.approx(explanation.actual - explanation.expected)
    assert sum(driver.share for driver in explanation.drivers) + explanation.unexplained_share == pytest.approx(1)


@pytest.mark.parametrize("kind", KINDS)
def test_noise_is_seldom_named(kind):
    random = np.random.default_rng(2)
    sizes = [(shape, events) for shape in ((8,), (3, 4), SHAPE) for events in (10, 100, 10_000)] * 4
    assert sum(bool(named(world(random, kind, shape, events))) for shape, events in sizes) <= 3


def test_values_that_all_drift_a_little_are_seldom_named():
    random = np.random.default_rng(2)
    assert sum(bool(named(world(random, DRIFTING, (4, 6, 8, 5), 10_000))) for _ in range(10)) <= 2


def stalls(added):
    """A rate of 3% in leaves of 2,000, which rises by `added(a, b, c)`."""
    random, codes = np.random.default_rng(9), grid(*SHAPE)
    viewers = np.full(len(codes), 2000)
    now, before = (random.binomial(viewers, 0.03 + each) for each in (added(*codes.T), 0))
    return named(snapshots(codes, now, viewers, before, viewers))


def test_a_cause_that_hits_its_parts_unevenly_or_spares_some_is_one_driver():
    assert stalls(lambda a, b, c: (a == 1) * np.array([0.6, 0.25, 0.1, 0.05, 0, 0])[b]) == [{"a": 1}]


def test_a_part_is_not_widened_to_a_parent_that_barely_followed():
    assert stalls(lambda a, b, c: (a == 1) * np.where(b == 0, 0.5, 0.004)) == [{"a": 1, "b": 0}]


def test_two_parts_among_many_stay_two_causes():
    assert stalls(lambda a, b, c: (a == 1) * (c < 2) * 0.3) == [{"a": 1, "c": 0}, {"a": 1, "c": 1}]


def test_a_small_side_effect_is_left_to_the_rest_unless_it_is_far_sharper():
    assert stalls(lambda a, b, c: np.where(a == 1, 0.1, 0.08 * (b == 2) * (c == 3))) == [{"a": 1}]
    sharp = stalls(lambda a, b, c: np.where(a == 1, 0.1, 0.6 * (a == 0) * (b == 2) * (c == 3)))
    assert sharp == [{"a": 0, "b": 2, "c": 3}, {"a": 1}]


def test_leaves_with_three_visits_are_not_causes_but_their_segment_can_be():
    random = np.random.default_rng(3)
    assert named(world(random, "rate", (5, 30, 40), 0.15)) == []
    assert named(world(random, "rate", (5, 30, 40), 0.15, [({"a": 2}, 3)])) == [{"a": 2}]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_row_order_and_renamed_values_change_nothing(kind, seed):
    random = np.random.default_rng(seed)
    leaves = world(random, kind, SHAPE, 200, CAUSES)
    order, names = random.permutation(len(leaves.codes)), [random.permutation(size) for size in SHAPE]
    codes = np.stack([names[at][leaves.codes[order, at]] for at in range(len(SHAPE))], axis=1)
    before, after = explain(leaves).drivers, explain(snapshots(codes, *leaves.measures[:, order])).drivers
    renamed = [{name: names["abc".index(name)][value] for name, value in each.segment.items()} for each in before]
    assert [each.segment for each in after] == renamed
    assert [each.contribution for each in after] == pytest.approx([each.contribution for each in before])


def test_a_change_everywhere_names_only_the_segment_that_went_further():
    random = np.random.default_rng(4)
    everywhere = [({"a": value}, 0.7) for value in range(SHAPE[0])]
    assert named(world(random, "counts", SHAPE, 1000, everywhere)) == []
    assert named(world(random, "counts", SHAPE, 1000, [*everywhere, ({"b": 3}, 0.5)])) == [{"b": 3}]


def test_a_cause_that_holds_most_leaves_is_named_and_not_its_opposite():
    causes = [({"a": 0}, 0.5), ({"a": 1}, 0.5)]
    assert named(world(np.random.default_rng(5), "counts", (3, 6, 8), 1000, causes)) == [{"a": 0}, {"a": 1}]


def test_segments_that_cancel_exactly_are_named_without_shares():
    explanation = explain(rows((500, 1000), (1500, 1000), (300, 300), (800, 800)))
    assert sorted((driver.contribution, driver.share) for driver in explanation.drivers) == [(-500, None), (500, None)]


@pytest.mark.parametrize("moved", [(500, 1000), (0, 1000), (1000, 0), (-900, 400), (-2000.5, -500)])
def test_one_row_of_three_that_fell_vanished_appeared_or_turned_negative(moved):
    assert named(rows((1030, 1000), moved, (290, 300))) == [{"a": 1}]


def test_a_hundredfold_spike_in_one_leaf_of_a_noisy_file():
    actual, expected = np.random.default_rng(6).lognormal(5, 0.25, (2, 1000))
    actual[123] *= 100
    assert named(snapshots(grid(10, 10, 10), actual, expected)) == [{"a": 1, "b": 2, "c": 3}]


@pytest.mark.parametrize(("before", "after"), [(1, 6), (0, 3), (6, 0)], ids=["flood", "new", "vanished"])
def test_a_shift_in_traffic_that_seldom_buys_is_mix(before, after):
    random, codes = np.random.default_rng(7), grid(*SHAPE)
    cause = within(codes, {"b": 2})
    visits = [random.poisson(np.where(cause, multiple, 1) * 500) for multiple in (after, before)]
    orders = [random.binomial(each, np.where(cause, 0.01, 0.06)) for each in visits]
    [driver] = explain(snapshots(codes, orders[0], visits[0], orders[1], visits[1])).drivers
    assert (driver.segment, driver.effect) == ({"b": 2}, "mix")
    assert driver.share == pytest.approx(1, abs=0.15)


def test_a_flood_at_the_usual_rate_does_not_move_the_ratio():
    assert named(rows((500, 10_000, 51, 1000), (52, 1000, 50, 1000), (98, 2000, 100, 2000), (49, 1000, 50, 1000))) == []


def test_one_of_a_hundred_thousand_values():
    codes = grid(100_000, 2)
    actual, expected = np.random.default_rng(8).poisson(40, (2, len(codes)))
    actual[codes[:, 0] == 777] *= 5
    assert named(snapshots(codes, actual, expected)) == [{"a": 777}]


def test_the_last_of_sixty_dimensions_is_searched_too():
    random = np.random.default_rng(9)
    codes = random.integers(3, size=(600, 60))
    measures = random.poisson([np.where(codes[:, -1] == 2, 25, 50), np.full(600, 50)])
    leaves = Snapshots({f"d{at}": range(3) for at in range(60)}, codes, measures.astype(float))
    assert named(leaves, max_depth=2) == [{"d59": 2}]


def test_a_limit_keeps_the_largest_and_leaves_the_others_to_the_rest():
    leaves = world(np.random.default_rng(1), "counts", SHAPE, 20_000, CAUSES)
    whole, cut = explain(leaves), explain(leaves, limit=1)
    assert cut.drivers == whole.drivers[:1]
    assert cut.unexplained == pytest.approx(whole.unexplained + whole.drivers[1].contribution)


@pytest.mark.parametrize(
    "leaves", [[(0, 0), (0, 0)], [(5, 9)], [(10, 0), (1000, 0)], [(0, 5, 0, 7), (0, 9, 0, 3)], [(4, 4, 7, 7)] * 2]
)
@pytest.mark.filterwarnings("error")
def test_with_nothing_to_compare_the_whole_gap_is_unexplained(leaves):
    explanation = explain(rows(*leaves))
    assert (explanation.drivers, explanation.unexplained) == ((), explanation.actual - explanation.expected)


def test_a_ratio_with_no_expected_denominator_is_refused():
    with pytest.raises(InputError, match="expected denominator adds up to zero"):
        explain(rows((1, 5, 0, 0), (2, 5, 0, 0)))
