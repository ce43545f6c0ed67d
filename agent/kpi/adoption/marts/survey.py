"""A mart's columns, with counts of what they hold. No value of a personal column is read."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import sqlglot

from kpi.adoption.marts import words
from kpi.adoption.marts.mart import Field, Kind, Mart
from kpi.adoption.marts.roles import role_of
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
    "integer": r"u?(?:tiny|small|big|huge)?int(?:eger|\d*)$|long|(?:number|numeric|decimal)\(\d+, ?0\)",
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
        field = Field(name, _kind(types[name]), _quoted(name, warehouse.syntax), column.description if column else "")
        if name.lower() in declared or (_sounds_personal(field, node) and (not column or column.pii is None)):
            field.role = "personal"
        fields.append(field)
    mart = Mart(node, tuple(fields), is_built=bool(listed), source=node.relation or "")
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
    spelt = {field.word for field in fields}
    for field in fields:
        # Of two columns with one name, as from `select *` over a join, a warehouse may call the second `NAME_1`.
        first = field.word.removesuffix("_1")
        is_second = first != field.word and first in spelt and f"{first}_2" not in spelt
        field.role = "none" if is_second and field.role != "personal" else role_of(field)
    return mart


def _kind(data_type: str) -> Kind:
    return next((kind for kind, start in _KINDS.items() if re.match(start, data_type.lower())), "other")


def _sounds_personal(field: Field, node: Node) -> bool:
    if field.kind == "boolean" or field.word.startswith(("is_", "has_")):
        return False
    lists_people = words.PEOPLE.search(words.singular(words.subject_of(node.name, node.description)))
    spellings = (field.word, words.english(field.japanese))
    return any(words.PERSONAL.search(word) or (word == "name" and lists_people) for word in spellings)


def _quoted(name: str, syntax: Dialect) -> str:
    """Quoted only where it must be, since people will read it."""
    is_folded = syntax.sqlglot in ("postgres", "snowflake")
    plain = r"[a-z_][a-z0-9_]*" if is_folded else r"(?ai)[a-z_]\w*"
    dialect = sqlglot.Dialect.get_or_raise(syntax.sqlglot)
    reserved = {"user", *dialect.generator_class.RESERVED_KEYWORDS, *map(str.lower, dialect.tokenizer_class.KEYWORDS)}
    return name if re.fullmatch(plain, name) and name.lower() not in reserved else syntax.name(name)


def _count(warehouse: Warehouse, mart: Mart) -> None:
    partition = mart.field(mart.node.partition_column or "")
    is_sampled = partition and partition.kind == "time" and warehouse.dialect == "bigquery"
    if partition and is_sampled:
        since = warehouse.syntax.literal(date.today() - timedelta(_RECENT_DAYS))
        mart.source = f"(SELECT * FROM {mart.source} WHERE {partition.sql} >= {since})"
    asked = [(each, fact, sql.format(each.sql)) for each in mart.fields for fact, sql in _facts(each).items()]
    rows, *values = select(warehouse, ["COUNT(*)", *(sql for *_, sql in asked)], f"{mart.source} t")[0]
    if not rows:
        mart.notes.append(f"it has no {'recent ' * bool(is_sampled)}rows, so the draft rests on its types and tests.")
        return
    mart.rows = rows
    cleared = {column.name.lower() for column in mart.node.columns if column.pii is False}
    for (field, fact, _), value in zip(asked, values, strict=True):
        if fact != "emails":
            setattr(field, fact, value)
        elif value * 2 > (field.filled or 0) and field.name.lower() not in cleared:
            field.role = "personal"


def select(warehouse: Warehouse, values: Sequence[str], source: str) -> list[tuple[Any, ...]]:
    """Each value gets a name of its own, since a warehouse may refuse or merge two results that are named alike."""
    named = ", ".join(f"{value} AS v{number}" for number, value in enumerate(values))
    return list(warehouse.run(f"SELECT {named} FROM {source}").rows)


def _facts(field: Field) -> dict[str, str]:
    """The SQL for each attribute of the field that the data can fill in."""
    if field.role == "personal" or field.kind == "other":
        return {}
    facts = {"filled": "COUNT({})"}
    if field.kind != "number" or words.KEY.search(field.word):
        facts["distinct"] = "COUNT(DISTINCT {})"
    if field.kind in ("time", "integer", "number") or (field.kind == "text" and words.TIME.search(field.word)):
        facts |= {"low": "MIN({})", "high": "MAX({})"}
    if field.kind in ("integer", "number") and not words.KEY.search(field.word):
        facts["total"] = "AVG({0} * 1.0) * COUNT({0})"
    if field.kind == "text":
        spellings = "'Y', 'N', 'YES', 'NO', 'TRUE', 'FALSE'"
        facts["answers"] = f"COUNT(CASE WHEN UPPER(CONCAT({{}}, '')) IN ({spellings}) THEN 1 END)"
        facts["emails"] = "COUNT(CASE WHEN CONCAT({}, '') LIKE '%_@_%._%' THEN 1 END)"
    return facts
