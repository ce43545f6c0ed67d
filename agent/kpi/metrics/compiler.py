"""From metrics, dimensions and conditions to the warehouse's SQL.

MetricFlow writes a template with numbered slots where dates and conditions go. So it never sees a value, which it
would render as Jinja, and the cached template serves every period and segment.
"""

import re
from collections.abc import Sequence
from datetime import date
from textwrap import indent

from kpi.errors import InputError
from kpi.metrics.dimensions import GRAIN_DAYS, GRAINS, METRIC_TIME, Dimension, longest
from kpi.metrics.query import Condition
from kpi.metrics.semantics import Semantics
from kpi.period import Period
from kpi.project import Project
from kpi.segment import Value, bounds
from kpi.warehouse import Warehouse
from kpi.warehouse.dialects import Dialect

MAX_COLUMNS = 100
_HOLE = "\0"
"""Stands for a dimension in SQL that is then split around it."""
_SLOT = re.compile(r"KPI_SLOT_(\d+)_")


class Compiler:
    """Writes the SQL of every metric query, whether it came as a `MetricQuery` or as metric SQL."""

    def __init__(self, project: Project, semantics: Semantics, warehouse: Warehouse) -> None:
        self.semantics = semantics
        self.hides_pii = False
        self._project = project
        self._warehouse = warehouse

    @property
    def dialect(self) -> str:
        return self._warehouse.dialect

    def select(
        self, metrics: Sequence[str], by: Sequence[tuple[str, Dimension]], conditions: Sequence[Condition]
    ) -> str:
        """A SELECT of each dimension in `by` under the name that is paired with it, and then of the metrics."""
        if len(metrics) + len(by) > MAX_COLUMNS:
            raise InputError(f"A query can have {MAX_COLUMNS} metrics and dimensions at most. Split it.")
        for dimension in (*(each for _, each in by), *(each for one in conditions for each in one.dimensions)):
            self.permitted(dimension)
        for metric in metrics if self.hides_pii else ():
            if any(self.semantics.holds_pii(*source) for source in self.semantics.facts(metric).revealed_columns):
                raise InputError(f"{metric} is computed from personal data (pii), which is never sent to a model.")
        if hidden := self._project.hidden_areas:
            from kpi.metrics.hidden_rows import outside

            conditions = [*conditions, *outside(hidden, metrics, self.semantics, self.dialect)]
        weekday = self._project.settings.first_weekday
        return _metric_values(self.semantics, self._warehouse.syntax, weekday, metrics, by, conditions)

    def permitted(self, dimension: Dimension) -> Dimension:
        if self.hides_pii and dimension.pii:
            raise InputError(
                f"{dimension.name} is personal data (pii), which is never sent to a model. "
                "Group and filter by other dimensions."
            )
        return dimension


def during(period: Period, time: Dimension, syntax: Dialect) -> Condition:
    """`time` is truncated to days, so the whole of the last day is inside."""
    days = f" BETWEEN {syntax.literal(period.start)} AND {syntax.literal(period.end)}"
    return Condition(("", days), (time,), period.start, period.end)


def equal_to(dimension: Dimension, value: Value | date, syntax: Dialect) -> Condition:
    """Text such as `60..79` is a range of numbers, and also matches a value that is spelt just so."""
    if isinstance(value, str) and (ends := bounds(value)):
        low, high = map(syntax.literal, ends)
        test = f"({syntax.text(_HOLE)} = {syntax.literal(value)} OR {syntax.number(_HOLE)} BETWEEN {low} AND {high})"
        texts = test.split(_HOLE)
        return Condition(tuple(texts), (dimension,) * (len(texts) - 1))
    return Condition(("", " IS NULL" if value is None else f" = {syntax.literal(value)}"), (dimension,))


def containing(dimension: Dimension, text: str, syntax: Dialect) -> Condition:
    wanted, value = f"LOWER({syntax.literal(text)})", f"LOWER({syntax.text(_HOLE)})"
    position = f"STRPOS({value}, {wanted})" if syntax.sqlglot == "bigquery" else f"POSITION({wanted} IN {value})"
    return Condition(tuple(f"{position} > 0".split(_HOLE)), (dimension,))


