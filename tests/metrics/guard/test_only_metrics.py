"""No accepted statement reads anything but metrics, as DuckDB's own parser sees the SQL that would be sent."""

import json
from random import Random

import duckdb

from kpi.errors import InputError
from tests.metrics.statements import statement

STAND_IN = "select * from metric_values"


def sources(node):
    """The tables, table functions and settings in a tree from `json_serialize_sql`."""
    if isinstance(node, dict):
        if node.get("type") == "BASE_TABLE":
            yield node["table_name"]
        elif node.get("type") in ("TABLE_FUNCTION", "SHOW_REF") or node.get("function_name") == "current_setting":
            yield "a function"
        node = list(node.values())
    for each in node if isinstance(node, list) else ():
        yield from sources(each)


def read_by(sql, parser):
    tree = json.loads(parser.execute("select json_serialize_sql(?)", [sql]).fetchone()[0])
    # Each WITH has been given a name that no table has.
    return None if tree["error"] else {name for name in sources(tree) if not name.startswith("kpi_")}


def test_no_accepted_statement_reads_anything_but_metrics(layer, monkeypatch):
    monkeypatch.setattr(layer._compiler, "select", lambda metrics, by, conditions: _with_conditions(conditions))
    random, parser = Random(1), duckdb.connect()
    accepted = reaching = 0
    for _ in range(600):
        sql = statement(random)
        try:
            read = read_by(layer.compile_sql(sql), parser)
        except InputError:
            reaching += bool((read_by(sql, parser) or set()) - {"metrics", "a"})
            continue
        assert (read or set()) <= {"metric_values"}, sql
        accepted += bool(read)
    assert accepted > 80
    assert reaching > 100


def _with_conditions(conditions):
    """In place of MetricFlow's SQL, which reads the models. It keeps all that the user wrote."""
    return f"{STAND_IN} where {' and '.join(['true', *('dimension'.join(each.texts) for each in conditions)])}"
