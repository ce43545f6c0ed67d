"""`kpi query`, `kpi sql` and `kpi sample`, from the arguments to the exit code."""

import io
import json
import sys
from types import SimpleNamespace

import pytest

from kpi.cli import main


@pytest.fixture
def kpi(shop, capsys, monkeypatch):
    def kpi(*arguments, project=shop, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["kpi", *arguments, "--project-dir", str(project)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out, err=err)

    return kpi


def test_query_prints_rows_keyed_by_column(kpi, raw):
    done = kpi("query", "visits,Orders", "--by", "metric_time__day", "--period", "2025-03-05..2025-03-06", "--json")
    count = "select count(*) from {} where {}_at::date = '{}'"
    assert json.loads(done.out) == [
        {
            "metric_time__day": day,
            "visits": raw(count.format("visits", "visited", day))[0][0],
            "orders": raw(count.format("orders", "ordered", day))[0][0],
        }
        for day in ("2025-03-05", "2025-03-06")
    ]


def test_query_prints_a_table_in_the_order_asked(kpi):
    assert kpi("query", "orders", "--by", "channel", "--order", "-orders", "--limit", "2").out.splitlines() == [
        "channel  orders",
        "───────  ──────",
        "web         320",
        "app         160",
    ]


def test_a_cell_stays_on_its_line(kpi):
    assert "two\\nlines" in kpi("query", "orders", "--by", "coupon").out


def test_explain_prints_sql_that_gives_the_same_value(kpi, raw):
    assert raw(kpi("query", "visits", "--explain").out) == raw("select count(*) from visits")


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        (("visits", "--where", "channel = 'Web'"), "No rows match"),
        (("visits", "--by", "week", "--period", "2025-03-03..2025-03-12"), "only part of its last week"),
        (("visit_to_order",), "the last 3 days loaded are not final"),
    ],
)
def test_what_could_mislead_is_noted_apart_from_the_result(kpi, arguments, note):
    done = kpi("query", *arguments)
    assert (done.code, note in done.err, note in done.out) == (0, True, False)


def test_settings_limit_the_rows_and_begin_the_week(kpi, shop_copy):
    (shop_copy / "kpi.yml").write_text("week_start: sunday\nlimits: {rows: 2}")
    done = kpi("query", "visits", "--by", "week", "--json", project=shop_copy)
    assert [row["week"] for row in json.loads(done.out)] == ["2024-12-29", "2025-01-05"]
    assert "first 2 rows" in done.err


def test_sql_comes_from_an_argument_or_a_pipe(kpi):
    sql = "-- 春\r\nselect orders from metrics where coupon = :coupon;\r\n"
    flags = ("--param", "coupon=it's", "--json")
    for done in (kpi("sql", "-", *flags, stdin=sql.encode("utf-8-sig")), kpi("sql", sql, *flags)):
        assert (done.code, json.loads(done.out or "null")) == (0, [{"orders": 115}]), done.err


def test_sample_masks_personal_columns(kpi):
    rows = json.loads(kpi("sample", "orders", "--rows", "12", "--json").out)
    assert [row["contact"] for row in rows] == ["***"] * 12
    assert len({row["order_id"] for row in rows}) == 12


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("query", "revenu"), "Did you mean revenue"),
        (("query", "revenue", "--by", "teir"), "tier"),
        (("query", "revenue", "--period", "2025-02-30"), "2025-02-30"),
        (("query", "revenue", "--order", "visits"), "Can't order by"),
        (("query", "revenue", "--where", "tier = (select 1 from customers)"), "the only table is `metrics`"),
        (("query", "budget", "--by", "metric_time__day"), "only months"),
        (("sql",), "Give either"),
        (("sql", "drop table orders"), "Only a SELECT"),
        (("sql", "select visits from metrics", "--param", "a"), "NAME=VALUE"),
        (("sample", "orders", "--rows", "101"), "from 10 to 100"),
        (("sample", "big_orders"), "ephemeral"),
        (("sample", "ordrs"), "Did you mean orders"),
    ],
)
def test_refused_input_exits_2_with_the_cause(kpi, arguments, message):
    done = kpi(*arguments)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_a_failure_of_the_warehouse_exits_1(kpi, shop_copy):
    (shop_copy / "shop.duckdb").unlink()
    done = kpi("query", "visits", project=shop_copy)
    assert (done.code, done.out) == (1, "")
    assert "dbt build" in done.err
