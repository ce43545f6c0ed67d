"""Bounds on the bare time column of each table that a query reads, so that the warehouse can skip partitions.

MetricFlow filters on a truncated copy of the column, and for windows and offsets only after a join. The bounds
added here are wider than anything that the query can use, so they change its cost and never its result.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from metricflow.sql.sql_select_node import SqlSelectStatementNode
from metricflow.sql.sql_select_text_node import SqlSelectTextNode
from metricflow_semantics.sql.sql_exprs import SqlDateTruncExpression, SqlStringExpression
from metricflow_semantics.sql.sql_join_type import SqlJoinType

from kpi.dbt.semantic_manifest import SemanticModel
from kpi.metrics.definitions import Definitions


class Bounds(NamedTuple):
    start: str | None = None
    stop: str | None = None
    """SQL for the first day that is read, and for the first that is not."""
    open_filter: bool = False
    """Whether other reads of a table with a time column get a filter that keeps every row.

    A join needs all of them, and BigQuery's `require_partition_filter` needs a filter.
    """


def bound_sources(node: Any, bounds: Bounds, definitions: Definitions, renderer: Any) -> Any:
    """A copy of a node in MetricFlow's SQL plan, with the bounds added and its comments taken out."""
    if not isinstance(node, SqlSelectStatementNode):
        return node
    conditions = _own_bounds(node, bounds, definitions, renderer)
    if bounds.open_filter and not conditions:
        conditions = _open_filter(node.from_source, node.from_source_alias, definitions)
    joins = tuple(
        replace(join, right_source=_joined(node, join, bounds, definitions, renderer)) for join in node.join_descs
    )
    where = node.where
    if conditions:
        earlier = [f"({renderer.render_sql_expr(where).sql})"] if where else []
        where = SqlStringExpression.create(" AND ".join([*conditions, *earlier]))
    source = bound_sources(node.from_source, bounds, definitions, renderer)
    return replace(node, _description="", from_source=source, join_descs=joins, where=where)


def _own_bounds(node: SqlSelectStatementNode, bounds: Bounds, definitions: Definitions, renderer: Any) -> list[str]:
    if not _semantic_model(node.from_source, node.from_source_alias, definitions):
        return []
    for column in node.select_columns:
        if column.column_alias.startswith("metric_time__") and isinstance(column.expr, SqlDateTruncExpression):
            return _within(renderer.render_sql_expr(column.expr.arg).sql, bounds)
    return []


def _joined(node: SqlSelectStatementNode, join: Any, bounds: Bounds, definitions: Definitions, renderer: Any) -> Any:
    source, alias = join.right_source, join.right_source_alias
    conditions = []
    if join.join_type is SqlJoinType.INNER and _semantic_model(source, alias, definitions):
        # A cumulative metric joins its rows to the time spine by their truncated time.
        times = (renderer.render_sql_expr(each.arg).sql for each in _truncations(join.on_condition))
        own = next((time for time in times if f"{node.from_source_alias}." not in time), None)
        conditions = _within(own, bounds) if own else []
    if bounds.open_filter and not conditions:
        conditions = _open_filter(source, alias, definitions)
    if conditions:
        return SqlSelectTextNode.create(
            f"SELECT * FROM {source.sql_table.sql} {alias} WHERE {' AND '.join(conditions)}"
        )
    return bound_sources(source, bounds, definitions, renderer)


def _truncations(expression: Any) -> Iterator[SqlDateTruncExpression]:
    if isinstance(expression, SqlDateTruncExpression):
        yield expression
    elif expression:
        for each in expression.parent_nodes:
            yield from _truncations(each)


def _within(time: str, bounds: Bounds) -> list[str]:
    bare = time if re.fullmatch(r"[\w.]+", time) else f"({time})"
    return [f"{bare} {sign} {day}" for sign, day in ((">=", bounds.start), ("<", bounds.stop)) if day]


def _open_filter(source: Any, alias: str, definitions: Definitions) -> list[str]:
    model = _semantic_model(source, alias, definitions)
    if not model:
        return []
    times = [each for each in model.dimensions if each.type == "time"]
    chosen = [each for each in times if each.is_partition] or [
        each for each in times if each.name == model.time_dimension
    ]
    columns = [each.expr for each in chosen if re.fullmatch(r"[^\W_]\w*", each.expr)]
    # The first day of the calendar would not do as one bound: east of UTC it begins before the first TIMESTAMP.
    return ["({0} >= '1970-01-01' OR {0} < '1970-01-01' OR {0} IS NULL)".format(f"{alias}.{each}") for each in columns]


def _semantic_model(source: Any, alias: str, definitions: Definitions) -> SemanticModel | None:
    """The model that a source reads, unless it has a window function, whose values depend on which rows are read."""
    model = definitions.models.get(alias.rpartition("_src_")[0]) if source.as_sql_table_node else None
    if not model:
        return None
    metrics = (each.own_measure for each in definitions.metrics.values())
    measures = (*model.measures, *(each for each in metrics if each and each.semantic_model == model.name))
    exprs = [*(each.expr for each in (*model.dimensions, *model.entities)), *(each.expr for each in measures)]
    return None if any(re.search(r"\)\s*over\b|\bover\s*\(", each, re.IGNORECASE) for each in exprs) else model
