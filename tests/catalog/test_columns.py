import pytest

from kpi.errors import InputError
from tests.catalog.manifests import model


def test_a_column_is_followed_through_jinja_and_an_ephemeral_model_to_its_sources(shop):
    trail = shop.column_lineage("orders", "Amount")
    assert {f"{step.model}.{step.column}": (step.expression, step.inputs) for step in trail.steps} == {
        "orders.amount": (None, ("priced.total",)),
        "priced.total": ("price + tax + 0", ("stg_orders.price", "stg_orders.tax")),
        "stg_orders.price": ("cents / 100", ("raw_orders.cents",)),
        "stg_orders.tax": (None, ("raw_orders.tax",)),
        "raw_orders.cents": (None, ()),
        "raw_orders.tax": (None, ()),
    }
    assert trail.notes == ()


@pytest.fixture
def trace(catalog_of):
    def traced(sql, column="x", **metadata):
        parents = model("a", columns=["id", "price"]), model("b", columns=["id", "fee"])
        return catalog_of(*parents, model("c", "a", "b", raw_code=sql), **metadata).column_lineage("c", column)

    return traced


@pytest.mark.parametrize(
    ("sql", "inputs"),
    [
        ("select price + fee as x from {{ ref('a') }} join {{ ref('b') }} using (id)", ("a.price", "b.fee")),
        ("select price as x from {{ ref('a') }} union all select fee from {{ ref('b') }}", ("a.price", "b.fee")),
        ("with a as (select * from {{ ref('b') }}), z as (select fee as x from a) select * from z", ("b.fee",)),
        ("{{ config(tags=['t']) }} {# note #} select * from {{ ref('a') }}", ("a.x",)),
        ("select (select max(fee) from {{ ref('b') }}) as x from {{ ref('a') }}", ("b.fee",)),
        ('select T."Undocumented" as X from {{ ref("a") }} as t', ("a.undocumented",)),
        ("select 1 as x", ()),
    ],
)
def test_inputs(trace, sql, inputs):
    assert trace(sql).steps[0].inputs == inputs


@pytest.mark.parametrize("adapter", ["bigquery", "snowflake", "postgres", "fabric", "unheard_of"])
def test_dialects(trace, adapter):
    sql = "with t as (select * from {{ ref('a') }}) select t.price * 2 as x from t"
    assert trace(sql, adapter_type=adapter).steps[0].inputs == ("a.price",)


@pytest.mark.parametrize(
    ("sql", "note"),
    [
        ("select {{ money('price') }} as x from {{ ref('a') }}", "Run `dbt compile`"),
        ("select from where (", "could not be read"),
        ("select mystery as x from {{ ref('a') }} join {{ ref('b') }} using (id)", "which table mystery is from"),
    ],
)
def test_a_lost_trail_is_said_and_never_guessed(trace, sql, note):
    trail = trace(sql)
    assert trail.steps[0].inputs == ()
    assert note in trail.notes[0]


def test_a_column_that_the_sql_does_not_select_is_refused(trace):
    with pytest.raises(InputError, match="c has no column 'y'"):
        trace("select 1 as x", "y")
