import pytest

from tests.catalog.manifests import data_test, model, relationship, semantic_model


@pytest.mark.parametrize(
    ("sign", "grain"),
    [
        (data_test("unique", "orders", "id"), ("id",)),
        (data_test("unique", "orders", '"Order Id"'), ("Order Id",)),
        (data_test("unique", "orders", "day || '-' || cast(shop as text)"), ("day", "shop")),
        (data_test("unique_combination_of_columns", "orders", combination_of_columns=["day", "shop"]), ("day", "shop")),
        (
            data_test("expect_compound_columns_to_be_unique", "orders", arguments={"column_list": ["a", "b"]}),
            ("a", "b"),
        ),
        (semantic_model("sales", "orders", order="primary"), ("order_id",)),
        (data_test("unique", "orders", "id", config={"where": "is_current"}), ()),
        (data_test("unique", "orders", "id", config={"enabled": False}), ()),
        (data_test("unique", "orders", "lower(email)"), ()),
        (data_test("not_null", "orders", "id"), ()),
        (semantic_model("sales", "orders", order="foreign"), ()),
    ],
)
def test_a_grain_is_inferred_only_from_a_sure_sign(catalog_of, sign, grain):
    node = catalog_of(model("orders"), sign).node("orders")
    assert node.grain == grain
    assert ("inferred" in node.grain_text) == bool(grain)


def test_a_primary_key_beats_a_unique_test(catalog_of):
    orders = model("orders", constraints=[{"type": "primary_key", "columns": ["shop", "number"]}])
    node = catalog_of(orders, data_test("unique", "orders", "receipt")).node("orders")
    assert node.grain_text == "shop, number (inferred from a primary key)"
    assert node.unique_keys == (("shop", "number"), ("receipt",))


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (["day", "shop"], "day, shop"),
        ("day、shop", "day, shop"),
        ("order_id", "order_id"),
        ("One row per sale", "One row per sale; id (inferred from a unique test)"),
    ],
)
def test_a_declared_grain_comes_first(catalog_of, written, text):
    orders = model("orders", columns=["day", "shop"], meta={"grain": written})
    assert catalog_of(orders, data_test("unique", "orders", "id")).node("orders").grain_text == text


@pytest.mark.parametrize(
    ("fields", "signs", "basis"),
    [
        ({}, [relationship("orders", "customer_id", "customers")], "a relationships test"),
        (
            {},
            [semantic_model("a", "orders", customer="foreign"), semantic_model("b", "customers", customer="primary")],
            "the entity customer",
        ),
        *(
            (
                {"constraints": [{"type": "foreign_key", "columns": ["customer_id"], **target}]},
                [],
                "a foreign key",
            )
            for target in (
                {"to": "ref('customers')", "to_columns": ["customer_id"]},
                {"to": '"db"."main"."customers"', "to_columns": ["customer_id"]},
                {"expression": "main.customers (customer_id)"},
            )
        ),
    ],
)
def test_a_join_key_is_inferred(catalog_of, fields, signs, basis):
    catalog = catalog_of(model("orders", **fields), model("customers", meta={"grain": ["customer_id"]}), *signs)
    [key] = catalog.node("orders").join_keys
    assert str(key) == f"customer_id → customers.customer_id (many to one; inferred from {basis})"


@pytest.mark.parametrize(
    "written",
    [
        [{"column": "buyer", "to": "customers.id"}],
        {"column": "buyer", "to": "ref('customers').id"},
        {"buyer": "customers.id"},
        "buyer -> customers.id",
    ],
)
def test_a_declared_join_key_replaces_the_inferred_one(catalog_of, written):
    orders = model("orders", meta={"join_keys": written})
    catalog = catalog_of(orders, model("customers"), relationship("orders", "buyer", "customers", "id"))
    assert list(map(str, catalog.node("orders").join_keys)) == ["buyer → customers.id"]


def test_dbt_s_own_tests_lead_to_the_latest_version(shop):
    [key] = shop.node("orders").join_keys
    assert (key.to_id, key.cardinality) == ("model.shop.customers.v2", "many_to_one")
