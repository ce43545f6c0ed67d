"""Follows one column back through the SQL of each model, to the sources that it is made from."""

from collections import deque

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import lineage

from kpi.catalog.code import Code
from kpi.catalog.values import ColumnLineage, ColumnStep, Node, brief
from kpi.errors import InputError, suggest

_MOST_STEPS = 60
_EPHEMERAL_PREFIX = "__dbt__cte__"


class _LostError(Exception):
    """The trail ends, for the reason given."""


class _NoSuchColumnError(_LostError):
    pass


def trace_column(code: Code, number: int, column: str) -> ColumnLineage:
    index, start = code.index, code.index.node(number)
    known = [each.name.lower() for each in start.columns]
    column = column.strip().lower()
    unknown = InputError(f"{start.name} has no column {column!r}.{suggest(column, known)}")
    if start.columns_complete and column not in known:
        raise unknown
    steps: list[ColumnStep] = []
    notes: list[str] = []
    pending, seen = deque([(number, column)]), {(number, column)}
    while pending and len(steps) < _MOST_STEPS:
        at, name = pending.popleft()
        node = index.node(at)
        try:
            expression, inputs = (
                _one_step(code, at, name, notes) if node.resource_type in ("model", "snapshot") else (None, [])
            )
        except _LostError as lost:
            if isinstance(lost, _NoSuchColumnError) and not steps:
                raise unknown from None
            notes.append(f"{node.name}.{name}: {lost}")
            expression, inputs = None, []
        steps.append(ColumnStep(node.name, name, expression, tuple(f"{index.node(a).name}.{b}" for a, b in inputs)))
        pending += [each for each in inputs if each not in seen]
        seen.update(inputs)
    if pending:
        notes.append(f"Stopped after {_MOST_STEPS} columns. Ask for the lineage of one of the last to go on.")
    return ColumnLineage(tuple(steps), tuple(dict.fromkeys(notes)))


def _one_step(code: Code, number: int, column: str, notes: list[str]) -> tuple[str | None, list[tuple[int, str]]]:
    sql = code.sql(number)
    if sql is None:
        raise _LostError("there is no compiled SQL for this model. Run `dbt compile`.")
    parents = {at: code.index.node(at) for at in code.index.neighbours(number, "upstream")}
    try:
        query = sqlglot.parse_one(sql, dialect=code.dialect)
        _number_tables(query, parents, code.dialect)
        for identifier in query.find_all(exp.Identifier):
            identifier.set("this", identifier.name.lower())
            identifier.set("quoted", False)
        root = lineage(column, query, schema=_schema(query, parents, column), dialect=code.dialect)
    except (SqlglotError, RecursionError) as error:
        if "Cannot find column" in str(error):
            raise _NoSuchColumnError("its SQL selects no such column.") from None
        raise _LostError(f"its SQL could not be read ({brief(str(error).splitlines()[0], 100)}).") from None
    formulas, inputs = [], []
    for step in root.walk():
        name = step.name.rpartition(".")[2].strip('"`').lower()
        if isinstance(step.expression, exp.Table):
            if (at := _numbered(step.expression)) is not None:
                inputs.append((at, column if name == "*" else name))
        elif isinstance(step.expression, exp.Placeholder):
            notes.append(f"{code.index.node(number).name}: its SQL doesn't say which table {name} is from.")
        elif not isinstance(value := step.expression.unalias(), exp.Column | exp.Star | exp.Query):
            bare = value.transform(lambda part: exp.column(part.name) if isinstance(part, exp.Column) else part)
            formulas.append(bare.sql(dialect=code.dialect, comments=False, normalize_functions="lower"))
    return brief("; ".join(dict.fromkeys(formulas)), 300) or None, sorted(set(inputs))


def _number_tables(query: exp.Expr, parents: dict[int, Node], dialect: str | None) -> None:
    """Rename each parent after its number, so that no schema, alias or letter case stands in the way."""
    for cte in list(query.find_all(exp.CTE)):
        if cte.alias.startswith(_EPHEMERAL_PREFIX):
            holder = cte.parent
            cte.pop()
            if holder is not None and not holder.expressions:
                holder.pop()
    own = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    spelt = {at: exp.to_table(node.relation or node.name, dialect=dialect) for at, node in parents.items()}
    for table in list(query.find_all(exp.Table)):
        name = table.name.lower().removeprefix(_EPHEMERAL_PREFIX)
        same = [at for at, each in spelt.items() if each.name.lower() == name]
        if same and (table.db or table.name.lower() not in own):
            at = min(same, key=lambda at: spelt[at].db.lower() != table.db.lower())
            table.replace(exp.table_(f"_node_{at}", alias=table.alias_or_name))


def _numbered(table: exp.Table) -> int | None:
    name = table.name.lower()
    return int(name.removeprefix("_node_")) if name.startswith("_node_") else None


def _schema(query: exp.Expr, parents: dict[int, Node], wanted: str) -> dict[str, object]:
    """Each parent's columns, which `select *` hides. Those that nobody documented are guessed.

    A name that the SQL uses but never defines, and that no parent documents, may be from any parent not fully known.
    """
    known = {at: {column.name.lower() for column in node.columns} for at, node in parents.items()}
    used = {column.name for column in query.find_all(exp.Column) if not column.is_star} | {wanted}
    computed = {
        alias.alias
        for alias in query.find_all(exp.Alias)
        if alias.alias not in {column.name for column in alias.find_all(exp.Column)}
    }
    for column in query.find_all(exp.Column):
        is_input = not column.is_star and (column.table or column.name not in computed)
        if is_input and (at := _read_from(column)) is not None:
            known[at].add(column.name)
    unplaced = used - computed - set().union(*known.values())
    return {
        f"_node_{at}": dict.fromkeys(sorted(names), "unknown")
        for at, node in parents.items()
        if (names := known[at] | (set() if node.columns_complete else unplaced))
    }


def _read_from(column: exp.Column) -> int | None:
    """The parent that a column plainly belongs to: the one it is qualified by, or the only one in its SELECT."""
    select = column.parent_select
    tables = [table for table in select.find_all(exp.Table) if table.parent_select is select] if select else []
    if column.table:
        return next((_numbered(table) for table in tables if table.alias_or_name == column.table), None)
    return _numbered(tables[0]) if select and len(tables) == 1 and not select.args.get("joins") else None
