"""A mart's columns, with counts of what they hold. No value of a personal column is read."""

import re
from dataclasses import replace
from datetime import date, timedelta

import sqlglot

from kpi.adoption.marts import words
from kpi.adoption.marts.mart import Field, Kind, Mart
from kpi.catalog import Node
from kpi.errors import InputError, KpiError
from kpi.warehouse import QueryCancelledError, Warehouse
from kpi.warehouse.dialects import Dialect
from kpi.workspace import Workspace

MAX_COLUMNS = 200
_RECENT_DAYS = 90
_KINDS: dict[Kind, str] = {
    "other": r".*(?:\[|<|struct|array|map)",
    "time": r"date|timestamp",
    "boolean": r"bool",
    "integer": r"u?(?:tiny|small|big|huge)?int(?:eger|\d*)$|long|number\(\d+, ?0\)",
    "number": r"(?:big)?(?:numeric|decimal)|number|float|double|real",
    "text": r"n?(?:var)?char|text|string|enum|uuid|user-defined",
}


def survey(workspace: Workspace, node: Node, *, connect: bool) -> Mart:
    warehouse = workspace.warehouse
    listed = warehouse.column_types(node.relation) if connect and node.relation else {}
    types = listed or {column.name: column.type for column in node.columns if column.type}
    if not types:
        raise InputError(f"Its table can't be read, and its YAML gives no types. Run `dbt build -s +{node.name}`.")
    described = {column.name.lower(): column for column in node.columns}
    declared = {name.split(".")[0] for name in workspace.catalog.pii_columns(node.unique_id)}
    fields = []
    # dbt would read a brace in a name as Jinja.
    for name in [name for name in types if not re.search(r"[{}]", name)][:MAX_COLUMNS]:
        column = described.get(name.lower())
        is_personal = name.lower() in declared or (_sounds_personal(name, node) and (not column or column.pii is None))
        sql, description = _spelt(name, warehouse.syntax), column.description if column else ""
        fields.append(Field(name, _kind(types[name]), sql, description, is_personal))
    mart = Mart(node, tuple(fields), is_built=bool(listed))
    if len(types) > MAX_COLUMNS:
        mart.notes.append(f"only the first {MAX_COLUMNS} of its {len(types):,} columns were looked at.")
    if not listed:
        mart.notes.append("its table can't be read, so the draft rests on the types in its YAML.")
    elif not mart.is_calendar:
        try:
            _count(warehouse, mart)
        except QueryCancelledError:
            raise
        except KpiError as error:
            mart.notes.append(f"its data was not read, so the draft rests on its types and tests. {error}")
    return mart


def _kind(data_type: str) -> Kind:
    return next((kind for kind, start in _KINDS.items() if re.match(start, data_type.lower())), "other")


def _sounds_personal(name: str, node: Node) -> bool:
    word = words.snake(name)
    is_flag = word.startswith(("is_", "has_"))
    return not is_flag and bool(
        words.PERSONAL.search(word)
        or (word in ("name", "名前") and words.PEOPLE.search(words.singular(words.subject_of(node.name))))
    )


def _spelt(name: str, syntax: Dialect) -> str:
    """Quoted only where it must be, since people will read it."""
    plain = {"snowflake": r"[A-Z_][A-Z0-9_]*", "postgres": r"[a-z_][a-z0-9_]*"}.get(syntax.sqlglot, r"(?ai)[a-z_]\w*")
    dialect = sqlglot.Dialect.get_or_raise(syntax.sqlglot)
    reserved = {"user", *dialect.generator_class.RESERVED_KEYWORDS, *map(str.lower, dialect.tokenizer_class.KEYWORDS)}
    return name if re.fullmatch(plain, name) and name.lower() not in reserved else syntax.name(name)


def _count(warehouse: Warehouse, mart: Mart) -> None:
    asked = [(each, fact, sql.format(each.sql)) for each in mart.fields for fact, sql in _facts(each).items()]
    partition, where = mart.field(mart.node.partition_column or ""), ""
    if partition and partition.kind == "time" and warehouse.dialect == "bigquery":
        where = f" WHERE {partition.sql} >= {warehouse.syntax.literal(date.today() - timedelta(_RECENT_DAYS))}"
    selected = ", ".join(["COUNT(*)", *(sql for *_, sql in asked)])
    rows, *values = warehouse.run(f"SELECT {selected} FROM {mart.node.relation}{where}").rows[0]
    if not rows:
        mart.notes.append(f"it has no {'recent ' * bool(where)}rows, so the draft rests on its types and tests.")
        return
    counted = {each.name: each for each in mart.fields}
    for (each, fact, _), value in zip(asked, values, strict=True):
        counted[each.name] = replace(counted[each.name], **{fact: value})
    mart.fields, mart.rows = tuple(counted.values()), None if where else rows


def _facts(field: Field) -> dict[str, str]:
    if field.personal or field.kind == "other" or words.FREE_TEXT.search(field.word):
        return {}
    facts = {"filled": "COUNT({})"}
    if field.kind != "number" or words.KEY.search(field.word):
        facts["distinct"] = "COUNT(DISTINCT {})"
    if field.kind in ("time", "integer") or (field.kind == "text" and words.TIME.search(field.word)):
        facts |= {"low": "MIN({})", "high": "MAX({})"}
    return facts
