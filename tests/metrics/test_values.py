"""Values are MetricFlow's own for every type of metric, and agree with SQL written separately."""

import json
from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from kpi.errors import InputError
from kpi.metrics import MetricQuery
from kpi.period import Period

MARCH = Period.parse("2025-03-05..2025-03-18")
ANY_GROUPING = [
    "visits",
    "visitors",
    "orders",
    "revenue",
    "mean_order",
    "median_order",
    "top_order",
    "returned_orders",
    "gold_revenue",
    "loyal_revenue",
    "order_rate",
    "online_gold_share",
    "returns_per_thousand",
    "kept_orders",
    "rounded_rate",
    "visit_to_order",
    "converted_visits",
]
ONLY_OVER_TIME = ["weekly_growth", "monthly_growth", "gain_in_month", "revenue_7d", "revenue_mtd", "share_of_ever"]
DAY, TIER = "metric_time__day", "customer__tier"
CASES = [
    *((metric, by) for metric in ANY_GROUPING for by in ((), (DAY, TIER))),
    *(
        (metric, by)
        for metric in ONLY_OVER_TIME
        for by in ((DAY, TIER), ("metric_time__week",), ("metric_time__month",))
    ),
    *((metric, ("metric_time__week",)) for metric in ("gold_revenue", "revenue_ever", "visit_to_order", "balance")),
    ("revenue_ever", (DAY, TIER)),
    ("balance", ()),
    ("balance", (DAY,)),
]


@pytest.fixture(scope="module")
def metricflow(shop, layer):
    """Rows from MetricFlow as it comes: the whole manifest, its default optimiser, and nothing of ours."""
    from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
    from metricflow.protocols.sql_client import SqlEngine
    from metricflow.sql.render.duckdb_renderer import DuckDbSqlPlanRenderer
    from metricflow_semantics.model.dbt_manifest_parser import parse_manifest_from_dbt_generated_manifest
    from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup

    manifest = parse_manifest_from_dbt_generated_manifest((shop / "target/semantic_manifest.json").read_text())
    client = SimpleNamespace(sql_engine_type=SqlEngine.DUCKDB, sql_plan_renderer=DuckDbSqlPlanRenderer())
    engine = MetricFlowEngine(SemanticManifestLookup(manifest), client)
    within = f"{{{{ TimeDimension('metric_time', 'day') }}}} between '{MARCH.start}' and '{MARCH.end}'"

    def rows(metrics, by):
        request = MetricFlowQueryRequest.create(metric_names=metrics, group_by_names=by, where_constraints=[within])
        columns = [*(f"cast({name} as date)" if "time" in name else name for name in by), *metrics]
        return layer.warehouse.run(
            f"select {', '.join(columns)} from ({engine.explain(request).sql_statement.sql})"
        ).rows

    return rows


def keyed(rows, values=1):
    found = {json.dumps(row[:-values], default=str): row[-values] if values == 1 else row[-values:] for row in rows}
    assert len(found) == len(rows), "a row is doubled"
    return found


@pytest.mark.parametrize(("metric", "by"), CASES)
def test_values_are_metricflows(layer, metricflow, metric, by):
    expected = keyed(metricflow([metric], by))
    table = layer.query(MetricQuery((metric,), by, MARCH))
    assert any(expected.values())
    assert table.columns == (*by, metric)
    found = keyed(table.rows)
    if layer.formula(metric).type == "ratio":
        # Where only the denominator has rows, MetricFlow's is missing and ours is zero.
        expected = {key: 0 if value is None and found[key] == 0 else value for key, value in expected.items()}
    assert found == pytest.approx(expected)


def test_a_ratio_is_zero_where_only_its_denominator_has_rows(layer):
    rates = dict(layer.query(MetricQuery(("order_rate",), ("route__channel",))).rows)
    assert (rates["phone"], rates["post"]) == (0, None)


@pytest.mark.parametrize("metric", [*ANY_GROUPING, *ONLY_OVER_TIME, "revenue_ever"])
def test_the_parts_give_the_metric(layer, metric):
    formula = layer.formula(metric)
    hidden = tuple(name for part in formula.parts for name in (part.name, part.rows))
    arrays, _ = layer.warehouse.arrays(layer.compile(MetricQuery((metric, *hidden), (DAY, TIER), MARCH)))
    defined = ~np.isnan(arrays[metric].astype(float))
    assert defined.sum() >= 5
    assert formula.evaluate(arrays)[defined] == pytest.approx(arrays[metric].astype(float)[defined])
    assert formula.needs_time == (metric in ONLY_OVER_TIME)
    assert formula.resets == ("month" if metric == "revenue_mtd" else None)
    if formula.additive:
        totals = {part.name: np.nansum(arrays[part.name].astype(float)) for part in formula.parts}
        assert formula.evaluate(totals) == pytest.approx(layer.query(MetricQuery((metric,), period=MARCH)).rows[0][0])


def test_a_period_includes_the_whole_of_its_last_day(layer, raw):
    expected = raw("select count(*) from visits where visited_at >= '2025-03-05' and visited_at < '2025-03-19'")
    assert layer.query(MetricQuery(("visits",), period=MARCH)).rows == expected


def test_a_period_is_not_widened_to_whole_weeks(layer):
    weeks = layer.query(MetricQuery(("visits",), ("metric_time__week",), MARCH, order=("metric_time__week",)))
    assert weeks.column("metric_time__week") == [date(2025, 3, 3), date(2025, 3, 10), date(2025, 3, 17)]
    assert [(sum(weeks.column("visits")),)] == layer.query(MetricQuery(("visits",), period=MARCH)).rows


