"""A dimension went missing on many rows that used to have it."""

from dataclasses import replace

import numpy as np

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.suspects import first_suspect
from kpi.numerics.robust import Floats, divide, median
from kpi.policy import data_checks
from kpi.wording import Joined, Words, phrase, sentence


def examine(seen: Observations) -> Finding | None:
    if not (cube := seen.cube):
        return None
    lengths, formula, surges = np.array([block.days for block in cube.blocks]), seen.subject.formula, []
    # In a table of daily totals the rows stay as they were, and only the volume moves to the empty value.
    volume = formula.ratio[1] if formula.ratio else formula.parts[0]
    totals = [(volume.model, cube.amounts[volume.name])] if volume.additive and volume.name in cube.amounts else []
    for model, rows in (*cube.rows.items(), *(each for each in totals if (each[1] >= 0).all())):
        for name, values in zip(cube.dimensions, cube.values, strict=True):
            if shares := _surge(rows[cube.leaves({name: None})].sum(0), rows.sum(0), lengths):
                surges.append((shares[0] - shares[1], name, model, *shares, len(values)))
    if not surges:
        return Finding("null_surge", "rejected", phrase("null_surge.rejected"), cube.evidence)
    _, name, model, now, usual, values_count = max(surges)
    holder = seen.dimensions[name].model or model
    suspect, why = first_suspect(seen, holder, ["other", "late_arriving"] if holder != model else [])
    names: dict[str, Words] = {"dimension": seen.dimensions[name], "model": seen.model_name(model)}
    topic = replace(seen.movement.topic, segment={name: None}, queries=cube.evidence)
    what = phrase(
        "null_surge.cause", now=topic.share("weight", now), usual=topic.share("expected_weight", usual), **names
    )
    explains = values_count <= data_checks.MOST_VALUES_FOR_NULLS
    return Finding(
        "null_surge",
        "supported",
        Joined([sentence(what), why]),
        cube.evidence,
        explains=explains,
        cause=what,
        segment={name: None},
        model=suspect if explains else None,
        todo=phrase("null_surge.todo", **names) if explains else "",
    )


def _surge(empty: Floats, rows: Floats, lengths: Floats) -> tuple[float, float] | None:
    """The share of rows with no value, now and usually, if rows have lost theirs. Arrays hold the cube's blocks."""
    share = divide(empty, rows)
    now, usual = float(share[0]), float(median(share[1:])[0])
    second_highest = np.sort(np.nan_to_num(share[1:]))[-2:][0]
    if not (now > second_highest + data_checks.NULL_RISE and empty[0] >= data_checks.FEWEST_NULL_ROWS):
        return None
    gained = empty[0] / lengths[0] - median(empty[1:] / lengths[1:])[0]
    named, (least, most) = (rows - empty) / lengths, data_checks.NULL_TRADE
    is_a_trade = least * gained <= median(named[1:])[0] - named[0] <= most * gained
    return (now, usual) if is_a_trade and 1 - now < data_checks.NAMED_SHARE_LEFT * (1 - usual) else None
