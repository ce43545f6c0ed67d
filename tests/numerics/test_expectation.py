import numpy as np
import pytest

from kpi.numerics.expectation import Scale, Series, Variation, expect
from kpi.numerics.robust import divide

WEEK = np.array([100.0, 110, 120, 110, 100, 50, 40])


def series_of(days, holidays=(), **options):
    is_holiday = np.isin(np.arange(len(days)), holidays)
    return Series({"amount": np.asarray(days, float)}, lambda parts: parts["amount"], is_holiday, **options)


def last_week(series):
    expectation = expect(series, len(series) - 7, 7)
    return expectation, float(series.evaluate(series.over(expectation.span())))


@pytest.mark.parametrize(("over_time", "wanted"), [("sum", 630), ("mean", 90), ("last", 40)])
def test_a_week_is_expected_like_those_before_whatever_it_showed(over_time, wanted):
    series = series_of([*np.tile(WEEK, 20), *WEEK / 2], over_time=over_time)
    assert last_week(series)[1] == pytest.approx(wanted)


def test_holidays_are_not_learnt_from():
    days, mondays = np.tile(WEEK, 13), 7 * np.arange(4, 12)
    days[mondays] = 10
    assert last_week(series_of(days, mondays))[1] == pytest.approx(630)
    assert last_week(series_of(days))[1] == pytest.approx(540)


def test_a_ratio_is_its_expected_numerator_over_its_expected_denominator():
    visits = np.tile(WEEK, 13) * 10
    parts = {"orders": visits * np.tile([0.02] * 5 + [0.05] * 2, 13), "visits": visits}
    series = Series(parts, lambda p: divide(p["orders"], p["visits"]), np.zeros(91, bool), ratio=("orders", "visits"))
    assert last_week(series)[1] == pytest.approx((5400 * 0.02 + 900 * 0.05) / 6300)


def test_a_running_total_goes_on_from_yesterday_and_starts_again():
    day = np.arange(94)
    series = series_of(10.0 * (day % 30 + 1), over_time="last", resets=day % 30 == 0)
    assert last_week(series)[0].span()["amount"] == pytest.approx([280, 290, 300, 10, 20, 30, 40])


def test_a_level_that_has_held_for_four_weeks_is_the_new_normal():
    expectation, expected = last_week(series_of([*np.tile(WEEK, 20), *np.tile(2 * WEEK, 5)]))
    assert expectation.new_normal
    assert expected == pytest.approx(1260)


def test_the_usual_variation_is_that_of_earlier_forecasts():
    # Whole weeks stray by 5%, which the spread of single days over the root of seven would put at 2%.
    weekly = np.random.default_rng(0).lognormal(0, 0.05, 70)
    variation = last_week(series_of(np.outer(weekly, WEEK).ravel()))[0].variation
    assert variation.deviation == pytest.approx(0.05, rel=0.25)
    assert variation.freedom == 52


def test_a_week_of_history_says_nothing_of_variation():
    expectation, expected = last_week(series_of(np.tile(WEEK, 2)))
    assert (expectation.variation, expected) == (None, pytest.approx(630))


def test_an_interval_is_students_and_its_ends_are_as_rare_as_it_says():
    assert Variation(Scale(None), 10, 10).interval(100) == pytest.approx((100 - 22.28, 100 + 22.28), abs=0.05)
    relative = Variation(Scale(5.0), 0.2, 30)
    assert [relative.z(end, 100) for end in relative.interval(100)] == pytest.approx([-1.96, 1.96])


def test_a_fall_in_a_small_count_is_as_rare_as_counting_makes_it():
    """Twelve or fewer, where 21 are usual, come one week in forty."""
    random, deviates = np.random.default_rng(1), []
    for _ in range(20):
        expectation, _ = last_week(series_of(random.poisson(3, 7 * 40)))
        deviates.append(expectation.variation.z(12, 21))
    assert -2.2 < min(deviates) <= np.median(deviates) < -1.6
