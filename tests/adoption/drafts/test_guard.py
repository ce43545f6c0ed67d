import pytest
import yaml

from kpi.adoption.drafts import propose
from kpi.adoption.drafts.guard import guarded
from kpi.adoption.drafts.reading import read_definitions
from kpi.errors import InputError
from kpi.project import Project
from kpi.workspace import Workspace
from tests.metrics.conftest import shop  # noqa: F401


@pytest.fixture(scope="module")
def workspace(shop):  # noqa: F811
    with Workspace(Project(shop)) as opened:
        yield opened


def measure(expr, agg="max"):
    return {"semantic_models": [{"name": "orders", "measures": [{"name": "m", "agg": agg, "expr": expr}]}]}


def metric(**more):
    entry = {"name": "m", "label": "M", "description": "d", "type": "simple", "type_params": {"measure": "amount"}}
    return {"metrics": [entry | more]}


@pytest.mark.parametrize(
    ("definitions", "said"),
    [
        (measure("(select max(amount) from orders)"), "can't read|only table|one SQL condition"),
        (measure("amount + (select 1 from customers)"), "only table"),
        (measure("getenv('HOME')"), "not allowed"),
        (measure("amount; select 1"), "one statement"),
        (measure("amont"), "Did you mean amount"),
        (measure("orders_src_10000"), "can't read"),
        (measure("columns('c.*')"), "name each column"),
        (measure("row_number() over (partition by customer_id order by ordered_at)"), "window function"),
        (measure("amount / sum(amount)"), "can't aggregate"),
        (
            {"semantic_models": [{"name": "orders", "dimensions": [{"name": "nth", "expr": "rank() over ()"}]}]},
            "window function",
        ),
        (metric(filter="rank() over (order by {{ Dimension('customer__tier') }}) = 1"), "window function"),
        (metric(type="derived", type_params={"expr": "lag(revenue) over ()", "metrics": ["revenue"]}), "window"),
        (measure("#9"), "name each column"),
        (measure("contact"), "personal data"),
        (measure("case when CONTACT like 'a%' then 1 end", "count"), "personal data"),
        ({"semantic_models": [{"name": "orders", "dimensions": [{"name": "contact"}]}]}, "personal data"),
        (measure("'{{ env_var(\"HOME\") }}'"), "Jinja"),
        (metric(description="{{ env_var('HOME') }}"), "Jinja"),
        (metric(config={"meta": {"note": ["{% if x %}"]}}), "Jinja"),
        (metric(filter="{{ env_var('HOME') }} = 'x'"), "can't stand in a draft"),
        (metric(filter="contact like 'a%'"), "can't read the column contact"),
        (metric(filter="{{ Dimension('customer__tier') }} in (select tier from customers)"), "only table"),
        (metric(filter="'{{ Dimension('customer__tier') }}' = 'x'"), "inside quotes"),
        (metric(type_params={"measure": {"name": "amount", "alias": "a, contact"}}), "plain name"),
        (metric(type="derived", type_params={"expr": "revenue / other", "metrics": ["revenue"]}), "can't read 'other'"),
        (metric(name="../m"), "plain name"),
        (metric(name="revenue"), "only adds"),
        (metric(description=" "), "needs a `description`"),
        ({"saved_queries": [{"name": "s", "exports": [{"name": "t"}]}]}, "exports"),
        ({"saved_queries": [{"name": "s", "query_params": {"metrics": ["revenue"], "limit": 3}}]}, "order and limit"),
        ({"semantic_models": [{"name": "s", "model": "orders"}]}, "needs `model"),
        ({"semantic_models": [{"name": "s", "model": "ref('big_orders')"}]}, "no table"),
        ({"semantic_models": [{"name": "orders", "dimensions": [{"name": "coupon"}]}]}, "has coupon already"),
        ({"semantic_models": [{"name": "orders", "defaults": {"agg_time_dimension": "x"}}]}, "Give only its name"),
        ({"models": [{"name": "orders"}]}, "and no other"),
        ({"metrics": {"name": "m"}}, "must be a list"),
        ("", "and no other"),
        ("metrics:\n  - name: m\n    filter: {{ Dimension('a__b') }} = 1", "Quote any text"),
        ("metrics: [&a {name: m}, *a]", "aliases"),
        pytest.param("[" * 5_000, "nest over", id="deep"),
        pytest.param("#" * 60_000, "characters at most", id="long"),
    ],
)
def test_a_draft_is_refused_before_dbt_sees_it(workspace, definitions, said):
    with pytest.raises(InputError, match=said):
        propose(workspace, definitions if isinstance(definitions, str) else yaml.dump(definitions))
    assert not (workspace.project.root / ".kpi" / "drafts").exists()


@pytest.mark.parametrize(
    "definitions",
    [
        measure("contact", "count_distinct"),
        measure("CASE WHEN is_returned THEN amount ELSE 0 END", "sum"),
        measure("1", "sum"),
        metric(filter="{{ TimeDimension('metric_time', 'week') }} >= '2025-01-06'", label="今週の売上 (50%)"),
        metric(filter=["{{ Metric('orders', group_by=['customer']) }} > 3", "NOT {{ Entity('customer') }} IS NULL"]),
        metric(
            type="derived",
            type_params={"expr": "a - revenue", "metrics": ["revenue", {"name": "budget", "alias": "a"}]},
        ),
    ],
)
def test_ordinary_definitions_pass_unchanged(workspace, definitions):
    checked = guarded(workspace, read_definitions(yaml.dump({"version": 2, **definitions})))
    for model in checked.get("semantic_models", ()):
        assert model.pop("model") == "ref('orders')"
    assert checked == definitions
