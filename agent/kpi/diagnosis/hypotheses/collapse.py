"""A count collapsed while metrics from other pipelines held: it stopped being recorded, not happening."""

import numpy as np

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.movement import Movement
from kpi.diagnosis.witnesses import Witness, hear_witnesses
from kpi.metrics import Part
from kpi.numerics.robust import mean
from kpi.segment import Segment
from kpi.units import percent

_COLLAPSED = 0.3
"""The share of its expected value that is left of a count that has collapsed."""
_LEAST_COUNT = 20
_HELD = 2.5
"""A witness held if this many times more of it is left."""


def examine(case: Case) -> Finding | None:
    parts = [part for part in case.subject.formula.parts if part.additive]
    if case.settled or case.subject.over_time != "sum" or not (case.movement.moved or case.drivers):
        return None
    say = case.say
    segments: list[Segment] = [{}, *(each.segment for each in case.drivers[:1])]
    for segment in segments:
        movement = case.within(segment)
        counted = [part for part in parts if _is_count(case, part) or _lost_rows(movement, part)]
        lefts = [(_left(movement, part), part) for part in counted]
        fallen = [(left, part) for left, part in lefts if left is not None and left <= _COLLAPSED]
        if fallen:
            left, part = min(fallen, key=lambda each: each[0])
            return _ask_witnesses(case, movement, part, left)
    evidence = cite(*(case.within(segment).evidence for segment in segments))
    return Finding(case.tested("collapse", "rejected", say("collapse.none"), evidence))


def _is_count(case: Case, part: Part) -> bool:
    """An amount of money can fall by a price, so it is suspect only with its rows. A sum of daily counts is a count."""
    values = case.history.series.parts[part.name]
    is_money = part.metric is not None and case.workspace.metrics.unit(part.metric).kind == "currency"
    return part.counts or (not is_money and bool((np.nan_to_num(values) % 1 == 0).all()))


def _lost_rows(movement: Movement, part: Part) -> bool:
    rows, cycle = movement.history.rows[part.model], movement.history.timeline.cycle
    before = rows[max(movement.start - 4 * cycle, 0) : movement.start]
    return bool(mean(rows[movement.start : movement.stop]) < 0.6 * mean(before))


def _confined_to(case: Case, part: Part) -> Segment:
    """The values that the metric's own filter keeps it to. A witness must look at the same ground."""
    if not (cube := case.cube):
        return {}
    codes = cube.codes[cube.amounts[part.name].any(1)]
    fixed = [
        at for at in range(len(cube.dimensions)) if len(np.unique(codes[:, at])) == 1 and not cube.pooled[:, at].any()
    ]
    values = cube.segment(fixed, codes[0, fixed].tolist()) if fixed else {}
    filtered = case.workspace.metrics.filter_values(case.scope.where) if case.scope.where else {}
    return {name: value for name, value in values.items() if name not in filtered}


def _left(movement: Movement, part: Part) -> float | None:
    """What is left of a part since the change began."""
    series, first = movement.history.series, movement.start
    if movement.expected is not None and movement.moved:
        first = max(first, movement.history.timeline.step(movement.onset()))
    due = float(movement.expectation.part(part.name, first, movement.stop).sum())
    return float(series.parts[part.name][first : movement.stop].sum()) / due if due >= _LEAST_COUNT else None


def _ask_witnesses(case: Case, movement: Movement, part: Part, left: float) -> Finding:
    say, segment = case.say, movement.history.subject.segment
    name = say.label(case.catalog.metric(part.metric)) if part.metric else part.label
    words = {"name": name, "fall": percent(1 - left), "within": case.within_text(segment)}
    witnesses = hear_witnesses(case, part.model, segment, _confined_to(case, part))
    if not witnesses:
        todo = say("collapse.declare", model=case.model_name(part.model))
        finding = say("collapse.no_witness", **words)
        return Finding(case.tested("collapse", "untested", finding, movement.evidence, "segment"), todo=todo)
    related = tuple(case.related(each.movement, each.role) for each in witnesses)
    evidence = cite(movement.evidence, *(each.evidence for each in related))
    changes = [
        say("related.change", label=each.label, change=say.change(each.actual, each.expected, each.unit))
        for each in related
    ]
    fell = [change for change, each in zip(changes, witnesses, strict=True) if not _held(each, movement, left)]
    if fell:
        finding = say("collapse.real", witnesses=say.listed(fell), **words)
        return Finding(case.tested("collapse", "rejected", finding, evidence, "segment"), related=related)
    suspect, why = case.broken_model(part.model, ["other", "zero_rows"])
    what = say("collapse.cause", witnesses=say.listed(changes), model=case.model_name(suspect), **words)
    return Finding(
        case.tested("collapse", "supported", say.sentences(say("sentence", clause=what), why), evidence, "segment"),
        verdict="data_issue",
        cause=what,
        segment=segment,
        model=suspect,
        todo=say("collapse.todo", model=case.model_name(suspect), **words),
        related=related,
    )


def _held(witness: Witness, collapsed: Movement, left: float) -> bool:
    """Both are measured over the days since the change began."""
    movement, day = witness.movement, collapsed.onset() if collapsed.moved else collapsed.period.start
    days = slice(max(movement.history.timeline.step(day), movement.start), movement.stop)
    actual, due = movement.history.series.daily[days], movement.daily_expected[days]
    seen = (actual == actual) & (due == due)
    return bool(due[seen].sum() > 0 and actual[seen].sum() / due[seen].sum() >= max(_HELD * left, 0.5))
