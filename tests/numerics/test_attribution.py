import numpy as np
import pytest

from kpi.numerics.attribution import split_ratio


@pytest.mark.parametrize("seed", range(50))
def test_the_parts_add_up_with_zeros_and_negatives_anywhere(seed):
    random = np.random.default_rng(seed)
    columns = random.normal(50, 60, (4, 6)) * (random.random((4, 6)) > 0.25)
    top, base, expected_top, expected_base = columns.sum(axis=1)
    assert split_ratio(*columns).contribution.sum() == pytest.approx(top / base - expected_top / expected_base)


def test_a_fall_at_steady_volume_is_all_rate():
    parts = split_ratio([20, 90], [1000, 3000], [50, 90], [1000, 3000])
    assert parts.rate == pytest.approx([-30 / 4000, 0])
    assert parts.mix == pytest.approx([0, 0])


def test_a_flood_is_charged_to_its_segment_and_not_to_the_shares_it_shrank():
    parts = split_ratio([50, 100], [5000, 1000], [10, 100], [1000, 1000])
    assert parts.rate == pytest.approx([0, 0])
    assert parts.mix == pytest.approx([150 / 6000 - 110 / 2000, 0])


def test_a_flood_that_dilutes_an_ordinary_segment_is_mostly_mix():
    parts = split_ratio([50, 450], [5000, 9000], [50, 450], [1000, 9000])
    assert parts.mix[0] < 3 * parts.rate[0] < 0


def test_growth_that_all_share_is_nobodys_mix():
    for rest in ([180, 2000, 90, 1000], [0, 0, 0, 0]):
        parts = split_ratio(*np.transpose([[20, 2000, 10, 1000], [100, 2000, 50, 1000], rest]))
        assert parts.mix == pytest.approx([0, 0, 0])


def test_new_and_vanished_segments_are_mix_in_the_direction_of_their_rates():
    parts = split_ratio([1, 0, 50], [500, 0, 1000], [0, 40, 50], [0, 100, 1000])
    assert parts.rate == pytest.approx([0, 0, 0])
    assert (parts.mix[:2] < 0).all()


def test_a_ratio_with_no_denominator_has_no_parts():
    assert np.isnan(split_ratio([1, 2], [0, 0], [1, 2], [5, 5]).contribution).all()
