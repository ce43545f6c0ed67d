"""A guarded WHERE, as conditions on MetricFlow's dimensions."""

import os
import re
from collections.abc import Iterator, Set
from datetime import date, timedelta

from sqlglot import exp

from kpi.errors import InputError
from kpi.metrics.dimensions import GRAIN_DAYS, METRIC_TIME, Dimension, GroupBys
from kpi.metrics.guard import checked_condition
from kpi.metrics.guard.parsing import write
from kpi.metrics.guard.pure_functions import UNTYPED_AGGREGATES
from kpi.metrics.query import Condition
from kpi.segment import Value

_FLIPPED: dict[type, type] = {exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE, exp.EQ: exp.EQ}


def conditions_of(where: exp.Expr, names: GroupBys, metric_names: Set[str], dialect: str) -> list[Condition]:
    """One for each side of an AND: MetricFlow applies a condition on time to its time spine only if it is separate."""
    if any(is_aggregate(node) or isinstance(node, exp.Window) for node in where.walk()):
        raise InputError(
            "A filter tests rows, so it can't aggregate. To test a metric's value, use HAVING in `kpi sql`."
        )
    return [_condition(each, names, metric_names, dialect) for each in _conjuncts(where)]


def compared_values(where: str, dialect: str) -> Iterator[tuple[str, Value]]:
    """Each dimension that is tested with `=`, `<>` or IN, with each constant that it is tested for."""
    for test in checked_condition(where, dialect).find_all(
        exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.In, bfs=False
    ):
        sides = [each.unnest() for each in test.iter_expressions()]
        columns = [each for each in sides if isinstance(each, exp.Column)]
        if len(columns) == 1 and (not isinstance(test, exp.In) or test.this.unnest() is columns[0]):
            yield from ((columns[0].name.lower(), _value(each)) for each in sides if _is_constant(each))


def is_aggregate(node: exp.Expr) -> bool:
    return isinstance(node, exp.AggFunc) or (
        isinstance(node, exp.Anonymous) and node.name.lower() in UNTYPED_AGGREGATES
    )


def _conjuncts(where: exp.Expr) -> Iterator[exp.Expr]:
    waiting = [where]
    while waiting:
        node = waiting.pop()
        if isinstance(node, exp.And | exp.Paren):
            waiting += reversed(list(node.iter_expressions()))
        else:
            yield node


def _condition(test: exp.Expr, names: GroupBys, metric_names: Set[str], dialect: str) -> Condition:
    marked, dimensions = exp.Paren(this=test.copy()), []
    mark = f"kpi{os.urandom(8).hex()}x"
    for column in list(marked.find_all(exp.Column)):
        dimensions.append(_dimension(column, names, metric_names))
        column.replace(exp.column(f"{mark}{len(dimensions) - 1}x"))
    pieces = re.split(rf"{mark}(\d+)x", write(marked, dialect))
    days = _days(test, dimensions[0]) if len(dimensions) == 1 else (None, None)
    return Condition(tuple(pieces[::2]), tuple(dimensions[int(number)] for number in pieces[1::2]), *days)


def _dimension(column: exp.Column, names: GroupBys, metric_names: Set[str]) -> Dimension:
    if found := names.find(column.name):
        return found
    if column.name.lower() in metric_names:
        raise InputError(f"{column.name} is a metric, and a filter tests dimensions. Test it with HAVING in `kpi sql`.")
    if isinstance(column.parent, exp.Predicate) and column.arg_key != "this" and column.parent.this.find(exp.Column):
        raise InputError(f"{column.name[:80]!r} is not a dimension. If it is a value, put it in single quotes.")
    return names.resolve(column.name)


def _days(test: exp.Expr, dimension: Dimension) -> tuple[date | None, date | None]:
    """Bounds on the days that can meet a plain comparison of `metric_time` with dates."""
    if dimension.stem != METRIC_TIME or dimension.grain not in GRAIN_DAYS:
        return None, None
    first = last = None
    if isinstance(test.this, exp.Column) and isinstance(test, exp.Between) and not test.args.get("symmetric"):
        first, last = _day(test.args["low"]), _day(test.args["high"])
    elif isinstance(test.this, exp.Column) and isinstance(test, exp.In) and test.expressions:
        days = [day for each in test.expressions if (day := _day(each))]
        first, last = (min(days), max(days)) if len(days) == len(test.expressions) else (None, None)
    elif type(test) in _FLIPPED and exp.Column in (type(test.this), type(test.expression)):
        is_flipped = isinstance(test.expression, exp.Column)
        kind, day = (_FLIPPED[type(test)], _day(test.this)) if is_flipped else (type(test), _day(test.expression))
        first, last = (None if kind in (exp.LT, exp.LTE) else day), (None if kind in (exp.GT, exp.GTE) else day)
    return first, last and last + timedelta(GRAIN_DAYS[dimension.grain] - 1)


def _day(node: exp.Expr) -> date | None:
    if isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.TEMPORAL_TYPES):
        node = node.this
    if not (node.is_string and re.fullmatch(r"[12]\d{3}-\d\d-\d\d", node.name, re.ASCII)):
        return None
    try:
        return date.fromisoformat(node.name)
    except ValueError:
        raise InputError(f"{node.name!r} is not a day of the calendar. Check the month and the day.") from None


def _is_constant(node: exp.Expr) -> bool:
    return isinstance(node, exp.Literal | exp.Boolean) or node.is_number


def _value(node: exp.Expr) -> Value:
    value = node.to_py()
    return value if isinstance(value, str | int) else float(value)
