from datetime import date

import pytest

from kpi.analyses.impact import ANALYSIS
from kpi.errors import InputError, UnclearError

DAYS, DURING, NORTH = "2024-06-17..2024-06-30", "day >= '2024-06-17'", "visit__region = 'north'"
LOST = f"{DURING} and region = 'north' and chance(id, 9) < 0.3"


def measure(shop, metric="visits", period=DAYS, where=NORTH, **more):
    return shop.ask(ANALYSIS, metric=metric, period=period, where=where, **more)


def test_a_planted_loss_is_found_though_everyone_fell_on_the_same_days(shop):
    shop.fill(f"delete from raw_visits where {DURING} and chance(id, 8) < 0.25")
    truth = shop.number(f"select -count(*) from raw_visits where {LOST}")
    shop.run(f"delete from raw_visits where {LOST}")
    impact = measure(shop)
    assert impact.actual == shop.number(f"select count(*) from raw_visits where {DURING} and region = 'north'")
    assert (impact.verdict, impact.method) == ("effect", "synthetic_control")
    assert impact.interval[0] <= truth <= impact.interval[1] < 0
    assert impact.series[-1].cumulative == pytest.approx(impact.effect)
    assert sum(each.weight for each in impact.donors) == pytest.approx(1, abs=0.01)
    assert impact.figure("effect").text in impact.conclusion
    assert shop.page(impact).count("<svg") >= 2


def test_with_nothing_done_a_large_segment_has_no_effect_and_a_small_one_cannot_tell(shop):
    shop.fill()
    assert measure(shop, where="visit__device = 'ios'").verdict == "no_effect"
    small = measure(shop, "revenue", "2024-06-29..2024-06-30")
    assert small.verdict == "inconclusive"
    assert small.detectable > small.interval[1] - small.effect
    assert small.figure("detectable").text in small.conclusion


def test_when_everyone_got_it_the_history_is_the_counterfactual(shop):
    lost = f"{DURING} and chance(id, 9) < 0.1"
    truth = shop.fill().number(f"select -count(*) from raw_visits where {lost}")
    shop.run(f"delete from raw_visits where {lost}")
    impact = measure(shop, where=None, language="ja")
    assert (impact.verdict, impact.method, impact.donors) == ("effect", "history", ())
    assert impact.interval[0] <= truth <= impact.interval[1]
    assert "効果あり" in shop.page(impact)


def test_an_event_gives_the_day_and_the_segment_and_the_answer_comes_in_money_too(shop):
    lost = "day >= '2024-06-10' and device = 'ios' and chance(id, 9) < 0.4"
    truth = shop.fill().number(f"select -sum(amount * paid) from raw_visits where {lost}")
    shop.run(f"update raw_visits set paid = 0 where {lost}")
    shop.remember("Released the new checkout on iOS", date(2024, 6, 10))
    shop.remember("Payment outage on iOS", date(2024, 6, 12))
    impact = measure(shop, "cvr", None, None, event="checkout release")
    assert (str(impact.period), impact.request.where) == ("2024-06-10..2024-06-30", "visit__device = 'ios'")
    assert impact.relative == pytest.approx(-0.4, abs=0.06)
    assert impact.money.interval[0] <= truth <= impact.money.interval[1] < 0
    assert [each.text for each in impact.other_events] == ["Payment outage on iOS"]
    assert any("Payment outage" in each for each in impact.warnings)
    with pytest.raises(UnclearError, match="Which action"):
        measure(shop, "cvr", None, None, event="iOS")
    with pytest.raises(UnclearError, match="No event matches all of “zorblat checkout”"):
        measure(shop, "cvr", None, None, event="zorblat checkout")


def test_traffic_drawn_from_the_other_segments_is_warned_of(shop):
    impact = measure(shop.fill(f"update raw_visits set region = 'north' where {DURING} and chance(id, 9) < 0.2"))
    assert impact.figure("spill_over").value == pytest.approx(-0.2, abs=0.04)
    assert any("moved the other way" in each for each in impact.warnings)


def test_an_untouched_segments_own_trouble_is_not_the_actions_effect(shop):
    shop.fill(f"delete from raw_visits where {DURING} and region = 'west' and chance(id, 9) < 0.5")
    assert measure(shop).verdict != "effect"
    shop.fill(
        "delete from raw_visits where chance(id, 8) < 0.25 * chance(day, 1)",
        f"delete from raw_visits where {DURING} and device = 'android' and chance(id, 9) < 0.4",
    )
    alone = measure(shop, where="visit__device = 'ios'")
    assert (alone.interval[0] > 0, alone.verdict) == (True, "inconclusive")


def test_days_that_failed_to_load_are_not_an_effect(shop):
    impact = measure(shop.fill("delete from raw_visits where region = 'north' and day in ('2024-06-19', '2024-06-20')"))
    assert impact.interval[1] < 0
    assert impact.verdict == "inconclusive"
    assert any("Jun 19–20" in each for each in impact.warnings)


def test_a_day_on_which_everyone_was_closed_is_left_out(shop):
    truth = shop.fill("delete from raw_visits where day = '2024-06-19'").number(
        f"select -count(*) from raw_visits where {LOST}"
    )
    shop.run(f"delete from raw_visits where {LOST}")
    impact = measure(shop)
    assert impact.verdict == "effect"
    assert impact.interval[0] <= truth <= impact.interval[1]


def test_days_past_the_data_are_not_counted_as_zero(shop):
    impact = measure(shop.fill(), period="2024-06-17..2024-07-14")
    assert (str(impact.period), str(impact.request.period)) == (DAYS, "2024-06-17..2024-07-14")
    assert impact.verdict != "effect"
    assert any("data ends" in each for each in impact.warnings)


def test_a_distinct_count_is_that_of_the_whole_period(shop):
    users = shop.fill().number(f"select count(distinct user_id) from raw_visits where {DURING} and region = 'north'")
    assert measure(shop, "users").actual == users


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"where": "visit__region = 'nrth'"}, "Did you mean north"),
        ({"period": "2024-01-08..2024-01-21"}, "days of visits before"),
        ({"period": "2024-08"}, "nothing is known"),
        ({"period": None, "event": "summer sale"}, "no event like “summer sale”"),
    ],
)
def test_what_cannot_be_measured_is_refused_with_the_reason(shop, asked, message):
    with pytest.raises(InputError, match=message):
        measure(shop.fill(), **asked)