def _metric_values(
    semantics: Semantics,
    syntax: Dialect,
    first_weekday: int,
    metrics: Sequence[str],
    by: Sequence[tuple[str, Dimension]],
    conditions: Sequence[Condition],
) -> str:
    dimensions = list(dict.fromkeys(dimension for _, dimension in by))
    facts = [semantics.facts(metric) for metric in metrics]
    start, stop = _days_read(semantics, metrics, dimensions, conditions)
    slots = [syntax.literal(start), syntax.literal(stop), *(text for each in conditions for text in each.texts)]
    numbers = iter(range(2, len(slots)))
    filters = [
        "".join(
            f"KPI_SLOT_{next(numbers)}_{call}"
            for call in (*(f"{{{{ {_call(each)} }}}}" for each in condition.dimensions), "")
        )
        for condition in conditions
    ]
    is_dated = any(each.first_day or each.last_day for each in conditions)
    limits = (
        "KPI_SLOT_0_" if start else None,
        "KPI_SLOT_1_" if stop else None,
        is_dated and syntax.sqlglot == "bigquery",
    )
    # Data that is stored by the week keeps its own first day of the week.
    weekday = 0 if any(each.grain == "week" for each in facts) else first_weekday
    names = [_call(each) if "extract_" in (each.grain or "") else each.name for each in dimensions]

    def write(group: Sequence[str]) -> str:
        from kpi.metrics.pruning import Bounds

        time = _running_total_time(semantics, group[0], dimensions, conditions)
        try:
            sql = semantics.engine(group, weekday).sql(group, [*names, *filter(None, [time])], filters, Bounds(*limits))
        except InputError as error:
            if "not include 'metric_time'" not in str(error):
                raise
            raise _needs_time(group, "a window or an offset", facts[0].grain) from None
        return _last_day_only(sql, group[0], time, dimensions) if time else sql

    def template() -> str:
        # MetricFlow has been known to overcount a conversion metric that shares a scan with its own input.
        alone = [
            [metric]
            for metric, each in zip(metrics, facts, strict=True)
            if each.has_conversion or each.running_total_times
        ]
        groups = [group for group in ([metric for metric in metrics if [metric] not in alone], *alone) if group]
        return (
            write(metrics) if len(groups) == 1 else _side_by_side([(each, write(each)) for each in groups], dimensions)
        )

    sql = semantics.cached("sql", metrics, [names, filters, limits, weekday], template)
    columns = [*(_column(name, dimension, syntax) for name, dimension in by), *metrics]
    body = _SLOT.sub(lambda slot: slots[int(slot[1])], indent(sql, "  "))
    return f"SELECT {', '.join(columns)}\nFROM (\n{body}\n) metric_values"


def column_name(name: str, dimension: Dimension, syntax: Dialect) -> str:
    """Quote a short name, which may be a reserved word. MetricFlow's own names never are."""
    return name if name == dimension.name else syntax.name(name)


def _column(name: str, dimension: Dimension, syntax: Dialect) -> str:
    value = f"CAST({dimension.name} AS DATE)" if dimension.is_day else dimension.name
    return name if value == name else f"{value} AS {column_name(name, dimension, syntax)}"


def _call(dimension: Dimension) -> str:
    """How a MetricFlow filter names a dimension."""
    path = dimension.stem.split("__")
    kept = 1 if dimension.kind == "entity" else 2
    arguments = [repr("__".join(path[-kept:]))]
    if dimension.grain:
        part = dimension.grain.removeprefix("extract_")
        arguments.append(repr(part) if part == dimension.grain else f"date_part_name={part!r}")
    if path[:-kept]:
        arguments.append(f"entity_path={path[:-kept]!r}")
    function = {"entity": "Entity", "time": "TimeDimension", "categorical": "Dimension"}[dimension.kind]
    return f"{function}({', '.join(arguments)})"


