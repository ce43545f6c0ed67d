"""Turns a query's rows into a chart, choosing whatever the user leaves unsaid."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from kpi.errors import InputError, suggest
from kpi.language import Language, Phrases
from kpi.period import Period
from kpi.report.charts.chart import MOST_POINTS, MOST_SERIES, Chart, ChartKind, Series
from kpi.report.typography import day_in
from kpi.units import Unit
from kpi.wording.formats import value_label

_MOST_LABELS = {"pie": MOST_SERIES, "horizontal_bar": 60, "waterfall": 60, "bar": 800, "stacked_bar": 800}


def chart_from_rows(
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    *,
    kind: ChartKind | None = None,
    title: str = "",
    x: str | None = None,
    y: Sequence[str] = (),
    split_by: str | None = None,
    units: Mapping[str, Unit] | None = None,
    language: Language = "en",
) -> Chart:
    """`y` against `x`, with a series for each value of `split_by`. Rows are never added up: a rate has no sum."""
    if not rows:
        raise InputError("The query returned no rows, so there is nothing to chart. Widen its period or filter.")
    for name in filter(None, (x, *y, split_by)):
        if name not in columns:
            raise InputError(f"The result has no column {name!r}.{suggest(name, columns)} It has {', '.join(columns)}.")
    say = Phrases("kpi.report", language)
    table = dict(zip(columns, zip(*rows, strict=True), strict=True))
    labels = {name: [_label(value, say("chart.missing")) for value in values] for name, values in table.items()}
    x, y, split_by = _roles(table, labels, kind, x, y, split_by)
    along = labels[x] if x else [str(number + 1) if len(rows) > 1 else "" for number in range(len(rows))]
    groups = labels[split_by] if split_by else [""] * len(rows)
    # Two dots of a scatter may stand at the same x.
    keys: Sequence[Any] = range(len(rows)) if kind == "scatter" else along
    row_at = {key: row for row, key in enumerate(zip(keys, groups, strict=True))}
    if len(row_at) < len(rows):
        raise InputError(f"Several rows share one {x}. Choose a column to split by, or query with fewer dimensions.")
    order = list(dict.fromkeys(keys))
    dated = all(map(day_in, along))
    if dated:
        order = sorted(order) if kind not in (None, "line", "area") else _without_holes(order)
    kind = kind or _fitting_kind(along, dated)
    names = list(dict.fromkeys(groups))
    _check_size(kind, len(order), len(names) * len(y))
    series = [
        Series(
            name=" · ".join(filter(None, (value_label(name), column if len(y) > 1 or not name else ""))),
            values=tuple(table[column][row_at[key, name]] if (key, name) in row_at else None for key in order),
            unit=(units or {}).get(column, Unit()),
        )
        for column in y
        for name in names
    ]
    shown = tuple(map(value_label, along if kind == "scatter" else order))
    try:
        return Chart(kind=kind, title=title, x=shown, series=tuple(series), x_title=x or "", language=language)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def _roles(
    table: Mapping[str, Sequence[Any]],
    labels: Mapping[str, list[str]],
    kind: ChartKind | None,
    x: str | None,
    y: Sequence[str],
    split_by: str | None,
) -> tuple[str | None, Sequence[str], str | None]:
    numeric = [name for name, values in table.items() if _are_numbers(values)]
    for name in y:
        if name not in numeric:
            raise InputError(f"{name} doesn't hold numbers, so it can't be drawn. Choose from {', '.join(numeric)}.")
    free = [name for name in table if name not in (x, split_by, *y)]
    # MetricFlow names a dimension ENTITY__NAME, and one such as an hour of the day is a number too.
    dimensions = [name for name in free if name not in numeric or "__" in name]
    dimensions.sort(key=lambda name: (len(set(labels[name])) == 1, not all(map(day_in, labels[name]))))
    spare = [name for name in free if name in numeric and len(table[name]) > 1] if y or len(numeric) > 1 else []
    x = x or next(iter(spare if kind == "scatter" else dimensions or spare), None)
    y = y or [name for name in free if name != x and name not in dimensions]
    if not y:
        raise InputError("The result has no column of numbers to draw. Add a metric to the query.")
    if kind == "scatter" and x is None:
        raise InputError("A scatter chart needs two columns of numbers. Add a metric, or use a line or bar chart.")
    if split_by is None and x and kind != "scatter" and len(set(labels[x])) < len(labels[x]):
        split_by = next((name for name in dimensions if name != x), None)
    return x, y, split_by


def _check_size(kind: ChartKind, labels: int, series: int) -> None:
    if labels > (most := _MOST_LABELS.get(kind, MOST_POINTS)):
        raise InputError(f"A {kind} chart shows {most} values at most, not {labels}. Keep the largest, or group them.")
    if series > MOST_SERIES:
        raise InputError(f"A chart shows {MOST_SERIES} series at most, not {series}. Filter to the largest few.")


def _without_holes(labels: Sequence[str]) -> list[str]:
    """Every day, week or month from the first to the last, so that a stretch with no rows shows as a gap."""
    days = sorted(map(date.fromisoformat, labels))
    offsets = [(day - days[0]).days for day in days]
    step = math.gcd(*offsets) or 1
    every = [days[0] + timedelta(offset) for offset in range(0, offsets[-1] + 1, step)]
    if all(day.day == 1 for day in days):
        months = math.gcd(*((day.year - days[0].year) * 12 + day.month - days[0].month for day in days)) or 1
        every = [day for day in Period(days[0], days[-1]) if day.day == 1][::months]
    # A few scattered days are a list of occasions, not a series.
    return list(map(str, every if len(every) <= min(3 * len(days), MOST_POINTS) else days))


def _fitting_kind(labels: Sequence[str], dated: bool) -> ChartKind:
    count = len(set(labels))
    if (dated and count > 2) or count > _MOST_LABELS["horizontal_bar"]:
        return "line" if dated else "bar"
    return "horizontal_bar" if count * max(map(len, labels)) > 70 else "bar"


def _are_numbers(values: Sequence[Any]) -> bool:
    known = [value for value in values if value is not None]
    return bool(known) and all(isinstance(each, int | float | Decimal) and not isinstance(each, bool) for each in known)


def _label(value: Any, missing: str) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return missing if value is None else str(value).removesuffix("T00:00:00")
