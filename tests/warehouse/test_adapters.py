"""Adapters that differ from dbt-postgres, each through its real driver. A test is skipped if its adapter is absent."""

import json
from contextlib import contextmanager
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest

from kpi.warehouse import WarehouseError


@contextmanager
def serving(answer):
    """`answer` turns a statement into a status and a body. Yields the address as a profile has it, and what came."""
    statements = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            statements.append("".join(parse_qs(urlsplit(self.path).query).get("query", ())) + sent)
            status, body = answer(statements[-1])
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST  # noqa: N815

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield {"host": "127.0.0.1", "port": server.server_port}, statements
        finally:
            server.shutdown()


def test_trino_connects_with_a_profile_that_names_no_certificate(connect):
    pytest.importorskip("dbt.adapters.trino")
    column = {"name": "day", "type": "date", "typeSignature": {"rawType": "date", "arguments": []}}
    page = {"id": "1", "infoUri": "", "stats": {}, "columns": [column], "data": [["2026-03-09"]]}
    with serving(lambda statement: (200, json.dumps(page).encode())) as (address, statements):
        output = {"type": "trino", "method": "none", "user": "me", "database": "shop", "schema": "main"}
        table = connect(output | address, timezone="Asia/Tokyo").run("select day from days", max_rows=5)
    assert table.records() == [{"day": date(2026, 3, 9)}]
    assert statements[-2:] == ["SET TIME ZONE 'Asia/Tokyo'", "select day from days"]


def test_clickhouse_answers_as_other_warehouses_do_and_nothing_is_created_on_connecting(connect):
    pytest.importorskip("dbt.adapters.clickhouse")
    engine = pytest.importorskip("chdb.session").Session()

    def answer(statement):
        try:
            return 200, engine.query(statement, "Native" if "FORMAT Native" in statement else "TabSeparated").bytes()
        except RuntimeError as error:
            return 404, str(error).encode()

    with engine, serving(answer) as (address, statements):
        warehouse = connect({"type": "clickhouse", "driver": "http", "schema": "default"} | address)
        table = warehouse.run("select toDate('2026-03-09') + number as day, '007' as code from numbers(9)", max_rows=1)
        assert warehouse.run("select number as n from numbers(9) where number > 9").columns == ("n",)
        unmatched = "select b.number from numbers(1) a left join numbers(1, 1) b on a.number = b.number"
        assert warehouse.run(unmatched).rows == [(None,)]
        with pytest.raises(WarehouseError, match=r"gone.*dbt build"):
            warehouse.run("select * from gone")
    assert (table.records(), table.truncated) == ([{"day": date(2026, 3, 9), "code": "007"}], True)
    assert not [each for each in statements if "CREATE" in each.upper()]
