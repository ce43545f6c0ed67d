import pytest

from kpi.dbt.semantic_manifest import Input, Window, read_metric, read_semantic_manifest
from kpi.metrics.definitions import Aggregation, Definitions

PAID = "{{ Dimension('order__status') }} = 'paid'"
FILTER = {"where_filters": [{"where_sql_template": PAID}]}
MODEL = {"name": "orders", "defaults": {"agg_time_dimension": "ordered_at"}, "added_next_release": 1}
OLDER = (
    MODEL | {"measures": [{"name": "amount", "agg": "SUM", "expr": " price "}]},
    {"measure": {"name": "amount", "filter": FILTER, "fill_nulls_with": 0}},
    None,
)
NEWER = (
    MODEL,
    {"expr": "price", "fill_nulls_with": 0, "metric_aggregation_params": {"semantic_model": "orders", "agg": "sum"}},
    FILTER,
)


@pytest.mark.parametrize(("model", "params", "where"), [OLDER, NEWER])
def test_both_forms_give_the_same_aggregation(model, params, where):
    metric = {"name": "revenue", "type": "simple", "type_params": params, "filter": where}
    definitions = Definitions(read_semantic_manifest({"semantic_models": [model], "metrics": [metric]}))
    assert definitions.aggregations("revenue") == [
        Aggregation("orders", "sum", "price", "ordered_at", (PAID,), fill_nulls_with=0)
    ]


@pytest.mark.parametrize(
    ("params", "window"),
    [
        ({"window": {"count": 7, "granularity": "Days"}}, Window(7, "day")),
        ({"cumulative_type_params": {"grain_to_date": "month"}}, Window(1, "month", to_date=True)),
        ({"cumulative_type_params": {"window": None}}, None),
    ],
)
def test_a_window_is_read_wherever_dbt_puts_it(params, window):
    assert read_metric({"name": "total", "type": "cumulative", "type_params": params}).window == window


def test_the_inputs_of_a_derived_metric_keep_their_alias_filter_and_offset():
    earlier = {"name": "revenue", "alias": "before", "offset_to_grain": "year", "filter": {"where_sql_template": PAID}}
    metric = read_metric({"name": "growth", "type": "derived", "type_params": {"metrics": ["revenue", earlier]}})
    assert metric.inputs == (Input("revenue"), Input("revenue", False, (PAID,), "before", Window(1, "year", True)))
