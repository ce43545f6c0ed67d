"""Each reference is the figure as reported, and the whole result speaks of it."""

import pytest

from kpi.analyses.diagnosis import ANALYSIS
from kpi.analyses.diagnosis.outline import outline
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.errors import InputError
from kpi.period import Period
from tests.analyses.diagnosis.bridge.shop import total

JUNE = "day >= '2024-06-01'"
PLAN = "select {} from raw_budget where month = '2024-06-01'"


def test_fewer_days_and_more_weekends_are_no_change(shop):
    found = shop.fill().diagnose("orders", against="previous")
    may, june = shop.value("count(*)", 5), shop.value("count(*)", 6)
    assert (found.verdict, found.expected, found.figure("expected").value) == ("no_change", may, may)
    # May has 23 weekdays of 140 orders and 8 days of 70. June has 20 and 10.
    assert total(found, "days") == pytest.approx(-3 * 140 + 2 * 70, rel=0.1)
    assert f"{june:,} in Jun 2024 against {may:,} in May 2024" in found.conclusion
    assert sum(found.comparison.steps) == may
    assert Diagnosis.model_validate_json(found.model_dump_json()).bridge == found.bridge
    assert ANALYSIS.arguments.typed(found.request)["against"] == "previous"


def test_a_driver_is_set_against_its_own_reported_figure(shop):
    found = shop.fill(f"delete from raw_sales where {JUNE} and region = 'east' and id % 2 = 0").diagnose(
        "orders", against="previous"
    )
    may, june = (shop.value("count(*)", month, "region = 'east'") for month in (5, 6))
    driver = found.drivers[0]
    assert (driver.segment, found.bridge[0].segment) == ({"sales_row__region": "east"},) * 2
    assert (driver.expected, driver.contribution) == pytest.approx((may, june - may))
    assert found.figure("expected", segment=driver.segment).value == may


@pytest.mark.parametrize("period", ["2024-06", "2024-06-01..2024-06-12"])
def test_an_unfinished_month_is_set_against_the_same_part(shop, period):
    found = shop.fill(last="2024-06-12").diagnose("orders", period, against="previous")
    assert found.expected == shop.value("count(*)", 5, "day(day) <= 12")
    assert found.period == Period.parse(period)
    assert "same part" in found.warnings[0]


def test_a_month_that_ends_on_closed_days_is_finished(shop):
    found = shop.fill("delete from raw_sales where isodow(day) > 5").diagnose("orders", against="previous")
    assert (found.expected, found.warnings) == (shop.value("count(*)", 5), ())


def test_a_monday_after_a_sunday_is_judged_against_mondays(shop):
    shop.fill("delete from raw_sales where isodow(day) > 5 and channel = 'store'")
    found = shop.diagnose("orders", "2024-06-24", against="previous", by=["channel"])
    assert (found.verdict, found.drivers) == ("no_change", ())
    assert found.expected == shop.value("count(*)", 6, "day(day) = 23")
    assert total(found) == pytest.approx(found.actual - found.expected)
    shop.run("delete from raw_sales where day = '2024-06-24' and channel = 'web' and id % 9 > 0")
    (driver,) = shop.diagnose("orders", "2024-06-24", against="previous").drivers
    assert driver.expected == shop.value("count(*)", 6, "day(day) = 23 and channel = 'web'")


def test_an_empty_day_in_the_reference_is_pointed_out(shop):
    found = shop.fill("delete from raw_sales where day = '2024-05-14'").diagnose("orders", against="previous")
    assert "no rows for May 14, 2024" in found.warnings[0]


def test_the_usual_level_and_a_baseline_also_show_the_reported_figure(shop):
    may = shop.fill().value("count(*)", 5)
    usual, scaled = shop.diagnose("orders"), shop.diagnose("orders", baseline="2024-05")
    assert scaled.expected == pytest.approx(may * 30 / 31)
    for found in (usual, scaled):
        assert any(f"May 2024 came to {may:,}" in fact for fact in found.facts)
        assert total(found) == pytest.approx(found.actual - found.expected)


def test_a_plan_is_bridged_on_its_own_dimension_and_the_shortfall_is_located(shop):
    shop.fill(f"delete from raw_sales where {JUNE} and region = 'west' and channel = 'web' and id % 5 > 0")
    found = shop.diagnose("revenue", against="plan")
    planned = shop.run(PLAN.format("sum(amount), sum(amount) filter (region = 'west')"))[0]
    assert found.expected == pytest.approx(planned[0])
    assert total(found) == pytest.approx(total(found, region="west"))
    assert total(found) == pytest.approx(shop.value("sum(amount)", 6, "region = 'west'") - planned[1])
    assert "inside the west region, the web channel fell" in found.conclusion
    assert outline(found).verdict.text == "Below plan"


def test_part_of_a_month_gets_the_plans_share_by_weekday(shop):
    found = shop.fill().diagnose("revenue", "2024-06-01..2024-06-02", against="plan", where="region = 'east'")
    # A weekend is one weekday's worth, of June's 25.
    assert found.expected == pytest.approx(
        shop.run(PLAN.format("sum(amount) filter (region = 'east')"))[0][0] / 25, rel=0.12
    )
    assert any("spread" in each for each in found.assumptions)


def test_the_plan_of_a_ratio(shop):
    shop.fill(f"update raw_sales set returned = 1 where {JUNE} and region = 'east' and id % 4 = 0")
    found = shop.diagnose("return_rate", against="plan")
    assert found.expected == pytest.approx(shop.run(PLAN.format("sum(returns) / sum(orders)"))[0][0])
    assert total(found, "rate", region="east") == pytest.approx(found.actual - found.expected)
    target = shop.diagnose("return_rate", "2024-05-10..2024-06-20", against="return_target")
    assert target.expected == pytest.approx(0.08)
    assert total(target, "rate") == pytest.approx(target.actual - 0.08)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"metric": "orders", "against": "plan"}, "orders has no plan.*meta.plan"),
        ({"metric": "revenue", "against": "plan", "period": "2024-03"}, "no figure for 2024-03-01"),
        ({"metric": "revenue", "against": "plan", "by": ["item"]}, "not split by sales_row__item"),
        ({"metric": "revenue", "against": "plan", "where": "item = 'tea'"}, "not split by sales_row__item"),
        ({"metric": "buyers", "against": "plan", "period": "2024-06-01..2024-06-10"}, "distinct count"),
        ({"metric": "return_rate", "against": "summed_target"}, "adds up several targets"),
        ({"metric": "orders", "against": "last-year"}, "no rows before 2024-01-01"),
        ({"metric": "orders", "against": "2024-06-20..2024-06-25"}, "overlap"),
        ({"metric": "orders", "against": "previus"}, "--against takes"),
        ({"metric": "orders", "against": "previous", "baseline": "2024-05"}, "not both"),
    ],
)
def test_a_reference_with_no_figure_is_refused_and_never_replaced(without_march, asked, message):
    with pytest.raises(InputError, match=message):
        without_march.diagnose(**asked)


@pytest.fixture(scope="module")
def without_march(shop):
    return shop.fill("delete from raw_budget where month = '2024-03-01'")
