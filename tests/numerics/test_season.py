from datetime import date

import numpy as np
import pytest

from kpi.numerics.expectation import Method, Scale, Series, Variation
from kpi.numerics.season import ALIGNMENTS, best_season, earlier_gaps

FIVE_PERCENT = Variation(Scale(0.0), 0.05, 50)


def season(actual, *gaps, is_guess=False, variation=FIVE_PERCENT):
    return best_season([(np.arange(len(gaps)), np.array(gaps), is_guess)], actual, 1000, variation)


def test_the_ways_to_find_a_day_in_an_earlier_year():
    # The fourth and last Monday of May 2024. May 2023 had five Mondays.
    assert [each(date(2024, 5, 27), 2023).day for each in ALIGNMENTS] == [29, 27, 22, 29]
    assert ALIGNMENTS[1](date(2024, 2, 29), 2023) == date(2023, 2, 28)


def test_an_earlier_gap_is_measured_from_the_weeks_before_it():
    days = np.full(200, 50.0)
    days[100:107] = 30
    series = Series({"amount": days}, lambda parts: parts["amount"], np.zeros(200, bool))
    assert earlier_gaps(series, np.array([100, 150]), 7, 12, Method(0.5, 1)) == pytest.approx([-0.4, 0])


def test_the_median_year_gives_the_seasonal_value():
    found = season(600, -0.3, -0.4, np.nan, -0.9)
    assert (found.expected, found.share, found.accounts, found.origins) == (600, 1, True, (0, 1, 3))


def test_one_years_incident_is_no_season():
    assert season(600, -0.4, -0.05).expected == 950
    assert season(600, -0.4, 0.05).expected == 1000
    assert not season(600, -0.4, -0.05).accounts


def test_a_guessed_rule_must_hold_in_every_year():
    assert season(600, -0.4, -0.4, -0.02).accounts
    assert not season(600, -0.4, -0.4, -0.02, is_guess=True).accounts


@pytest.mark.parametrize(
    ("actual", "gap", "accounts"), [(900, -0.055, True), (400, -0.33, False), (400, -0.42, True), (900, -0.04, False)]
)
def test_over_half_is_enough_only_if_the_remainder_is_usual(actual, gap, accounts):
    assert season(actual, gap).accounts == accounts


def test_gaps_are_absolute_for_a_metric_that_can_be_negative():
    assert season(-200, -1100, variation=Variation(Scale(None), 50, 50)).expected == -100


def test_the_nearest_alignment_wins_and_unknown_years_give_none():
    alignments = [(np.array([at]), np.array([gap]), False) for at, gap in enumerate((-0.1, -0.38, -0.6))]
    assert best_season(alignments, 600, 1000, FIVE_PERCENT).origins == (1,)
    assert season(600, np.nan) is None
