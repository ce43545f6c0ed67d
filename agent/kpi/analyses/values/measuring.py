"""The metrics of a request for one period, as columns of quantities."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any, TypeAlias

from pydantic import JsonValue

from kpi.errors import InputError
from kpi.metrics import Formula, MetricQuery
from kpi.observation.query_log import QueryLog, as_json
from kpi.question.conditions import all_of, flattened
from kpi.request import DAY_OF_WEEK, TIME, WEEKDAYS, WEEKEND, Request
from kpi.result import Form
from kpi.segment import Segment
from kpi.units import Unit
from kpi.wording import Quantity, Topic, Wording, Words
from kpi.workspace import Workspace

Key: TypeAlias = tuple[Any, ...]
"""A row's value for each name in the request's `by`."""

GRAINS = ("day", "week", "month", "quarter", "year")
_MOST_DAYS_PICKED = 1_100


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    unit: Unit
    cells: Mapping[Key, Quantity]
    form: Form = "value"

    def value(self, key: Key) -> float | None:
        return self.cells[key].value if key in self.cells else None


@dataclass
class Meter:
    """Runs the queries of one look-up, and keeps what they have in common."""

    workspace: Workspace
    say: Wording
    log: QueryLog
    purpose: str = ""
    truncated: bool = False
    notes: list[Words] = field(default_factory=list)
    names: tuple[str, ...] = ()
    """MetricFlow's names for the dimensions in the first query."""

    def read(self, request: Request) -> list[Column]:
        """A column for each metric. Every row has a cell in each, in the warehouse's order."""
        layer, where = self.workspace.metrics, flattened(self.workspace, request).where
        cells: dict[str, dict[Key, Quantity]] = {metric: {} for metric in request.metrics}
        at = next((at for at, name in enumerate(request.by) if name in (DAY_OF_WEEK, WEEKEND)), None)
        for group, days in self._groups(request):
            query = metric_query(self.workspace, request.changed(weekdays=days))
            table = layer.query(query)
            evidence = self.log.record(table, self.purpose)
            self.truncated |= table.truncated
            names = _with(table.columns[: len(query.by)], at, request.by[at or 0] if request.by else "")
            self.names = self.names or names
            for row in table.rows:
                key = _with(tuple(map(_as_key, row[: len(query.by)])), at, group)
                for metric, value in zip(cells, map(as_json, row[len(query.by) :]), strict=True):
                    topic = Topic(metric, layer.unit(metric), request.period, where, _segment(names, key), (evidence,))
                    cells[metric][key] = topic.value("actual", value)  # type: ignore[arg-type]
        catalog = self.workspace.catalog
        return [Column(name, self.say.label(catalog.metric(name)), layer.unit(name), cells[name]) for name in cells]

    def days_of(self, request: Request, key: Key) -> list[date]:
        """The days that a row is about."""
        assert request.period
        days = [day for day in request.period if _weekday(day) in (request.weekdays or WEEKDAYS)]
        for name, value in zip(request.by, key, strict=True):
            if name in (DAY_OF_WEEK, WEEKEND):
                days = [day for day in days if _weekday(day) in dict(self._groups(request))[value]]
            elif name.removeprefix(TIME) in GRAINS:
                step = self.workspace.calendar.whole(name.removeprefix(TIME), day_of(value))
                days = [day for day in days if day in step]
            elif name.startswith(TIME):
                raise InputError(self.say("refuse.average_by", dimension=name))
        return days

    def _groups(self, request: Request) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each kind of day is a query of its own, which is exact for distinct counts and medians too."""
        groups: dict[str, tuple[str, ...]] = {}
        if DAY_OF_WEEK in request.by:
            groups = {self.say(f"days.{name}"): (name,) for name in WEEKDAYS}
        elif WEEKEND in request.by:
            groups = {self.say("days.weekdays"): WEEKDAYS[:5], self.say("days.weekends"): WEEKDAYS[5:]}
        else:
            yield "", request.weekdays
        present = {*map(_weekday, request.period or ())}.intersection(request.weekdays or WEEKDAYS)
        for name, days in groups.items():
            if kept := tuple(day for day in days if day in present):
                yield name, kept


def metric_query(workspace: Workspace, request: Request) -> MetricQuery:
    by = tuple(name for name in request.by if name not in (DAY_OF_WEEK, WEEKEND))
    hours = workspace.metrics.during_hours(request.hours, *request.metrics) if request.hours else None
    where = all_of([flattened(workspace, request).where, hours, _on_weekdays(request)])
    query = MetricQuery(request.metrics, by, request.period, where, order=by)
    return replace(query, order=request.order + by, limit=request.limit) if by == request.by else query


def is_total(formula: Formula) -> bool:
    """Whether it grows with the number of days."""
    return not formula.ratio and all(part.kind in ("sum", "distinct", "conversion") for part in formula.parts)


def day_of(cell: str) -> date:
    return datetime.fromisoformat(cell).date()


def _on_weekdays(request: Request) -> str | None:
    """The days are listed, since warehouses number the days of the week in different ways."""
    if not request.weekdays or not request.period:
        return None
    days = [f"'{day}'" for day in request.period if _weekday(day) in request.weekdays]
    if not 0 < len(days) <= _MOST_DAYS_PICKED:
        say = Wording(request.language or "en", "kpi.analyses.values")
        raise InputError(say("refuse.weekdays", period=request.period, most=_MOST_DAYS_PICKED))
    return f"{TIME}day in ({', '.join(days)})"


def _weekday(day: date) -> str:
    return WEEKDAYS[day.weekday()]


def _with(values: Key, at: int | None, value: str) -> Key:
    return values if at is None else (*values[:at], value, *values[at:])


def as_cell(value: Any) -> JsonValue:
    """A part of a key as the warehouse gave it."""
    cell: JsonValue = json.loads(value) if isinstance(value, _Nested) else value
    return cell


class _Nested(str):
    """An array or a struct as JSON, since a key can't hold a list."""


def _as_key(cell: object) -> Any:
    value = as_json(cell)
    return _Nested(json.dumps(value, ensure_ascii=False)) if isinstance(value, list | dict) else value


def _segment(names: Key, key: Key) -> Segment:
    return dict(zip(names, key, strict=True))
