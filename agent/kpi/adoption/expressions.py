"""Checks on the SQL that goes into a drafted definition, whether Claude or another tool's YAML wrote it."""

import re
from collections.abc import Collection, Iterator

from sqlglot import exp

from kpi.errors import InputError, suggest
from kpi.metrics.guard import checked_condition
from kpi.metrics.guard.parsing import parse_one

JINJA = re.compile(r"\{[{%#]")


def checked_row_expression(sql: object, columns: Collection[str] | None, dialect: str) -> exp.Expr:
    """The `expr` of a measure, dimension or entity. It reads only `columns`, and only on its own row."""
    tree = _checked(sql, columns, dialect)
    # A query reads only its period's rows, so a rank or a running total would start afresh in each period.
    if tree.find(exp.Window):
        raise InputError(
            "`expr` can't hold a window function (OVER): it would see only the rows of the period that is asked for. "
            "Add that column to the dbt model, build it, and draft on the column."
        )
    if tree.find(exp.AggFunc):
        raise InputError("`expr` is computed for each row, so it can't aggregate. Say how with `agg`.")
    return tree


def checked_formula(sql: object, metrics: Collection[str], dialect: str) -> exp.Expr:
    """The `expr` of a derived metric, which reads only `metrics`."""
    tree = _checked(sql, metrics, dialect)
    if tree.find(exp.Window, exp.AggFunc):
        raise InputError(
            "a derived metric can't hold a window function or an aggregate: its value would depend on which other "
            "rows are asked for. Use `offset_window`, a cumulative metric, or metric SQL."
        )
    return tree


def _checked(sql: object, columns: Collection[str] | None, dialect: str) -> exp.Expr:
    tree = parse_one(refuse_jinja(str(sql)), dialect)
    names = [column.parts[0].name.lower() for column in columns_in(tree)]
    tree = tree if isinstance(tree, exp.Literal) else checked_condition(str(sql), dialect)
    for name in names:
        if columns is not None and name not in columns:
            hint = suggest(name, columns) or f" It can read: {', '.join(sorted(columns)[:40])}."
            raise InputError(f"`expr` can't read {name[:80]!r}.{hint}")
    return tree


def columns_in(tree: exp.Expr) -> Iterator[exp.Column]:
    if tree.find(exp.Star, exp.Columns, exp.PositionalColumn):
        raise InputError("A draft must name each column that it reads. To count rows, use `agg: sum` with `expr: 1`.")
    return tree.find_all(exp.Column)


def refuse_jinja(text: str) -> str:
    if JINJA.search(text):
        raise InputError(f"A draft can't hold Jinja, but for the dimensions in a filter. Rewrite {text[:80]!r}.")
    return text
