"""A draft may come from a model, and dbt and the warehouse will run what it holds. So every value is checked first.

SQL passes the guard of metric SQL, reads only its own table's columns, and leaves personal ones alone. Prose holds no
Jinja, which could read the environment. Every other value is a plain word.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlglot import exp

from kpi.adoption.drafts.filters import guarded_filter, reference
from kpi.adoption.drafts.reading import Definitions, Json, entries, texts_under
from kpi.adoption.expressions import checked_formula, checked_row_expression, columns_in, refuse_jinja
from kpi.adoption.semantic_models import semantic_models_by_table
from kpi.catalog import Catalog, Node
from kpi.dbt.semantic_manifest import Element, Measure
from kpi.errors import InputError
from kpi.metrics.guard.parsing import write
from kpi.workspace import Workspace

ELEMENTS = ("entities", "dimensions", "measures")

_PROSE = ("description", "label", "meta")
_REF = re.compile(r"""ref\(\s*['"](\w+)['"]\s*\)""")


def guarded(workspace: Workspace, definitions: Definitions) -> Definitions:
    """The definitions, with their SQL written afresh from what was checked."""
    checks = {"semantic_models": _semantic_model, "metrics": _metric, "saved_queries": _saved_query}
    checked: Definitions = {}
    for section, found in definitions.items():
        for entry in found:
            try:
                checked.setdefault(section, []).append(checks[section](workspace, entry))
            except InputError as error:
                raise InputError(f"In {entry['name'][:80]}: {error}") from None
    return checked


def existing_model(catalog: Catalog, entry: Json) -> Node | None:
    """The project's own semantic model that an entry adds to."""
    return next((node for node in catalog.nodes("semantic_model") if node.name == entry["name"]), None)


def table_of(catalog: Catalog, entry: Json) -> Node:
    if existing := existing_model(catalog, entry):
        return catalog.node(existing.parents[0])
    if not (named := _REF.fullmatch(str(entry.get("model")).strip())):
        raise InputError("a new semantic model needs `model: ref('NAME')`.")
    return catalog.node(named[1], "model", "seed", "snapshot")


def _semantic_model(workspace: Workspace, entry: Json) -> Json:
    table, dialect = table_of(workspace.catalog, entry), workspace.warehouse.dialect
    columns = {name.lower() for name in workspace.warehouse.column_types(table.relation)} if table.relation else set()
    if not columns:
        raise InputError(f"{table.name} has no table in the warehouse. Build it, or draft on a model that has one.")
    personal = _personal_columns(workspace.catalog, table)
    parts = {}
    for kind in (kind for kind in ELEMENTS if entry.get(kind)):
        parts[kind] = [_element(each, kind, columns, personal, dialect) for each in entries(entry, kind)]
    rest = _plain({key: value for key, value in entry.items() if key not in ("model", *ELEMENTS)}, dialect)
    return {"name": entry["name"], "model": f"ref('{table.name}')", **rest, **parts}


def _element(element: Json, kind: str, columns: set[str], personal: set[str], dialect: str) -> Json:
    tree = checked_row_expression(element["name"] if element.get("expr") is None else element["expr"], columns, dialect)
    # A key or a count shows no personal value, and whatever is computed from one could.
    is_harmless = isinstance(tree, exp.Column) and (
        kind == "entities" or (kind == "measures" and element.get("agg") in ("count", "count_distinct"))
    )
    read = {part.name.lower() for column in columns_in(tree) for part in column.parts}
    if read & personal and not is_harmless:
        raise InputError(f"{min(read & personal)} is personal data (pii). A draft can only count it or join on it.")
    return dict(_plain(element, dialect, lambda sql: write(checked_row_expression(sql, columns, dialect), dialect)))


def _metric(workspace: Workspace, entry: Json) -> Json:
    dialect, params = workspace.warehouse.dialect, entry.get("type_params")
    if entry["name"] in workspace.catalog.metric_names():
        raise InputError("the project has a metric of that name, and a draft only adds. Use it, or take another name.")
    if not str(entry.get("description") or "").strip():
        raise InputError("a metric needs a `description` that says what it counts.")
    inputs = {name.lower() for name in texts_under(params, "metrics")}
    return dict(_plain(entry, dialect, lambda sql: write(checked_formula(sql, inputs, dialect), dialect)))


def _saved_query(workspace: Workspace, entry: Json) -> Json:
    if entry.get("exports"):
        raise InputError("a draft can't have `exports`, which write tables. Leave them out.")
    if any(texts_under(entry, "order_by", "limit")):
        raise InputError(
            "a drafted saved query takes `metrics`, `group_by` and `where`. Leave out its order and limit."
        )
    return dict(_plain(entry, workspace.warehouse.dialect))


def _plain(value: Any, dialect: str, sql: Callable[[Any], str] | None = None, key: str = "") -> Any:
    """The value, if all of it is of the kind that its key calls for. `sql` checks an `expr`."""
    inner = partial(_plain, dialect=dialect, sql=sql)
    if isinstance(value, dict):
        is_prose = key in _PROSE
        return {
            inner(name, key=key if is_prose else ""): inner(each, key=key if is_prose else name)
            for name, each in value.items()
        }
    if isinstance(value, list):
        return [inner(each, key=key) for each in value]
    if key == "expr" and sql and value is not None:
        return refuse_jinja(sql(value))
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)
    if key in _PROSE:
        return refuse_jinja(text)
    if key in ("filter", "where"):
        return guarded_filter(text, dialect)
    if key == "group_by" and "(" in text:
        reference(text)
    elif not re.fullmatch(r"\w+|\d+ [a-z]+", text, re.ASCII):
        raise InputError(f"{text[:80]!r} is not a plain name. Use letters, digits and _.")
    return text


def _personal_columns(catalog: Catalog, table: Node) -> set[str]:
    """Those of the table, whole structs for their fields, and those behind an element that is marked itself."""
    names = list(catalog.pii_columns(table.unique_id))
    for model in map(catalog.semantic_model, semantic_models_by_table(catalog).get(table.unique_id, ())):
        elements: list[Element | Measure] = [*model.entities, *model.dimensions, *model.measures]
        for element in elements:
            if element.meta.get("pii"):
                names += re.findall(r"\w+", element.expr.lower())
    return {part for name in names for part in name.split(".")}
