import pytest

from kpi.catalog import open_catalog
from kpi.errors import InputError
from kpi.project import Project
from tests.catalog.manifests import entry, manifest, metric, model, names, semantic_model, write

TABLES = (model("orders"), semantic_model("sales", "orders", measures=["revenue"], order="primary"))
ON_THE_METRIC = {"expr": "amount", "metric_aggregation_params": {"semantic_model": "sales", "agg": "sum"}}


def test_a_metric_carries_its_annotations_and_answers_to_them(shop):
    basket = shop.metric("basket")
    assert (basket.definition, basket.good_direction, basket.companions) == ("revenue / sales", "up", ("sales",))
    assert shop.metric("aov") == shop.metric("客単価") == shop.metric("Basket size") == basket
    with pytest.raises(InputError, match="Did you mean basket"):
        shop.metric("baskit")


@pytest.mark.parametrize(
    "entries",
    [
        [*TABLES, metric("revenue", "sales")],
        [model("orders"), semantic_model("sales", "orders"), metric("revenue", "sales", type_params=ON_THE_METRIC)],
        [model("orders"), entry("metric", "revenue", "orders", calculation_method="sum", expression="amount")],
        [model("orders"), entry("metric", "revenue", "orders", type="sum", sql="amount")],
    ],
    ids=["measures", "aggregation on the metric", "dbt 1.3", "dbt 1.0"],
)
def test_each_form_of_metric_reads_the_same(catalog_of, entries):
    catalog = catalog_of(*entries)
    assert catalog.metric("revenue").definition == "sum(amount)"
    assert catalog.search("orders")[0].metrics == ("revenue",)


def test_metrics_from_before_metricflow_cannot_be_queried(catalog_of):
    catalog = catalog_of(entry("metric", "revenue", calculation_method="sum", expression="amount"), version=7)
    with pytest.raises(InputError, match=r"dbt 1\.6 or later"):
        catalog.semantic_manifest(["revenue"])


def test_a_filter_is_read_as_one_clause_or_as_a_list(catalog_of):
    clause = {"where_sql_template": "{{ Dimension('order__paid') }}"}
    for written in (clause, {"where_filters": [clause]}):
        catalog = catalog_of(*TABLES, metric("revenue", "sales", filter=written))
        assert catalog.metric("revenue").definition == "sum(amount) where order__paid"


def test_a_fingerprint_follows_the_computation_and_not_the_wording(catalog_of):
    def of_doubled(**fields):
        doubled = entry("metric", "doubled", type="derived", type_params={"metrics": [{"name": "revenue"}]})
        return catalog_of(*TABLES, metric("revenue", "sales", **fields), doubled).metric("doubled").fingerprint

    assert of_doubled() == of_doubled(description="Takings.", label="Takings")
    assert of_doubled() != of_doubled(filter={"where_sql_template": "paid"})


@pytest.mark.parametrize("fields", [{}, {"type_params": ON_THE_METRIC}])
def test_pruning_keeps_what_is_within_two_joins(root, fields):
    models = [
        semantic_model("sales", "orders", measures=["revenue"], order="primary", customer="foreign"),
        semantic_model("lines", "orders", measures=["units"], line="primary", order="foreign"),
        semantic_model("customers", "orders", customer="primary", city="foreign"),
        semantic_model("cities", "orders", city="primary", country="foreign"),
        semantic_model("countries", "orders", country="primary"),
    ]
    metrics = [metric("revenue", "sales", **fields), metric("units", "lines")]
    write(root / "target/manifest.json", manifest(model("orders"), *models, *metrics))
    semantic = {"semantic_models": models, "metrics": metrics, "project_configuration": {}}
    write(root / "target/semantic_manifest.json", semantic)

    pruned = open_catalog(Project(root)).semantic_manifest(["revenue"])

    assert [each["name"] for each in pruned["semantic_models"]] == ["cities", "customers", "sales"]
    assert [each["name"] for each in pruned["metrics"]] == ["revenue"]


def test_lineage_runs_from_sources_to_exposures(shop):
    assert names(shop.upstream("board")) == [
        *("raw_orders", "stg_orders", "priced", "orders"),
        *("sales", "revenue", "sales", "basket"),
    ]


def test_a_risk_is_inherited_downstream_only(shop):
    [risk] = shop.risks("basket")
    assert (risk.kind, risk.origin, risk.check_with) == ("zero_rows", "raw_orders", "revenue")
    assert shop.risks("customers") == ()


def test_a_risk_that_arrives_by_two_paths_is_listed_once(catalog_of):
    catalog = catalog_of(
        model("raw", meta={"pipeline_risk": "Late arriving"}),
        model("left", "raw", meta={"pipeline_risk": "Refunds are typed in by hand."}),
        model("right", "raw"),
        model("both", "left", "right"),
    )
    assert list(map(str, catalog.risks("both"))) == [
        "late_arriving in raw.",
        "other in left: Refunds are typed in by hand.",
    ]


def _with_meta(catalog_of, meta):
    names = ("visits", "orders", "orders_plan")
    measured = semantic_model("days", "days", measures=names)
    metrics = (metric(name, "days", config={"meta": meta if name == "orders" else {}}) for name in names)
    return catalog_of(model("days"), measured, *metrics)


@pytest.mark.parametrize("funnel", [["visits", "orders"], "visits, orders", "Visits -> orders"])
def test_a_plan_and_a_funnel_are_read(catalog_of, funnel):
    catalog = _with_meta(catalog_of, {"plan": "orders_plan", "funnel": funnel})
    assert (catalog.metric("orders").plan, catalog.metric("orders").funnel) == ("orders_plan", ("visits", "orders"))
    assert catalog.annotation_faults() == ()


@pytest.mark.parametrize(
    ("meta", "severity", "said"),
    [
        ({"plan": "order_plan"}, "error", "Did you mean orders_plan"),
        ({"plan": "orders"}, "error", "itself"),
        ({"plan": 5000}, "warning", "exactly one"),
        ({"plans": "orders_plan"}, "warning", "Rename it to `plan`"),
        ({"funnel": ["visits", "carts"]}, "error", "carts"),
        ({"funnel": ["visits"]}, "warning", "two steps"),
    ],
)
def test_a_wrong_plan_or_funnel_is_a_fault(catalog_of, meta, severity, said):
    [fault] = _with_meta(catalog_of, meta).annotation_faults()
    assert fault.severity == severity
    assert said in f"{fault.message} {fault.fix}"
