"""A dimension went missing on many rows that used to have it."""

from dataclasses import replace
from datetime import date

import numpy as np

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.suspects import first_suspect
from kpi.numerics.robust import Floats, Mask, divide, median
from kpi.observation.cube import Cube
from kpi.policy import data_checks
from kpi.wording import Joined, Words, days, phrase, sentence


def examine(seen: Observations) -> Finding | None:
    if not (cube := seen.cube):
        return None
    lengths, formula = np.array([block.days for block in cube.blocks]), seen.subject.formula
    surges: list[tuple[float, str, str, float, float, int, list[date]]] = []
    # In a table of daily totals the rows stay as they were, and only the volume moves to the empty value.
    volume = formula.ratio[1] if formula.ratio else formula.parts[0]
    totals = [(volume.model, cube.amounts[volume.name])] if volume.additive and volume.name in cube.amounts else []
    for name, values in zip(cube.dimensions, cube.values, strict=True):
        empty = cube.blank(name)
        for model, rows in (*cube.rows.items(), *(each for each in totals if (each[1] >= 0).all())):
            if rows is cube.rows[model] and (found := _surge_on_some_days(cube, model, empty)):
                surges.append((found[0] - found[1], name, model, *found[:2], len(values), found[2]))
            elif shares := _surge(rows[empty].sum(0), rows.sum(0), lengths):
                surges.append((shares[0] - shares[1], name, model, *shares, len(values), []))
    if not surges:
        return Finding("null_surge", "rejected", phrase("null_surge.rejected"), cube.evidence)
    _, name, model, now, usual, values_count, dates = max(surges)
    holder = seen.dimensions[name].model or model
    suspect, why = first_suspect(seen, holder, ["other", "late_arriving"] if holder != model else [])
    names: dict[str, Words] = {"dimension": seen.dimensions[name], "model": seen.model_name(model)}
    at, rows_now = cube.dimensions.index(name), cube.rows[model][:, 0] * cube.blank(name)
    segment = cube.segment([at], [int(np.bincount(cube.codes[:, at], rows_now).argmax())])
    topic = replace(seen.movement.topic, segment=segment, queries=cube.evidence)
    what = phrase(
        "null_surge.cause", now=topic.share("weight", now), usual=topic.share("expected_weight", usual), **names
    )
    what = phrase("null_surge.on_days", clause=what, days=days(dates)) if dates else what
    explains = values_count <= data_checks.MOST_VALUES_FOR_NULLS
    return Finding(
        "null_surge",
        "supported",
        Joined([sentence(what), why]),
        cube.evidence,
        explains=explains,
        cause=what,
        segment=segment,
        onset=dates[0] if dates and dates[0] > cube.days[0].start else None,
        model=suspect if explains else None,
        todo=phrase("null_surge.todo", **names) if explains else "",
    )


def _surge_on_some_days(cube: Cube, model: str, empty: Mask) -> tuple[float, float, list[date]] | None:
    """The same test of the days with most empty rows, since the period's other days dilute them."""
    rows, daily = cube.rows[model][:, 1:], cube.daily_rows[model]
    usual = median(divide(rows[empty].sum(0), rows.sum(0)))[0]
    worst = np.flatnonzero(divide(daily[empty].sum(0), daily.sum(0)) > usual + data_checks.NULL_RISE_OF_A_DAY)
    others = np.delete(daily, worst, axis=1)
    if not len(worst) or not divide(others[empty].sum(), others.sum()) < usual + data_checks.NULL_RISE:
        return None
    # Weekdays differ in size, so the days count for as long as their rows usually take.
    lengths = np.array([block.days for block in cube.blocks[1:]])
    length = daily[:, worst].sum() / median(rows.sum(0) / lengths)[0]
    both = np.column_stack([daily[:, worst].sum(1), rows])
    shares = _surge(both[empty].sum(0), both.sum(0), np.append(length, lengths))
    is_usual_size = length < data_checks.NULL_DAY_GROWTH * sum(cube.days[at].days for at in worst)
    return (*shares, [cube.days[at].start for at in worst]) if shares and is_usual_size else None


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