def test_a_monthly_metric_keeps_the_months_that_start_in_the_period(layer):
    query = MetricQuery(("budget",), ("metric_time",), Period.parse("2025-02-01..2025-03-01"), order=("budget",))
    assert layer.query(query).rows == [(date(2025, 2, 1), 1001), (date(2025, 3, 1), 1002)]


def test_the_period_still_applies_beside_a_filter_with_or(layer, raw):
    where = "route__channel = 'web' or route__channel = 'app'"
    expected = raw(
        "select count(*) from visits where channel in ('web', 'app') "
        "and visited_at::date between '2025-03-05' and '2025-03-18'"
    )
    assert layer.query(MetricQuery(("visits",), period=MARCH, where=where)).rows == expected


def test_parts_from_two_models_line_up_on_missing_values(layer, raw):
    top, bottom, _ = layer.formula("order_rate").ratio
    table = layer.query(MetricQuery((top.name, bottom.name), ("route__channel", TIER)))
    expected = raw("""
        select channel, tier, sum(ordered), sum(1 - ordered)
        from (select channel, customer_id, 1 as ordered from orders
            union all select channel, customer_id, 0 from visits)
        left join customers using (customer_id) group by all
    """)
    assert keyed(table.rows, 2) == keyed(expected, 2)
    assert keyed(table.rows, 2)['["phone", null]'][0] == 0
    assert all(keyed(table.rows, 2)["[null, null]"])


def test_a_fact_without_a_dimension_row_is_in_the_missing_segment(layer, raw):
    region = "customer__region__region_name"
    expected = raw("select count(*) from visits where customer_id >= 17 or customer_id % 3 = 2")
    assert layer.query(MetricQuery(("visits",), segment={region: None})).rows == expected
    assert (None, *expected[0]) in layer.query(MetricQuery(("visits",), (region,))).rows


def test_a_distinct_count_a_median_and_an_average_are_not_summed(layer, raw):
    expected = raw("select count(distinct contact), median(amount), avg(amount) from orders")
    assert layer.query(MetricQuery(("contacts", "median_order", "mean_order"))).rows == expected
    assert not layer.formula("contacts").additive
    assert not layer.formula("median_order").additive


@pytest.mark.parametrize("by", [(), (DAY, TIER, "customer__region__region_name")])
def test_a_conversion_metric_beside_its_own_input_is_not_overcounted(layer, by):
    metrics = ("visit_to_order", "visits", "converted_visits", "orders")
    together = layer.query(MetricQuery(metrics, by, MARCH))
    keyed(together.rows, len(metrics))
    for metric in metrics:
        alone = keyed(layer.query(MetricQuery((metric,), by, MARCH)).rows)
        beside = keyed(
            [(*row[: len(by)], value) for row, value in zip(together.rows, together.column(metric), strict=True)]
        )
        assert {key: value for key, value in beside.items() if value} == {
            key: value for key, value in alone.items() if value
        }


def test_a_conversion_after_the_period_still_counts(layer, raw):
    expected = raw("""
        select count(*) from orders o where exists (
            select 1 from visits v where v.customer_id = o.customer_id and v.visited_at::date = '2025-03-05'
            and o.ordered_at::date - v.visited_at::date between 0 and 2)
    """)
    assert layer.query(MetricQuery(("converted_visits",), period=Period.parse("2025-03-05"))).rows == expected


@pytest.mark.parametrize("value", ["{{ x }}", "it's", "back\\slash\\", "two\nlines", "100%_", "春", "KPI_SLOT_0_"])
def test_a_value_stays_a_value(layer, raw, value):
    counts = dict(raw("select coupon, count(*) from orders group by 1"))
    quoted = "'" + value.replace("'", "''") + "'"
    expected = [(counts[value],)]
    assert layer.query(MetricQuery(("orders",), segment={"purchase__coupon": value})).rows == expected
    assert layer.query(MetricQuery(("orders",), where=f"purchase__coupon = {quoted}")).rows == expected
    assert layer.sql(f"select orders from metrics where purchase__coupon = {quoted}").rows == expected
    assert layer.sql("select orders from metrics where purchase__coupon = :c", {"c": value}).rows == expected
    assert layer.values("orders", "coupon", like=value).rows == [(value, counts[value])]


def test_a_conversion_from_a_measure_to_itself_is_not_always_whole(layer, raw):
    expected = raw("""
        select count(*) / (select count(*) from visits where channel = 'web') from visits later where exists (
            select 1 from visits v where v.customer_id = later.customer_id and v.channel = 'web'
            and later.visited_at::date - v.visited_at::date between 0 and 1)
    """)
    assert expected[0][0] != 1
    assert layer.query(MetricQuery(("repeat_rate",))).rows[0] == pytest.approx(expected[0])


def test_a_running_total_over_a_period_is_that_of_its_last_day(layer, raw):
    expected = raw("""
        select tier, sum(amount), count(*) filter (ordered_at >= '2025-03-05')
        from orders left join customers using (customer_id) where ordered_at < '2025-03-19' group by 1
    """)
    total = [(sum(row[1] for row in expected),)]
    assert keyed(layer.query(MetricQuery(("revenue_ever", "orders"), (TIER,), MARCH)).rows, 2) == keyed(expected, 2)
    assert layer.query(MetricQuery(("revenue_ever",), period=MARCH)).rows == total
    assert layer.sql("select revenue_ever from metrics where purchase__ordered_at <= '2025-03-18'").rows == total
    assert layer.query(MetricQuery(("revenue_ever",))).rows == raw("select sum(amount) from orders")


def test_a_running_total_within_another_metric_needs_a_time_grouping(layer):
    with pytest.raises(InputError, match="Group it by metric_time__day"):
        layer.query(MetricQuery(("share_of_ever",), period=MARCH))
