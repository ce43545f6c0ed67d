"""A dimension went missing on many rows that used to have it."""

import numpy as np

from kpi.diagnosis.case import Case, Finding
from kpi.numerics.robust import divide, median
from kpi.units import percent

_LEAST_RISE = 0.1
_FEWEST_ROWS = 30
_MOST_VALUES = 500
"""Past this a dimension is an identifier, which is often empty for a reason of the business."""


def examine(case: Case) -> Finding | None:
    if not (cube := case.cube):
        return None
    say, surges = case.say, []
    days = np.array([block.days for block in cube.blocks])
    formula = case.subject.formula
    # In a table of daily totals the rows stay as they were, and only the volume moves to the empty value.
    volume = formula.ratio[1] if formula.ratio else formula.parts[0]
    totals = [(volume.model, cube.amounts[volume.name])] if volume.additive and volume.name in cube.amounts else []
    for model, rows in (*cube.rows.items(), *(each for each in totals if (each[1] >= 0).all())):
        for name, values in zip(cube.dimensions, cube.values, strict=True):
            empty = rows[cube.leaves({name: None})].sum(0)
            share = divide(empty, rows.sum(0))
            usual = float(median(share[1:])[0])
            earlier = np.sort(np.nan_to_num(share[1:]))
            if not (share[0] > earlier[max(len(earlier) - 2, 0)] + _LEAST_RISE and empty[0] >= _FEWEST_ROWS):
                continue
            # Rows that lost their label leave the total as it was. New rows without one are traffic, not a fault.
            gained = empty[0] / days[0] - median(empty[1:] / days[1:])[0]
            named = (rows.sum(0) - empty) / days
            if 0.5 * gained <= median(named[1:])[0] - named[0] <= 2 * gained and (1 - share[0]) < 0.85 * (1 - usual):
                surges.append((float(share[0]) - usual, name, model, float(share[0]), usual, len(values)))
    if not surges:
        return Finding(case.tested("null_surge", "rejected", say("null_surge.rejected"), cube.evidence))
    _, name, model, now, usual, values_count = max(surges)
    holder = say.dimensions[name].model or model
    suspect, why = case.broken_model(holder, ["other", "late_arriving"] if holder != model else [])
    names = {"dimension": say.dimension(name), "model": case.model_name(model)}
    what = say("null_surge.cause", now=percent(now), usual=percent(usual), **names)
    settles = values_count <= _MOST_VALUES
    return Finding(
        case.tested("null_surge", "supported", say.sentences(say("sentence", clause=what), why), cube.evidence),
        verdict="data_issue" if settles else None,
        cause=what,
        segment={name: None},
        model=suspect if settles else None,
        todo=say("null_surge.todo", **names) if settles else "",
    )
