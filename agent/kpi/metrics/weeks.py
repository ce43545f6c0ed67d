"""Weeks that begin on the business's own day. MetricFlow's begin on Monday in every warehouse."""

from typing import Any

from metricflow.sql.render.expr_renderer import SqlExpressionRenderResult
from metricflow_semantic_interfaces.type_enums.time_granularity import TimeGranularity
from metricflow_semantics.sql.sql_exprs import (
    SqlAddTimeExpression,
    SqlDateTruncExpression,
    SqlIntegerExpression,
    SqlStringExpression,
    SqlSubtractTimeIntervalExpression,
)


def start_weeks_on(weekday: int, plan_renderer: Any) -> None:
    """Make a renderer truncate to weeks that begin on `weekday`, as `date.weekday` counts it."""
    renderer = plan_renderer.EXPR_RENDERER = type(plan_renderer.expr_renderer)()
    truncate = renderer.visit_date_trunc_expr

    def bracketed(node: Any) -> SqlStringExpression:
        return SqlStringExpression.create(f"({renderer.render_sql_expr(node).sql})", requires_parenthesis=False)

    def truncate_to_our_week(node: SqlDateTruncExpression) -> SqlExpressionRenderResult:
        result: SqlExpressionRenderResult = truncate(node)
        if node.time_granularity is not TimeGranularity.WEEK:
            return result
        # Going back `weekday` days takes every day of our week into one week of MetricFlow's.
        back = SqlSubtractTimeIntervalExpression.create(bracketed(node.arg), weekday, TimeGranularity.DAY)
        monday = SqlStringExpression.create(truncate(SqlDateTruncExpression.create(TimeGranularity.WEEK, back)).sql)
        start = SqlAddTimeExpression.create(monday, SqlIntegerExpression.create(weekday), TimeGranularity.DAY)
        return SqlExpressionRenderResult(bracketed(start).sql_expr, result.bind_parameter_set)

    renderer.visit_date_trunc_expr = truncate_to_our_week
