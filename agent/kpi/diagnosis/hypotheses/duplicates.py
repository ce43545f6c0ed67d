"""Rows were loaded twice."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.movement import MOVED_Z
from kpi.numerics.robust import divide
from kpi.period import Period
from kpi.segment import Segment
from kpi.units import percent

_DAYS_BEFORE = 7
_STIRRED_Z = 1.28
_MOST_DAYS = 62
_LEAST_EXTRA_SHARE = 0.01
_FEWEST_EVEN_LEAVES = 16


def examine(case: Case) -> Finding:
    say = case.say
    declared = any(risk.kind == "duplicates" for risk in case.risks)
    deviates = case.movement.daily_deviates()[case.movement.start : case.movement.stop]
    stirred = abs(case.movement.z) > _STIRRED_Z or (np.abs(deviates) > MOVED_Z).any()
    if not (stirred or case.drivers or declared or case.deep):
        return Finding(case.tested("duplicates", "untested", say("duplicates.needless")))
    checked, evidence = [], []
    for model in case.history.rows:
        if counted := _against_grain(case, model):
            checked.append(case.model_name(model))
            evidence.append(counted[2])
            if counted[0]:
                what = say("duplicates.cause", model=checked[-1], days=say.days(counted[0]), share=percent(counted[1]))
                return _supported(case, model, what, counted[0][0], (counted[2],), counted[1])
    for model, segment, days in _doubled(case):
        what = say(
            "duplicates.doubled", model=case.model_name(model), days=say.days(days), within=case.within_text(segment)
        )
        return _supported(case, model, what, days[0], case.cube.evidence if case.cube else (), 0.5)
    if not checked:
        return Finding(case.tested("duplicates", "untested", say("duplicates.no_grain")))
    return Finding(
        case.tested("duplicates", "rejected", say("duplicates.rejected", models=say.listed(checked)), evidence)
    )


def _supported(case: Case, model: str, what: str, onset: date, evidence: tuple[str, ...], share: float) -> Finding:
    say, movement = case.say, case.movement
    suspect, why = case.broken_model(model, ["duplicates"])
    # A sprinkle of duplicates is worth a warning, but doesn't explain a change several times its size.
    settles = not movement.moved or not movement.expected or 4 * share >= min(abs(movement.gap / movement.expected), 1)
    return Finding(
        case.tested("duplicates", "supported", say.sentences(say("sentence", clause=what), why), evidence),
        verdict="data_issue" if settles else None,
        cause=what + (say("suspect.clause", suspect=case.model_name(suspect)) if suspect != model else ""),
        onset=onset,
        model=suspect,
        todo=say("duplicates.todo", model=case.model_name(suspect)),
        warning="" if settles else say("sentence", clause=what),
    )


def _against_grain(case: Case, model: str) -> tuple[list[date], float, str] | None:
    """The days with more repeated keys than the week before had, and their extra rows' share of the period's."""
    period = Period.ending(case.period.end, min(case.period.days, _MOST_DAYS))
    reach = Period(period.shifted(-_DAYS_BEFORE).start, period.end)
    if not (sql := case.workspace.metrics.grain_check_sql(case.subject.metric, model, reach)):
        return None
    table, evidence = case.observer.evidence.run(sql, case.say("purpose.grain", model=case.model_name(model)))
    extra = {day: (rows - keys, rows) for day, rows, keys in sorted(table.rows) if rows}
    before = [repeated / rows for day, (repeated, rows) in extra.items() if day not in period]
    usual = float(np.median(before)) if before else 0.0
    # Where a few rows always repeat, the declared grain is loose. Where many do, loading went wrong earlier.
    usual = 0.0 if case.movement.moved and usual > 0.2 and case.movement.onset() < period.start else usual
    days = [day for day in extra if day in period and extra[day][0] / extra[day][1] > 1.5 * usual + _LEAST_EXTRA_SHARE]
    share = divide(
        sum(extra[day][0] for day in days), sum(rows for day, (_, rows) in extra.items() if day in period), 0.0
    )
    return days, float(share), evidence


def _doubled(case: Case) -> Iterator[tuple[str, Segment, list[date]]]:
    """Days on which every leaf has an even number of rows. That shows a double load even where keys are generated."""
    if not (cube := case.cube):
        return
    for model, daily in cube.daily_rows.items():
        for segment in ({}, *(driver.segment for driver in case.drivers)):
            leaves = cube.leaves(segment)
            counts, earlier = daily[leaves], cube.rows[model][leaves, 1:]
            even = (counts % 2 == 0).all(0) & ((counts > 0).sum(0) >= _FEWEST_EVEN_LEAVES)
            usual = earlier.sum() / sum(block.days for block in cube.blocks[1:]) * cube.days[0].days
            even &= counts.sum(0) > 1.2 * usual
            if even.any() and (earlier[earlier > 0] % 2 == 1).mean() > 0.25:
                yield model, segment, [cube.days[at].start for at in np.flatnonzero(even)]
