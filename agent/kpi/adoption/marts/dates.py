"""A mart's dates: their SQL, their grain, and the columns that only restate them."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from typing import Any

import sqlglot
from sqlglot import exp

from kpi.adoption.marts.mart import Field, Mart
from kpi.adoption.marts.survey import select
from kpi.policy import drafts as policy
from kpi.warehouse import Warehouse
from kpi.warehouse.dialects import Dialect

_DAYS_READ = 800
_CALENDAR_PARTS: tuple[Callable[[date], object], ...] = (
    date.weekday,
    lambda day: day.day,
    lambda day: (day.year, day.month),
    lambda day: day.isocalendar()[:2],
    lambda day: (day + timedelta(1)).isocalendar()[:2],  # Weeks from Sunday.
    lambda day: day.strftime("%Y%U"),
    lambda day: day.strftime("%Y%W"),
)


def time_sql(column: Field, syntax: Dialect) -> str:
    """The column as a date or a timestamp."""
    if not (spelling := column.date_format):
        return column.sql
    text = "CAST(a AS STRING)" if column.kind == "integer" else "a"
    if spelling == "%Y-%m-%d":
        return in_dialect("CAST(a AS DATE)", syntax, a=column.sql)
    if spelling.endswith("%m"):
        text, spelling = f"CONCAT({text}, '01')", f"{spelling}%d"
    return in_dialect(f"PARSE_DATE('{spelling}', {text})", syntax, a=column.sql)


def in_dialect(google_sql: str, syntax: Dialect, **columns: str) -> str:
    """BigQuery's SQL as the warehouse's, with each of `columns` replaced by SQL that is the warehouse's already."""
    tree = sqlglot.parse_one(google_sql, "bigquery")
    for column in list(tree.find_all(exp.Column)):
        column.replace(sqlglot.parse_one(columns[column.name], syntax.sqlglot))
    return tree.sql(syntax.sqlglot)


def as_day(column: Field, value: Any) -> date:
    if spelling := column.date_format:
        value = datetime.strptime(str(value)[:10], spelling)
    return date(value.year, value.month, value.day)


def grain_of(days: Sequence[date]) -> str:
    """`week`, `month`, `quarter` or `year` when the dates all stand at the same place in one."""
    if len(days) < 2:
        return "day"
    if all(day.day == 1 for day in days) or all((day + timedelta(1)).day == 1 for day in days):
        spread = {day.month for day in days}
        return "year" if len(spread) == 1 else "quarter" if len({month % 3 for month in spread}) == 1 else "month"
    return "week" if len(days) > 3 and len({day.weekday() for day in days}) == 1 else "day"


def read_days(warehouse: Warehouse, mart: Mart, time: Field) -> None:
    """Finds the time grain, and what has one value a day: a part of the date, or a figure such as an exchange rate."""
    columns = [each for each in mart.playing("category", "key", "sum", "average") if each.kind != "boolean"]
    columns = [each for each in columns if each.kind != "text" or (each.role == "category" and each.can_split)]
    day = f"CAST({time_sql(time, warehouse.syntax)} AS DATE)"
    extremes = [f"{extreme}({each.sql})" for each in columns for extreme in ("MIN", "MAX")]
    source = f"{mart.source} t WHERE {time.sql} IS NOT NULL GROUP BY 1 ORDER BY 1 DESC LIMIT {_DAYS_READ}"
    rows = select(warehouse, [day, "COUNT(*)", *extremes], source)
    days = [date.fromisoformat(str(row[0])[:10]) for row in rows]
    mart.time_grain = "day" if time.has_clock and time.distinct != len(days) else grain_of(days)
    has_segments = sum(row[1] for row in rows) >= max(2 * len(rows), len(rows) + policy.LEAST_ROWS_FOR_A_PATTERN)
    is_long = mart.time_grain == "day" and len(days) >= 3 * policy.LEAST_ROWS_FOR_A_PATTERN
    for number, column in enumerate(columns):
        lows, highs = ([row[2 * number + side] for row in rows] for side in (2, 3))
        if lows != highs or len(set(lows)) < 2 or None in lows or not (has_segments or is_long):
            continue
        is_label = column.role in ("category", "key") or (column.kind == "integer" and is_long)
        restates_the_date = has_segments and column.role != "sum" and len(set(lows)) == len(days)
        if is_label and (restates_the_date or _follows_the_calendar(days, lows)):
            column.role = "none"
        elif has_segments and column.role == "sum" and mart.shape != "plan":
            mart.leave_out([column], f"it is the same on every row of a {mart.time_grain}, so a sum would repeat it")


def _follows_the_calendar(days: Sequence[date], values: Sequence[object]) -> bool:
    return any(
        len({(part(day), value) for day, value in zip(days, values, strict=True)}) == len(set(map(part, days)))
        for part in _CALENDAR_PARTS
    )
