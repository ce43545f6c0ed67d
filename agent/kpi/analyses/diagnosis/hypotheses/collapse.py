"""A count collapsed while metrics from other pipelines held: it stopped being recorded, not happening."""

from dataclasses import replace

import numpy as np

from kpi.analyses.diagnosis.finding import Finding, Related
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.other_pipelines import other_pipelines
from kpi.analyses.diagnosis.observations.suspects import first_suspect
from kpi.metrics import Part
from kpi.numerics.onset import strongest_run
from kpi.numerics.robust import mean
from kpi.observation.movement import Movement
from kpi.observation.query_log import cite
from kpi.period import Period
from kpi.policy import data_checks
from kpi.segment import Segment
from kpi.wording import Joined, Listed, Words, compared, during, phrase, sentence, within


def examine(seen: Observations) -> Finding | None:
    if seen.subject.over_time != "sum" or not (seen.movement.moved or seen.drivers):
        return None
    parts = [part for part in seen.subject.formula.parts if part.additive]
    segments: list[Segment] = [{}, *(each.segment for each in seen.drivers[:1])]
    for segment in segments:
        movement = seen.within(segment)
        days = _worst_days(movement)
        counted = [part for part in parts if _is_count(seen, part) or _lost_rows(movement, part, days)]
        lefts = [(_left(movement, part, days), part) for part in counted]
        if fallen := [(left, part) for left, part in lefts if left is not None and left <= data_checks.COLLAPSED]:
            left, part = min(fallen, key=lambda each: each[0])
            return _ask_other_pipelines(seen, movement, part, left, days)
    evidence = cite(*(seen.within(segment).evidence for segment in segments))
    return Finding("collapse", "rejected", phrase("collapse.none"), evidence)


def _worst_days(movement: Movement) -> Period:
    """A fault that was mended, or began, within the period is measured while it lasted."""
    if not movement.moved:
        return movement.period
    deviates = np.where(movement.history.series.holidays, np.nan, movement.direction * movement.daily_deviates())
    _, first, stop = strongest_run(deviates[movement.start : movement.stop])
    return movement.history.timeline.period(movement.start + first, stop - first)


def _steps(movement: Movement, days: Period) -> slice:
    first, length = movement.history.timeline.span(days)
    return slice(first, first + length)


def _is_count(seen: Observations, part: Part) -> bool:
    """A sum of daily counts is a count too."""
    values = seen.history.series.parts[part.name]
    is_money = part.metric is not None and seen.workspace.metrics.unit(part.metric).kind == "currency"
    return part.counts or (not is_money and bool((np.nan_to_num(values) % 1 == 0).all()))


def _lost_rows(movement: Movement, part: Part, days: Period) -> bool:
    rows, cycle = movement.history.rows[part.model], movement.history.timeline.cycle
    before = rows[max(movement.start - 4 * cycle, 0) : movement.start]
    return bool(mean(rows[_steps(movement, days)]) < data_checks.ROWS_LOST * mean(before))


def _confined_to(seen: Observations, part: Part) -> Segment:
    """The values that the metric's own filter keeps it to. Another pipeline must look at the same ground."""
    if not (cube := seen.cube):
        return {}
    codes = cube.codes[cube.amounts[part.name].any(1)]
    fixed = [
        at for at in range(len(cube.dimensions)) if len(np.unique(codes[:, at])) == 1 and not cube.pooled[:, at].any()
    ]
    values = cube.segment(fixed, codes[0, fixed].tolist()) if fixed else {}
    filtered = seen.workspace.metrics.filter_values(seen.scope.where) if seen.scope.where else {}
    return {name: value for name, value in values.items() if name not in filtered}


def _left(movement: Movement, part: Part, days: Period) -> float | None:
    """What is left of a part on those days."""
    steps = _steps(movement, days)
    due = float(movement.expectation.part(part.name, steps.start, steps.stop).sum())
    came = float(movement.history.series.parts[part.name][steps].sum())
    return came / due if due >= data_checks.LEAST_COUNT else None


def _ask_other_pipelines(seen: Observations, movement: Movement, part: Part, left: float, days: Period) -> Finding:
    segment = movement.history.subject.segment
    topic = replace(movement.topic, metric=part.metric or movement.topic.metric, period=days)
    words: dict[str, Words] = {
        "name": seen.catalog.metric(part.metric) if part.metric else part.label,
        "fall": topic.share("fall_since_onset", 1 - left),
        "within": within(segment),
    }
    if days.end < seen.period.end or seen.is_part:
        words["fall"] = phrase("collapse.on_days", fall=words["fall"], when=during(days))
    if not (others := other_pipelines(seen, part.model, segment, _confined_to(seen, part))):
        todo = phrase("collapse.declare", model=seen.model_name(part.model))
        detail = phrase("collapse.no_witness", **words)
        return Finding("collapse", "untested", detail, movement.evidence, "segment", todo=todo)
    evidence = cite(movement.evidence, *(each.movement.evidence for each in others))
    if fell := [each for each in others if not _held(each.movement, days, left)]:
        detail = phrase("collapse.real", witnesses=Listed([*map(_change_of, fell)]), **words)
        return Finding("collapse", "rejected", detail, evidence, "segment", related=others)
    suspect, why = first_suspect(seen, part.model, ["other", "zero_rows"])
    words["model"] = seen.model_name(suspect)
    what = phrase("collapse.cause", witnesses=Listed([*map(_change_of, others)]), **words)
    return Finding(
        "collapse",
        "supported",
        Joined([sentence(what), why]),
        evidence,
        "segment",
        explains=True,
        cause=what,
        brief=phrase("collapse.brief", **words),
        segment=segment,
        onset=days.start if seen.is_part else None,
        model=suspect,
        todo=phrase("collapse.todo", **words),
        related=others,
    )


def _change_of(other: Related) -> Words:
    return phrase("related.change", label=other.metric, **compared(*other.movement.quantities))


def _held(other: Movement, days: Period, left: float) -> bool:
    since = _steps(other, days)
    actual, due = other.history.series.daily[since], other.daily_expected[since]
    both = np.isfinite(actual) & np.isfinite(due)
    least = max(data_checks.HELD_TIMES * left, data_checks.STILL_PRESENT)
    return bool(due[both].sum() > 0 and actual[both].sum() / due[both].sum() >= least)
