"""The days and the values that a filter keeps, as far as its SQL shows them plainly."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING

from kpi.period import Period
from kpi.segment import Value
from kpi.tools.evidence import Scope

if TYPE_CHECKING:
    from sqlglot import exp

_FIRST_DAY = {"gte": 0, "gt": 1, "eq": 0}
_LAST_DAY = {"lte": 0, "lt": -1, "eq": 0}


@lru_cache(maxsize=256)
def filter_scope(where: str | None, period: Period | None) -> Scope:
    return sql_scope(f"select 1 from metrics where {where}\n", {}, period) if where else Scope(period=period)


def sql_scope(sql: str, parameters: Mapping[str, Value], period: Period | None = None) -> Scope:
    """Of metric SQL. With several SELECTs on `metrics`, or a filter around one, a row's scope is not known.

    >>> sql_scope("select cvr from metrics where visit__device = :device", {"device": "ios"}).values
    (('visit__device', 'ios'),)
    """
    import sqlglot
    from sqlglot import exp

    try:
        tree = sqlglot.parse_one(sql)
    except sqlglot.errors.SqlglotError:
        return Scope(period=period, is_open=True)
    tables = [table for table in tree.find_all(exp.Table) if table.name.lower() == "metrics"]
    select = tables[0].parent_select if len(tables) == 1 else None
    if not select:
        return Scope(period=period, is_open=True)
    where = select.args.get("where")
    is_open = any(each is not where for each in tree.find_all(exp.Where))
    firsts, lasts = ([period.start], [period.end]) if period else ([], [])
    values: list[tuple[str, Value]] = []
    for condition in _conditions(where.this) if where else ():
        columns = {each.name for each in condition.find_all(exp.Column)}
        given = [
            parameters.get(each.name) if isinstance(each, exp.Placeholder) else each.name
            for each in condition.find_all(exp.Literal, exp.Placeholder, bfs=False)
        ]
        column = columns.pop() if len(columns) == 1 else ""
        if column.startswith("metric_time") and (days := _days(given)) and column.endswith(("time", "day")):
            is_range = condition.key == "between"
            firsts += [days[0] + timedelta(_FIRST_DAY.get(condition.key, 0))] * (
                is_range or condition.key in _FIRST_DAY
            )
            lasts += [days[-1] + timedelta(_LAST_DAY.get(condition.key, 0))] * (is_range or condition.key in _LAST_DAY)
        elif column and given and condition.key in ("eq", "in") and not column.startswith("metric_time"):
            values += [(column, each) for each in given]
        elif condition.key not in ("neq", "not"):
            is_open = True
    if firsts and lasts and max(firsts) <= min(lasts):
        period = Period(max(firsts), min(lasts))
    return Scope(period=period, values=tuple(values), is_open=is_open or bool((firsts or lasts) and not period))


def _conditions(condition: "exp.Expr") -> list["exp.Expr"]:
    inner = condition.unnest()
    return [*_conditions(inner.this), *_conditions(inner.expression)] if inner.key == "and" else [inner]


def _days(given: list[Value]) -> list[date]:
    with suppress(ValueError):
        return [date.fromisoformat(str(each)[:10]) for each in given]
    return []
