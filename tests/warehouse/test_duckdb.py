import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date

import duckdb
import numpy as np
import pytest

from kpi.errors import KpiError
from kpi.warehouse import QueryCancelledError, QueryTimeout, WarehouseError

SHOP = {"type": "duckdb", "path": "data/shop.duckdb"}
ENDLESS = "select sum(hash(i)) from range(1000000000000) as t(i)"


@pytest.fixture(autouse=True)
def database(tmp_path):
    path = tmp_path / SHOP["path"]
    path.parent.mkdir()
    with duckdb.connect(path) as connection:
        connection.execute("create table orders as select i as order_id from range(5) as t(i)")
    return path


def test_a_relative_path_starts_at_the_project(connect, tmp_path, monkeypatch):
    (tmp_path / "rates.csv").write_text("rate\n3\n")
    monkeypatch.chdir(tmp_path.parent)
    assert connect(SHOP).run("select count(*) * max(rate) from orders, 'rates.csv'").rows == [(15,)]


def test_the_database_is_read_only_whatever_the_profile_says(connect):
    with pytest.raises(WarehouseError, match="read-only"):
        connect(SHOP | {"config_options": {"access_mode": "read_write"}}).run("drop table orders")


def test_an_attached_database_is_read_only_too(connect):
    warehouse = connect({"type": "duckdb", "attach": [{"path": SHOP["path"], "alias": "other"}]})
    assert warehouse.run("select count(*) from other.orders").rows == [(5,)]
    with pytest.raises(WarehouseError, match="read-only"):
        warehouse.run("drop table other.orders")


def test_a_missing_database_is_not_created(connect, tmp_path):
    with pytest.raises(KpiError, match=r"no database at .*other\.duckdb. Run `dbt build`"):
        connect(SHOP | {"path": "other.duckdb"}).run("select 1")
    assert not (tmp_path / "other.duckdb").exists()


def test_a_damaged_database_is_named(connect, database):
    database.write_bytes(database.read_bytes()[:5000])
    with pytest.raises(KpiError, match=r"Can't open .*shop\.duckdb"):
        connect(SHOP).run("select 1")


def test_a_locked_database_gets_a_plain_message_and_works_once_free(connect, database):
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    warehouse = connect(SHOP)
    with subprocess.Popen([sys.executable, "-c", hold, database], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as dbt:
        dbt.stdout.readline()
        with pytest.raises(KpiError, match=rf"locked by another program \(process {dbt.pid}\)"):
            warehouse.run("select 1")
    assert warehouse.run("select 1").rows == [(1,)]


def test_a_missing_table_is_named(connect):
    with pytest.raises(WarehouseError, match=r"visits does not exist.*Run `dbt build`"):
        connect(SHOP).run("select * from visits")


def test_a_slow_query_is_cancelled_and_the_next_one_runs(connect):
    warehouse = connect(SHOP, limits={"query_seconds": 0.3})
    with pytest.raises(QueryTimeout, match=r"0\.3 s.*limits\.query_seconds"):
        warehouse.run(ENDLESS)
    assert warehouse.run("select 1").rows == [(1,)]


def test_another_thread_can_cancel(connect):
    warehouse = connect(SHOP)
    warehouse.run("select 1")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(warehouse.run, ENDLESS)
        while not wait([running], 0.05).done:
            warehouse.cancel()
    assert isinstance(running.exception(), QueryCancelledError)


@pytest.mark.parametrize(("limit", "rows", "truncated"), [(4, 4, True), (5, 5, False), (None, 5, False)])
def test_the_row_limit_says_whether_it_cut(connect, limit, rows, truncated):
    table = connect(SHOP).run("select * from orders", max_rows=limit)
    assert (len(table.rows), table.truncated) == (rows, truncated)


def test_the_time_zone_comes_from_kpi_yml_and_else_from_the_profile(connect):
    sql, output = (
        "select cast(timestamptz '2025-03-04 20:00:00+00' as date)",
        SHOP | {"settings": {"TimeZone": "Asia/Tokyo"}},
    )
    assert connect(output).run(sql).rows == [(date(2025, 3, 5),)]
    assert connect(output, timezone="UTC").run(sql).rows == [(date(2025, 3, 4),)]


def test_values_are_plain(connect):
    table = connect(SHOP).run("select 1.50 as a, 'nan'::double as a, [1::hugeint] as a_2, {'x': 1 / 0} as b")
    assert table.records() == [{"a": 1.5, "a_3": None, "a_2": [1], "b": {"x": None}}]


def test_arrays_keep_missing_values_apart(connect):
    sql = "select * from (values (1, 0.5::double, 'a', date '2025-03-05'), (null, null, null, null)) as t(i, f, s, d)"
    arrays, _ = connect(SHOP).arrays(sql)
    assert [arrays[name].tolist() for name in "isd"] == [[1, None], ["a", None], [date(2025, 3, 5), None]]
    assert np.isnan(arrays["f"]).tolist() == [False, True]


def test_an_error_can_hide_the_value_that_it_quotes(connect):
    warehouse = connect(SHOP)
    warehouse.hide_values_in_errors = True
    with pytest.raises(WarehouseError, match="Conversion Error") as raised:
        warehouse.run("select cast('person@example.com' as int)")
    assert "person@" not in str(raised.value)
