import pytest

from kpi.errors import InputError
from tests.catalog.manifests import data_test, entry, metric, model, names, semantic_model


@pytest.fixture
def catalog(catalog_of):
    return catalog_of(
        model("t1", description="日別の売上を集計する"),
        model("t2", description="会員の申し込みとコンバージョン"),
        model("t3", description="Café visits"),
        model("t4", columns=[{"name": "c", "description": "消費税の額"}]),
        model("t5", columns=["cpc"]),
        model("t6", columns=["arpu", "pupm"]),
        model("t7", original_file_path="models/logistics/t7.sql"),
        model("t8", columns=["line", "item"], description="Parts."),
        model("inventory"),
        model("lineitem"),
        model("signups"),
        model("discounts"),
        model("physicians"),
        model("SupportTickets"),
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("売上", "t1"),
        ("売り上げを日別に見たい", "t1"),
        ("申込", "t2"),
        ("ｺﾝﾊﾞｰｼﾞｮﾝ", "t2"),
        ("税", "t4"),
        ("在庫のテーブルを教えて", "inventory"),
        ("cafe", "t3"),
        ("ＣＰＣ", "t5"),
        ("cost per click", "t5"),
        ("per user per month", "t6"),
        ("logistics", "t7"),
        ("items", "lineitem"),
        ("who did sign up?", "signups"),
        ("registration", "signups"),
        ("Which doctors do we have?", "physicians"),
        ("ticket", "SupportTickets"),
        ("in", "inventory"),
        ("invent", "inventory"),
        ("inventor", "inventory"),
        ("disc", "discounts"),
        ("support tic", "SupportTickets"),
        ("コンバ", "t2"),
    ],
)
def test_a_model_is_found_however_it_is_spelt(catalog, text, name):
    assert names(catalog.search(text, resource_types=["model"]))[0] == name


@pytest.mark.parametrize("text", ["count", "京都", "zzzz"])
def test_part_of_another_word_is_no_match(catalog, text):
    assert catalog.search(text) == ()


@pytest.mark.parametrize("text", ['"inventory', "inventory AND NOT (", "name: inventory*", "inventory\0\ud800'; --"])
def test_query_syntax_is_only_text(catalog, text):
    assert names(catalog.search(text))[0] == "inventory"


@pytest.mark.parametrize(
    ("text", "types", "message"), [(" ?", [], "no word"), ("a " * 300, [], "at most"), ("a", ["modle"], "mean model")]
)
def test_refusals(catalog, text, types, message):
    with pytest.raises(InputError, match=message):
        catalog.search(text, resource_types=types)


def test_a_mart_beats_its_staging_twin_unless_the_twin_is_named(catalog_of):
    catalog = catalog_of(model("stg_orders"), model("int_orders", "stg_orders"), model("fct_orders", "int_orders"))
    assert names(catalog.search("orders")) == ["fct_orders", "int_orders", "stg_orders"]
    assert names(catalog.search("stg_orders"))[0] == "stg_orders"


def test_a_staging_model_that_no_mart_replaces_ranks_higher(catalog_of):
    catalog = catalog_of(model("stg_orders_a"), model("stg_orders_b"), model("fct_sales", "stg_orders_b"))
    assert names(catalog.search("orders"))[:2] == ["stg_orders_a", "stg_orders_b"]


@pytest.mark.parametrize(
    ("users", "reason"),
    [
        ([semantic_model("s", "orders_a", measures=["m"]), metric("m", "s")], "feeds 1 metric"),
        ([entry("exposure", "board", "orders_a")], "feeds 1 exposure"),
        ([data_test("not_null", "orders_a", "id")], "1 test"),
    ],
)
def test_what_is_relied_on_comes_first_and_says_so(catalog_of, users, reason):
    first = catalog_of(model("orders_a"), model("orders_b"), *users).search("orders")[0]
    assert first.name == "orders_a"
    assert reason in first.why


def test_what_a_table_is_beats_what_its_description_mentions(catalog_of):
    catalog = catalog_of(
        model("a", description="Refunds. Joins parcels."), model("b", description="Parcels. Joins refunds.")
    )
    assert [names(catalog.search(text)) for text in ("refunds", "parcels")] == [["a", "b"], ["b", "a"]]


def test_one_family_of_names_does_not_fill_the_page(catalog_of):
    family = [model(f"sales_by_shop_day_{n}", description="Refunds.") for n in range(8)]
    assert "ledger" in names(catalog_of(model("ledger", description="Refunds."), *family).search("refunds", 2))


def test_a_reason_tells_the_typed_word_from_a_related_one(catalog):
    assert catalog.search("discount")[0].why[0] == "name matches discount"
    assert catalog.search("stock")[0].why[0] == "name matches a word like stock"


def test_a_hit_carries_grain_risks_and_metrics(shop):
    hit = shop.search("orders")[0]
    assert (hit.name, hit.grain) == ("orders", "order_id (inferred from a primary entity)")
    assert "The loader can drop a day." in hit.risks[0]
    assert hit.metrics == ("revenue", "sales", "basket")


def test_a_metric_is_found_by_its_alias_and_a_column_by_its_name(shop):
    assert names(shop.search("客単価"))[0] == "basket"
    assert names(shop.search("order id", resource_types=["column"]))[0] == "orders.order_id"


def test_the_latest_version_comes_first(shop):
    assert shop.search("customers")[0].unique_id == "model.shop.customers.v2"


def test_pages_join_up(shop):
    whole = shop.search("orders sales", 6)
    assert len(whole) == 6
    assert sum((shop.search("orders sales", 2, offset=offset) for offset in (0, 2, 4)), ()) == whole


def test_metrics_cannot_push_every_model_off_the_page(catalog_of):
    metrics = [metric(f"revenue_{n}", "s") for n in range(20)]
    catalog = catalog_of(model("orders"), semantic_model("s", "orders"), *metrics)
    assert "orders" in names(catalog.search("revenue", 5))
