"""Metric SQL: each SELECT on `metrics` is replaced by MetricFlow's SQL, and the rest is kept."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from sqlglot import exp

from kpi.errors import InputError, KpiError, suggest
from kpi.metrics.compiler import Compiler
from kpi.metrics.dimensions import Dimension, GroupBys
from kpi.metrics.filters import conditions_of, is_aggregate
from kpi.metrics.guard import RawTableError, checked_query
from kpi.metrics.guard.only_metrics import TABLE, is_metrics, rename_ctes
from kpi.metrics.guard.parsing import write
from kpi.segment import Value

if TYPE_CHECKING:
    from kpi.catalog import Catalog

MAX_METRIC_SELECTS = 20
# These relabel a dimension's values. Other expressions can merge values, and the metric would not be merged with them.
_RELABELLING = (exp.Alias, exp.Paren, exp.Cast, exp.Coalesce, exp.Upper, exp.Lower, exp.Concat, exp.DPipe)


def compile_metric_sql(sql: str, params: Mapping[str, Value], compiler: Compiler) -> str:
    dialect = compiler.dialect
    try:
        tree = checked_query(sql, dialect, params)
    except RawTableError as error:
        raise RawTableError(error.table, metrics_instead(error.table, compiler.semantics.catalog)) from None
    tables = [table for table in tree.find_all(exp.Table, bfs=False) if is_metrics(table)]
    if len(tables) > MAX_METRIC_SELECTS:
        raise InputError(f"The SQL reads `{TABLE}` more than {MAX_METRIC_SELECTS} times, the limit. Reuse a WITH.")
    rename_ctes(tree)
    mark, bodies = f"kpi{os.urandom(8).hex()}x", list[str]()
    # Innermost first, so that a subquery in a WHERE is finished before it is moved.
    for table in sorted(tables, key=lambda table: -table.depth):
        bodies.append(_MetricSelect(table, compiler).rewrite(f"{mark}{len(bodies)}x"))
    return re.sub(rf"{mark}(\d+)x", lambda found: f"(\n{bodies[int(found[1])]}\n)", write(tree, dialect))


def metrics_instead(table: str, catalog: "Catalog") -> str:
    """The advice that goes with the refusal of a raw table."""
    try:
        node = catalog.node(table, "model", "seed", "snapshot", "source")
    except KpiError:
        return " Its columns are the project's metrics and their dimensions, which `kpi search` finds."
    metrics = catalog.downstream_names(node.unique_id, "metric")
    if not metrics:
        return f" No metric is built on {node.name} yet. Draft one with `kpi init`."
    more = f" and {len(metrics) - 20} more" if len(metrics) > 20 else ""
    return f" The metrics built on {node.name} are {', '.join(sorted(metrics)[:20])}{more}."


class _MetricSelect:
    """A SELECT directly on `metrics`, in which a metric is already aggregated by the dimensions selected."""

    def __init__(self, table: exp.Table, compiler: Compiler) -> None:
        select = table.parent.parent if isinstance(table.parent, exp.From) else None
        extras = [key for key, value in table.args.items() if value and key not in ("this", "alias")]
        if not isinstance(select, exp.Select) or select.args.get("joins") or extras or table.alias_column_names:
            raise InputError(
                f"`{TABLE}` must stand alone in its FROM. Select from it in a WITH, then join or pivot that: "
                f"with a as (select metric_time__day, METRIC from {TABLE}) select ... from a join ..."
            )
        self._table, self._select, self._compiler = table, select, compiler
        self._aliases = {each.alias.lower(): each.this for each in select.expressions if isinstance(each, exp.Alias)}

    def rewrite(self, stand_in: str) -> str:
        """Make the SELECT read `stand_in`, and return the SQL that must take that name's place."""
        select, known = self._select, self._compiler.semantics.metric_names
        where, group = select.args.get("where"), select.args.get("group")
        select.set("where", None)
        select.set("group", None)
        columns = [node for node in _own_nodes(select) if isinstance(node, exp.Column) and not node.is_star]
        metrics = list(
            dict.fromkeys(
                each.name.lower() for each in columns if each.name.lower() in known and not self._means_alias(each)
            )
        )
        self._refuse_star_and_aggregates(metrics)
        if not metrics:
            raise self._no_metric(columns)
        names = self._compiler.semantics.group_bys(metrics)
        by = self._grouping(columns, names)
        if group:
            self._check_group_by(group, names, by)
        filters, conditions = self._lift_subqueries(where), []
        if where:
            conditions = conditions_of(self._without_aliases(where, names), names, known, self._compiler.dialect)
        if having := select.args.get("having"):
            select.set("having", None)
            select.set("where", exp.Where(this=self._without_aliases(having, None)))
        self._read_from(stand_in, filters)
        return self._compiler.select(metrics, [(each.name, each) for each in by], conditions)

    def _refuse_star_and_aggregates(self, metrics: list[str]) -> None:
        example = metrics[0] if metrics else "METRIC"
        for node in _own_nodes(self._select):
            if is_aggregate(node) and not _is_windowed(node):
                raise InputError(
                    f"{write(node, self._compiler.dialect)[:80]} is not allowed directly on `{TABLE}`: "
                    "a metric is already aggregated by the dimensions selected. "
                    f"Write: select DIMENSION, {example} from {TABLE}. "
                    "To aggregate those rows further, do it in a SELECT around that one."
                )
            if isinstance(node, exp.Star) and not isinstance(node.parent, exp.Count):
                raise InputError(
                    f"`select *` is not allowed on `{TABLE}`, since the dimensions selected are the grouping. "
                    f"Name them: select metric_time__day, {example} from {TABLE}"
                )

    def _no_metric(self, columns: list[exp.Column]) -> InputError:
        names = [each.name for each in columns if "__" not in each.name]
        hints = ((name, suggest(name, self._compiler.semantics.metric_names)) for name in reversed(names[-5:]))
        name, hint = next((pair for pair in hints if pair[1]), (names[-1] if names else "", ""))
        cause = f"{name[:80]!r} is not a metric." if name else "It names only dimensions."
        return InputError(f"A SELECT on `{TABLE}` needs a metric. {cause}{hint or ' `kpi search` finds metrics.'}")

    def _grouping(self, columns: list[exp.Column], names: GroupBys) -> list[Dimension]:
        """The dimensions selected. Each column is also given MetricFlow's name."""
        selected, used = [], []
        for column in columns:
            typed = column.name.lower()
            if self._means_alias(column):
                continue
            is_metric = typed in self._compiler.semantics.metric_names
            if not is_metric and typed in self._aliases and not names.find(typed) and not self._is_within_alias(column):
                continue
            dimension = None if is_metric else names.resolve(column.name, self._compiler.semantics.metric_names)
            if dimension:
                used.append(dimension)
                selected += [dimension] if self._is_selected(column) else []
                if column.parent is self._select and typed != dimension.name:
                    column.replace(alias := exp.Alias(alias=column.this.copy()))
                    alias.set("this", column)
            column.set("this", exp.to_identifier(dimension.name if dimension else typed))
        for dimension in used:
            if dimension not in selected:
                raise InputError(
                    f"{dimension.name} is used but not selected by itself, and only the dimensions selected are the "
                    "grouping. Select it too, or filter on it in WHERE. For weeks or months, select metric_time__week "
                    "or metric_time__month."
                )
        return list(dict.fromkeys(selected))

    def _is_selected(self, column: exp.Column) -> bool:
        node: exp.Expr = column
        while isinstance(node.parent, _RELABELLING):
            node = node.parent
        return node.parent is self._select and node.arg_key == "expressions"

    def _is_within_alias(self, column: exp.Column) -> bool:
        return any(node is column for node in self._aliases[column.name.lower()].walk())

    def _means_alias(self, column: exp.Column) -> bool:
        """In ORDER BY and HAVING, a name that the SELECT gives comes before a metric's or a dimension's."""
        clause = column.find_ancestor(exp.Order, exp.Having, exp.Select)
        is_late = clause is not None and clause.parent is self._select and not isinstance(clause, exp.Select)
        return is_late and not column.table and column.name.lower() in self._aliases

    def _check_group_by(self, group: exp.Group, names: GroupBys, by: list[Dimension]) -> None:
        if group.find(exp.Rollup, exp.Cube, exp.GroupingSets, exp.Query):
            raise InputError(
                f"Subtotals can't be asked of `{TABLE}` in one SELECT. Use UNION ALL, with one for each level."
            )
        for column in group.find_all(exp.Column):
            typed = column.name.lower()
            if (
                typed not in self._aliases
                and typed not in self._compiler.semantics.metric_names
                and names.resolve(typed) not in by
            ):
                raise InputError(
                    f"GROUP BY has {typed}, which is not selected. The dimensions selected are the grouping."
                )

    def _without_aliases(self, clause: exp.Expr, names: GroupBys | None) -> exp.Expr:
        """The condition of a WHERE or a HAVING, with the SELECT's own names spelt out."""
        for column in [node for node in _own_nodes(clause) if isinstance(node, exp.Column)]:
            meaning = None if column.table else self._aliases.get(column.name.lower())
            if meaning and not (names and names.find(column.name)):
                column.replace(meaning.copy() if isinstance(meaning, exp.Column) else exp.Paren(this=meaning.copy()))
        condition: exp.Expr = clause.this
        return condition

    def _lift_subqueries(self, where: exp.Where | None) -> list[exp.CTE]:
        """Move the WHERE's subqueries out. Inside MetricFlow's SQL they could name its columns, and so the raw rows."""
        lifted: list[exp.CTE] = []
        for query in [node for node in _own_nodes(where) if isinstance(node, exp.Query)] if where else ():
            name = exp.to_identifier(f"kpi_filter_{self._table.depth}_{len(lifted)}")
            reader = exp.select("*").from_(exp.Table(this=name.copy()))
            query.replace(reader.subquery() if isinstance(query, exp.Subquery) else reader)
            lifted.append(exp.CTE(this=query.unnest(), alias=exp.TableAlias(this=name)))
        return lifted

    def _read_from(self, stand_in: str, filters: list[exp.CTE]) -> None:
        alias = self._table.args.get("alias") or exp.TableAlias(this=self._table.this.copy())
        source = exp.Table(this=exp.to_identifier(stand_in), alias=alias.copy())
        if not filters:
            self._table.replace(source)
            return
        wrapped = exp.Select(expressions=[exp.Star()], from_=exp.From(this=source), with_=exp.With(expressions=filters))
        self._table.replace(exp.Subquery(this=wrapped, alias=alias.copy()))


def _own_nodes(root: exp.Expr) -> Iterator[exp.Expr]:
    """The nodes under `root`, down to and including the queries nested in it."""
    return root.walk(bfs=False, prune=lambda node: node is not root and isinstance(node, exp.Query))


def _is_windowed(call: exp.Expr) -> bool:
    while isinstance(call.parent, exp.Filter | exp.IgnoreNulls | exp.RespectNulls | exp.WithinGroup):
        call = call.parent
    return isinstance(call.parent, exp.Window) and call.arg_key == "this"
