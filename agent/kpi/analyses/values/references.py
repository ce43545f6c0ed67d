"""The columns that values are set against, as reported, and their changes from those."""

from dataclasses import dataclass, replace

from kpi.analyses.values.arithmetic import worked_out
from kpi.analyses.values.measuring import GRAINS, Column, Key, Meter, day_of, is_total
from kpi.errors import InputError
from kpi.hours import Hours
from kpi.observation.earlier import earlier_days, so_far
from kpi.observation.extent import find_extent
from kpi.observation.movement import known
from kpi.observation.observer import Observer
from kpi.observation.plan import Plan
from kpi.period import Period
from kpi.question.conditions import flattened
from kpi.request import DAY_OF_WEEK, TIME, WEEKEND, Request
from kpi.units import Unit, relative_change
from kpi.wording import Quantity, Words, phrase

_MOST_PLANNED_STEPS = 40


@dataclass(frozen=True)
class Days:
    """The days that are measured, and the earlier ones that they are set against."""

    period: Period
    earlier: Period | None = None
    notes: tuple[Words, ...] = ()


def choose_days(meter: Meter, request: Request) -> Days:
    """Days past the end of the data would dilute an average, and would make any comparison a fall."""
    assert request.period
    assert request.metric
    latest = find_extent(_observer(meter), request.metric).loaded
    if request.reference.kind in ("usual", "plan", "metric"):
        covered = so_far(request.period, latest)
        return Days(covered, notes=(phrase("note.so_far", day=latest),) if covered != request.period else ())
    reference = request.reference.model_copy(update={"kind": "range"}) if request.baseline else request.reference
    pair = earlier_days(meter.workspace.calendar, request.period, reference, latest)
    notes = [phrase("note.same_part", day=pair.period.end, earlier=pair.earlier)] if pair.is_part else []
    return Days(pair.period, pair.earlier, tuple(notes))


def reference_columns(meter: Meter, request: Request, earlier: Period | None, main: list[Column]) -> list[Column]:
    """One for each of `main`, with the same keys."""
    if not earlier:
        return [_planned(meter, request, each) for each in main]
    then = request.changed(period=earlier, order=(), limit=None, hours=_same_hours(request, earlier))
    columns = worked_out(meter, then, meter.read(then))
    return [
        replace(
            each,
            name=f"{each.name}_before",
            label=meter.say("column.during", metric=each.label, period=meter.say.period(earlier)),
            cells={
                _moved(meter, request, earlier, key): replace(cell, role="expected") for key, cell in each.cells.items()
            },
        )
        for each in columns
    ]


def changes(meter: Meter, request: Request, now: Column, then: Column) -> list[Column]:
    """The difference and, unless they are percentages, the relative change. A total with no row is zero."""
    gaps, relatives = {}, {}
    for key in {**now.cells, **then.cells}:
        after, before = _pair(meter, now, then, key)
        gap = after.minus(before)
        gaps[key] = replace(gap, topic=replace(gap.topic, unit=now.unit))
        relative = relative_change(after.value, before.value) if (before.value or 0) > 0 else None
        relatives[key] = after.topic.change("change", relative).made_by("relative_change", after, before)
    of = now.label if request.other_metrics else ""
    gap_column = Column(f"{now.name}_change", meter.say("column.change", metric=of).strip(), now.unit, gaps, "gap")
    label = meter.say("column.relative_change", metric=of).strip()
    relative_column = Column(f"{now.name}_relative_change", label, Unit("percent"), relatives, "change")
    return [gap_column] if now.unit.kind == "percent" else [gap_column, relative_column]


def _pair(meter: Meter, now: Column, then: Column, key: Key) -> tuple[Quantity, Quantity]:
    """A row's two figures. Where only one period has the row, a total is zero in the other."""

    def cell(column: Column, other: Column, role: str) -> Quantity:
        if key in column.cells:
            return column.cells[key]
        like, beside = other.cells[key].topic, next(iter(column.cells.values()), None)
        is_zero = beside and not meter.truncated and is_total(meter.workspace.metrics.formula(like.metric))
        return replace(beside.topic if beside else like, segment=like.segment).value(role, 0 if is_zero else None)

    return cell(now, then, "actual"), cell(then, now, "expected")


def _planned(meter: Meter, request: Request, column: Column) -> Column:
    """The plan, or another metric."""
    assert request.period
    if request.share or request.per or request.weekdays or request.hours or {DAY_OF_WEEK, WEEKEND} & {*request.by}:
        raise InputError(meter.say("refuse.plan_of"))
    observer, where = _observer(meter), flattened(meter.workspace, request).where
    plan = Plan(observer, observer.subject(column.name, where), request.reference.metric)
    at = _time_at(request)
    steps = {None: request.period} if at is None else _steps(meter, request.by[at], request.period)
    if len(steps) > _MOST_PLANNED_STEPS:
        raise InputError(meter.say("refuse.plan_steps", most=_MOST_PLANNED_STEPS))
    cells = {}
    for step, days in steps.items():
        planned = plan.over(days, [name for name in request.by if not name.startswith(TIME)])
        for segment, value in zip(planned.segments, map(float, planned.values), strict=True):
            key = segment if at is None else (*segment[:at], step, *segment[at:])
            topic = replace(planned.topic, segment=dict(zip(meter.names, key, strict=True)))
            cells[key] = topic.value("plan", known(value))
        meter.notes += [phrase("note.spread")] * bool(planned.spread)
    return Column(f"{column.name}_plan", meter.say.label(plan.metric), column.unit, cells)


def _moved(meter: Meter, request: Request, earlier: Period, key: Key) -> Key:
    """An earlier row stands beside the row that is as many steps into its own period."""
    if (at := _time_at(request)) is None or not request.period:
        return key
    then, now = (list(_steps(meter, request.by[at], each)) for each in (earlier, request.period))
    moved = dict(zip(then, now, strict=False)).get(str(day_of(key[at])))
    return (*key[:at], moved, *key[at + 1 :])


def _time_at(request: Request) -> int | None:
    return next((at for at, name in enumerate(request.by) if name.startswith(TIME)), None)


def _steps(meter: Meter, name: str, period: Period) -> dict[str | None, Period]:
    """The days, weeks or months that a period touches, each cut to it, under its first day."""
    if (grain := name.removeprefix(TIME)) not in GRAINS:
        raise InputError(meter.say("refuse.average_by", dimension=name))
    wholes = dict.fromkeys(meter.workspace.calendar.whole(grain, day) for day in period)
    return {str(each.start): Period(max(each.start, period.start), min(each.end, period.end)) for each in wholes}


def _same_hours(request: Request, earlier: Period) -> Hours | None:
    if not (request.hours and request.period):
        return None
    shift = earlier.start - request.period.start
    return Hours(request.hours.start + shift, request.hours.end + shift)


def _observer(meter: Meter) -> Observer:
    observer = Observer(meter.workspace, meter.say.language)
    observer.log = meter.log
    return observer
