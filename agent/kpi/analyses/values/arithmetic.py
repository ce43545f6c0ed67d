"""Columns that are worked out from the metrics: averages, quotients and shares."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

from kpi.analyses.values.measuring import GRAINS, Column, Key, Meter, is_total
from kpi.errors import InputError
from kpi.question.conditions import editable, filters_on
from kpi.request import DAY_OF_WEEK, TIME, Request
from kpi.units import Unit
from kpi.wording import Quantity


def worked_out(meter: Meter, request: Request, measured: list[Column]) -> list[Column]:
    """For each metric, the column that the request is after: the metric itself, unless it asks for more."""
    unranked = request.changed(order=(), limit=None)
    if request.share:
        return [*map(_shares(meter, unranked), measured)]
    if request.per in GRAINS:
        return [_average(meter, unranked, each) for each in measured]
    if request.per:
        (divisor,) = meter.read(unranked.changed(metrics=[request.per]))
        return [_quotient(meter, each, divisor) for each in measured]
    return measured


def whole_of(meter: Meter, request: Request) -> Request:
    """The request without the splits and filters that its shares are taken across."""
    parts, area = editable(meter.workspace, request), meter.workspace.knowledge.area

    def outside(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if not any(filters_on(area(name), each) for each in request.share))

    return parts.changed(
        by=tuple(name for name in parts.by if name not in request.share),
        filters=tuple(each for each in parts.filters if each.dimension not in request.share),
        areas=outside(parts.areas),
        excluded_areas=outside(parts.excluded_areas),
        weekdays=() if DAY_OF_WEEK in request.share else parts.weekdays,
    )


def _shares(meter: Meter, request: Request) -> Callable[[Column], Column]:
    for metric in request.metrics:
        if not is_total(meter.workspace.metrics.formula(metric)):
            raise InputError(meter.say("refuse.share", metric=meter.say.label(meter.workspace.catalog.metric(metric))))
    whole = whole_of(meter, request)
    if whole == editable(meter.workspace, request):
        raise InputError(meter.say("refuse.no_part"))
    wholes = {each.name: each.cells for each in meter.read(whole)}

    def shares(column: Column) -> Column:
        cells = {}
        for key, part in column.cells.items():
            within = tuple(value for name, value in zip(request.by, key, strict=True) if name in whole.by)
            total = wholes[column.name].get(within, replace(part, value=None))
            cells[key] = replace(part, value=part.value or 0).share_of(replace(total, role="whole"))
        label = meter.say("column.share", metric=column.label)
        return Column(f"{column.name}_share", label, Unit("percent"), cells, "share")

    return shares


def _average(meter: Meter, request: Request, column: Column) -> Column:
    """A sum is divided by its days. Any other total is averaged over the days, weeks or months that have rows."""
    formula, grain = meter.workspace.metrics.formula(column.name), request.per or "day"
    if formula.ratio or TIME + grain in request.by:
        return column
    cells = {}
    if is_total(formula) and formula.additive:
        for key, total in column.cells.items():
            steps = sum(1 / meter.workspace.calendar.whole(grain, day).days for day in meter.days_of(request, key))
            count = total.topic.count(f"{grain}s", round(steps, 9))
            cells[key] = _divided(total, count, f"per_{grain}")
    else:
        by_row: dict[Key, list[Quantity]] = defaultdict(list)
        (finer,) = meter.read(request.changed(metrics=[column.name], by=(*request.by, TIME + grain)))
        for key, each in finer.cells.items():
            by_row[key[:-1]] += [each] if each.value is not None else []
        for key, steps_of_row in ((key, by_row[key]) for key in column.cells if by_row[key]):
            topic = replace(column.cells[key].topic, queries=steps_of_row[0].topic.queries)
            cells[key] = topic.value(f"per_{grain}", fmean(each.value or 0 for each in steps_of_row))
    label = meter.say(f"column.per_{grain}", metric=column.label)
    return Column(f"{column.name}_per_{grain}", label, column.unit, cells)


def _quotient(meter: Meter, column: Column, divisor: Column) -> Column:
    unit = column.unit if divisor.unit == Unit() else Unit()
    cells = {
        key: _divided(cell, divisor.cells[key], f"per_{divisor.name}", unit)
        for key, cell in column.cells.items()
        if key in divisor.cells
    }
    label = meter.say("column.per", metric=column.label, divisor=divisor.label)
    return Column(f"{column.name}_per_{divisor.name}", label, unit, cells)


def _divided(total: Quantity, divisor: Quantity, role: str, unit: Unit | None = None) -> Quantity:
    value = (total.value or 0) / divisor.value if divisor.value else None
    return replace(total.topic, unit=unit or total.topic.unit).value(role, value).made_by("quotient", total, divisor)
