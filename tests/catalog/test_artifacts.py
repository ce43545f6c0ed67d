import gzip
import json
import os

import pytest

from kpi.catalog import open_manifest
from kpi.errors import InputError, UnclearError
from tests.catalog.manifests import data_test, entry, manifest, model, names, relationship, write
from tests.projects import kpi


@pytest.mark.parametrize("version", [7, 8, 9, 10, 11, 12, 20])
def test_each_version_gives_the_same_table(catalog_of, version):
    meta = {"usage": "Net of tax."}
    orders = model("orders", "customers", database="db") | (
        {"config": {"meta": meta}} if version > 9 else {"meta": meta}
    )
    tests = [data_test("unique", "orders", "order_id"), relationship("orders", "customer_id", "customers")]
    if version >= 8:
        orders["relation_name"] = "db.main.orders"
    for test in tests:
        test["test_metadata"]["kwargs"]["model"] = "{{ get_where_subquery(ref('orders')) }}"
        if version >= 9:
            test["attached_node"] = "model.shop.orders"

    node = catalog_of(orders, model("customers"), *tests, version=version).node("orders")

    assert (node.relation, node.grain, node.usage, node.tests) == ("db.main.orders", ("order_id",), "Net of tax.", 2)
    assert [key.to for key in node.join_keys] == ["customers"]
    assert not node.installed


def test_unknown_fields_values_and_kinds_of_node_are_read(catalog_of):
    orders = model("orders", columns=[{"name": "id", "novelty": {}}], novelty=[1], access="galactic")
    orders["config"]["materialized"] = "hologram"
    catalog = catalog_of(orders, entry("dashboard", "sales", "orders"), version=99, novelty=True)

    assert catalog.node("orders").materialized == "hologram"
    assert names(catalog.downstream("orders")) == ["sales"]


def test_null_stands_for_any_optional_field(catalog_of):
    empty = dict.fromkeys(["description", "columns", "config", "meta", "depends_on", "constraints", "contract"])
    assert catalog_of(model("orders") | empty).describe("orders")["relation"] == "main.orders"


def test_a_disabled_model_is_left_out_and_says_why(shop):
    assert "retired" not in names(shop.nodes()) + names(shop.search("retired"))
    with pytest.raises(InputError, match="retired is disabled"):
        shop.node("retired")


def test_an_ephemeral_model_is_in_the_lineage_but_is_not_sampled(shop, shop_folder):
    assert names(shop.upstream("orders")) == ["raw_orders", "stg_orders", "priced"]
    done = kpi("sample", "priced", "--project-dir", shop_folder)
    assert done.returncode == 2
    assert "ephemeral" in done.stderr


@pytest.mark.parametrize(("name", "version"), [("customers", "2"), ("customers.v1", "1"), ("Customers_V3", "3")])
def test_a_bare_name_means_the_latest_version(shop, name, version):
    assert shop.node(name).version == version


def test_one_name_in_two_packages_lists_the_choices(catalog_of):
    catalog = catalog_of(model("orders"), model("orders", package="legacy"))
    with pytest.raises(UnclearError, match=r"model\.legacy\.orders, model\.shop\.orders"):
        catalog.node("orders")
    assert catalog.node("legacy.orders").installed


def test_a_metric_and_a_semantic_model_can_share_a_name(shop):
    assert shop.node("sales").resource_type == "metric"
    assert shop.node("semantic_model:sales").resource_type == "semantic_model"


def test_meta_under_config_is_found_and_wins(shop, catalog_of):
    assert shop.node("orders").usage == "Amounts include tax."
    assert shop.pii_columns("orders") == {"customer_id"}
    both = model("orders", meta={"owner": "new"}) | {"meta": {"owner": "old", "usage": "kept"}}
    node = catalog_of(both).node("orders")
    assert (node.owner, node.usage) == ("new", "kept")


def test_apostrophes_accents_and_braces_are_intact(shop):
    assert shop.node("orders").description == "The café's orders. {{ braces }} stay."


def test_text_is_intact_where_the_locale_is_not_utf8(tmp_path):
    path = write(tmp_path / "manifest.json", manifest(model("daily", description="日別の売上, café")))
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "日別の売上, café" in kpi("describe", "daily", "--manifest", path, env=plain).stdout
    assert "日別の売上, café" in kpi("search", "売上", "--manifest", path, env=plain).stdout


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("manifest.json.gz", lambda text: gzip.compress(text.encode())),
        ("MANIFEST.JSON.GZ", lambda text: gzip.compress(text.encode())),
        ("manifest.json", lambda text: text.replace(", ", ",\r\n").encode("utf-8-sig")),
    ],
)
def test_a_manifest_is_read_as_it_was_saved(tmp_path, name, encode):
    (tmp_path / name).write_bytes(encode(json.dumps(manifest(model("orders")))))
    assert names(open_manifest(tmp_path / name).nodes()) == ["orders"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("manifest.json", json.dumps(manifest(model("orders"))).encode()[:-20], "cut short"),
        ("manifest.json.gz", gzip.compress(json.dumps(manifest(model("orders"))).encode())[:-20], "cut short"),
        ("manifest.json", b"", "cut short"),
        ("manifest.json", "{}".encode("utf-16"), "not UTF-8"),
        ("manifest.json", b"[]", "not a dbt artifact"),
        ("run_results.json", b'{"results": []}', "not a dbt manifest"),
        (
            "catalog.json",
            b'{"metadata": {"dbt_schema_version": "/catalog/v1.json"}, "nodes": {}}',
            "not a dbt manifest",
        ),
        ("manifest.json", b'{"nodes": {"model.shop.orders": 1}}', "not laid out like a dbt manifest"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_manifest_is_refused_and_leaves_no_index(tmp_path, cache, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        open_manifest(tmp_path / name)
    assert not list(cache.rglob("*.sqlite"))


def test_a_cycle_is_named(catalog_of):
    with pytest.raises(InputError, match="depend on each other"):
        catalog_of(model("hen", "egg"), model("egg", "hen"))


def test_a_rewritten_manifest_is_indexed_again(tmp_path):
    for name in ("orders", "refunds"):
        assert names(open_manifest(write(tmp_path / "manifest.json", manifest(model(name)))).nodes()) == [name]


def test_an_empty_project_has_no_results(catalog_of):
    assert catalog_of().search("orders") == ()
