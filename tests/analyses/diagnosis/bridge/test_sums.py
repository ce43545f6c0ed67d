"""Every bridge adds up, and its parts match SQL written separately."""

import pytest

from kpi.errors import InputError
from tests.analyses.diagnosis.bridge.shop import total

JUNE = "day >= '2024-06-01'"
AS_SQL = {
    "revenue": "sum(amount)",
    "orders": "count(*)",
    "return_rate": "avg(returned)",
    "mean_order": "avg(amount)",
    "profit": "sum(amount - cost)",
    "margin": "sum(amount - cost) / sum(amount)",
    "returned_value": "sum(amount) * avg(returned)",
    "revenue_7d": "sum(amount) filter (day > last_day(day) - 7)",
}


@pytest.fixture(scope="module")
def troubled(shop):
    """Profit is negative, one region has no name, one is new and one is gone."""
    return shop.fill(
        "update raw_sales set cost = 8 * cost",
        f"delete from raw_sales where {JUNE} and region = 'west'",
        f"update raw_sales set amount = amount / 2, returned = id % 2 where {JUNE} and region is null",
        "insert into raw_sales select * replace (-id as id, 'north' as region) from raw_sales "
        "where day >= '2024-06-06' and item = 'pot' and id % 9 = 0",
    )


@pytest.mark.parametrize(
    ("metric", "by"), [*((each, None) for each in AS_SQL), ("profit", "region"), ("margin", "region")]
)
def test_it_adds_up_and_swapping_the_periods_flips_every_sign(troubled, metric, by):
    forth = troubled.diagnose(metric, against="2024-05", by=by and [by])
    back = troubled.diagnose(metric, "2024-05", against="2024-06", by=by and [by])
    june, may = (troubled.value(AS_SQL[metric], month) for month in (6, 5))
    assert (forth.actual, forth.expected) == pytest.approx((june, may))
    assert total(forth) == pytest.approx(june - may)
    assert sum(each.contribution for each in forth.drivers) + forth.unexplained == pytest.approx(june - may)
    assert len(forth.bridge) > 1
    assert [row.amount for row in forth.bridge] == pytest.approx([-row.amount for row in back.bridge])
    assert [abs(row.amount) for row in forth.bridge] == sorted((abs(row.amount) for row in forth.bridge), reverse=True)
    # Only segments that were left out may stand in the rest: it hides no error of the method.
    assert all(row.label.endswith("others") for row in forth.bridge if row.effect == "rest")


@pytest.mark.parametrize("metric", ["profit", "return_rate", "revenue_7d"])
def test_it_adds_up_against_the_usual_level(troubled, metric):
    found = troubled.diagnose(metric, by=["channel"])
    assert total(found) == pytest.approx(found.actual - found.expected)
    assert {tuple(row.segment.values()) for row in found.bridge if row.segment} == {("web",), ("store",)}


def test_each_segment_has_its_own_change_with_the_unnamed_one(troubled):
    found = troubled.diagnose("orders", "2024-06-03..2024-06-09", against="2024-05-20..2024-05-26", by=["region"])
    changes = troubled.run("""select region, count(*) filter (day between '2024-06-03' and '2024-06-09')
        - count(*) filter (day between '2024-05-20' and '2024-05-26') from raw_sales group by 1""")
    assert {row.segment["sales_row__region"]: row.amount for row in found.bridge} == pytest.approx(dict(changes))
    effects = {row.segment["sales_row__region"]: (row.effect, row.beyond_noise) for row in found.bridge}
    assert (effects["west"], effects["east"], effects["north"][0]) == (("lost", True), ("volume", False), "new")


def test_a_reference_of_zero(troubled):
    found = troubled.diagnose("orders", against="previous", where="region = 'north'")
    assert found.expected == 0
    assert total(found) == pytest.approx(troubled.value("count(*)", 6, "region = 'north'"))


@pytest.mark.parametrize(
    ("metric", "sql", "reason"),
    [("median_order", "median(amount)", "percentile"), ("buyers", "count(distinct customer_id)", "distinct")],
)
def test_what_cannot_be_bridged_has_two_figures_for_each_segment(troubled, metric, sql, reason):
    found = troubled.diagnose(metric, against="previous", by=["item"])
    assert found.bridge == ()
    assert reason in found.comparison.note
    assert {line.segment["sales_row__item"]: (line.before, line.after) for line in found.comparison.lines} == {
        item: tuple(troubled.value(sql, month, f"item = '{item}'") for month in (5, 6))
        for item in ("tea", "cup", "pot")
    }


def test_a_derived_metric_splits_into_its_inputs(troubled):
    found = troubled.diagnose("returned_value", "2024-06-03..2024-06-30", against="2024-05-06..2024-06-02")
    spans = "'2024-05-06' and '2024-06-02'", "'2024-06-03' and '2024-06-30'"
    (a, x), (b, y) = (
        troubled.run(f"select sum(amount), avg(returned) from raw_sales where day between {each}")[0] for each in spans
    )
    wanted = {"revenue": (b - a) * (x + y) / 2, "return_rate": (y - x) * (a + b) / 2}
    assert {row.label: row.amount for row in found.bridge} == pytest.approx(wanted)


def test_time_is_no_split(troubled):
    with pytest.raises(InputError, match="kpi query orders --by metric_time__week"):
        troubled.diagnose("orders", by=["week"])


def test_swapping_the_periods_flips_every_sign_across_a_rename(shop):
    shop.fill(f"update raw_sales set region = 'orient' where {JUNE} and region = 'east'")
    forth = shop.diagnose("revenue", against="2024-05", by=["region"])
    back = shop.diagnose("revenue", "2024-05", against="2024-06", by=["region"])
    assert {row.label: -row.amount for row in back.bridge if row.segment} == pytest.approx(
        {row.label: row.amount for row in forth.bridge if row.segment}
    )
    assert not any("east" in row.label for row in back.bridge)
