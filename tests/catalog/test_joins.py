import pytest

from kpi.errors import InputError
from tests.catalog.manifests import model


def table(name, **keys):
    joins = [{"column": column, "to": f"{to}.id"} for column, to in keys.items()]
    return model(name, meta={"grain": ["id"], "join_keys": joins})


@pytest.fixture
def catalog(catalog_of):
    return catalog_of(
        table("regions"),
        table("customers", region_id="regions"),
        table("orders", customer_id="customers"),
        table("lines", order_id="orders"),
        table("audits", line_id="lines", region_id="regions"),
        table("transfers", sender="customers", receiver="customers"),
        table("notes", log_id="logs"),
        model("logs"),
    )


def test_a_longer_safe_path_beats_a_short_one_that_fans_out(catalog):
    path = catalog.join_path("lines", "regions")
    assert [step.on for step in path.steps] == [
        "lines.order_id = orders.id",
        "orders.customer_id = customers.id",
        "customers.region_id = regions.id",
    ]
    assert path.warnings == ()


def test_the_way_back_warns_of_fan_out(catalog):
    path = catalog.join_path("customers", "orders")
    assert [(step.on, step.cardinality) for step in path.steps] == [
        ("customers.id = orders.customer_id", "one_to_many")
    ]
    assert path.warnings[0].startswith("Fan-out: a row of customers can match many in orders")


def test_an_unknown_cardinality_is_not_called_safe(catalog):
    assert "may fan out" in catalog.join_path("notes", "logs").warnings[0]


def test_a_second_key_to_the_same_table_is_mentioned(catalog):
    assert "transfers.receiver = customers.id" in catalog.join_path("transfers", "customers").warnings[0]


@pytest.mark.parametrize(
    ("end", "message"), [("logs", "No known keys"), ("ORDERS", "two different"), ("ordrs", "orders")]
)
def test_no_path(catalog, end, message):
    with pytest.raises(InputError, match=message):
        catalog.join_path("orders", end)