def _days_read(
    semantics: Semantics, metrics: Sequence[str], by: Sequence[Dimension], conditions: Sequence[Condition]
) -> tuple[date | None, date | None]:
    """The days whose rows can affect the result, as a start and an exclusive end. None means no limit."""
    facts = [semantics.facts(metric) for metric in metrics]
    before, after = longest([each.days_before for each in facts]), longest([each.days_after for each in facts])
    slack: int | None = max(GRAIN_DAYS[each.grain] for each in facts) - 1
    if before != 0:
        # With an offset or a window, one day of the period can draw on the whole of its week or month.
        named = (*by, *(dimension for each in conditions for dimension in each.dimensions))
        grains = [each.grain for each in named if each.grain]
        slack = longest([slack, *(GRAIN_DAYS.get(grain, 1 if grain in GRAINS else None) for grain in grains)])
    first = max((each.first_day for each in conditions if each.first_day), default=None)
    last = min((each.last_day for each in conditions if each.last_day), default=None)
    if slack is None:
        return None, None
    return (
        _moved(first, -before - slack) if first and before is not None else None,
        _moved(last, after + slack + 1) if last and after is not None else None,
    )


def _moved(day: date, days: int) -> date | None:
    number = day.toordinal() + days
    return date.fromordinal(number) if 1 <= number <= date.max.toordinal() else None


def _running_total_time(
    semantics: Semantics, metric: str, by: Sequence[Dimension], conditions: Sequence[Condition]
) -> str | None:
    """The time dimension to add to the grouping of a running total that is filtered on time but not grouped by it.

    MetricFlow would add up the running totals of all the days. Instead they are computed by day, and the last is kept.
    """
    facts = semantics.facts(metric)
    times = (METRIC_TIME, *facts.running_total_times) if facts.running_total_times else ()
    filtered = [dimension for each in conditions for dimension in each.dimensions if dimension.short_name in times]
    if not filtered or any(each.short_name in times for each in by):
        return None
    if not facts.is_running_total:
        raise _needs_time([metric], "a total over all time in it", facts.grain)
    return filtered[0].at(facts.grain).name


def _last_day_only(sql: str, metric: str, time: str, dimensions: Sequence[Dimension]) -> str:
    names = [each.name for each in dimensions]
    last = f"MAX(CASE WHEN {time} = last_time THEN {metric} END) AS {metric}"
    dated = f"SELECT each_time.*, MAX({time}) OVER () AS last_time\nFROM (\n{indent(sql, '  ')}\n) each_time"
    grouping = f"\nGROUP BY {', '.join(names)}" if names else ""
    return f"SELECT {', '.join([*names, last])}\nFROM (\n{indent(dated, '  ')}\n) totals{grouping}"


def _needs_time(metrics: Sequence[str], cause: str, grain: str) -> InputError:
    return InputError(
        f"{' or '.join(metrics)} has {cause}, so it has a value only for each day, week or month. "
        f"Group it by {METRIC_TIME}__{grain}."
    )


def _side_by_side(groups: Sequence[tuple[Sequence[str], str]], dimensions: Sequence[Dimension]) -> str:
    """Several results as one. As in MetricFlow's own joins, the GROUP BY lines up rows whose dimension is NULL."""
    names = [each.name for each in dimensions]

    def merged(name: str, count: int) -> str:
        sides = [f"side_{number}.{name}" for number in range(count)]
        return sides[0] if count == 1 else f"COALESCE({', '.join(sides)})"

    columns = [f"{merged(name, len(groups))} AS {name}" for name in names]
    sources = []
    for number, (metrics, sql) in enumerate(groups):
        columns += [f"MAX(side_{number}.{metric}) AS {metric}" for metric in metrics]
        source = f"(\n{indent(sql, '  ')}\n) side_{number}"
        same = " AND ".join(f"{merged(name, number)} = side_{number}.{name}" for name in names)
        sources.append(
            f"FROM {source}"
            if not number
            else f"FULL OUTER JOIN {source} ON {same}"
            if names
            else f"CROSS JOIN {source}"
        )
    grouping = [f"GROUP BY {', '.join(str(number + 1) for number in range(len(names)))}"] if names else []
    return "\n".join([f"SELECT {', '.join(columns)}", *sources, *grouping])
