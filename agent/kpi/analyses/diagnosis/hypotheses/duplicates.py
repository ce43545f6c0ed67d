"""Rows were loaded twice."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.suspects import first_suspect, suspect_clause
from kpi.numerics.robust import divide
from kpi.period import Period
from kpi.policy import data_checks
from kpi.segment import Segment
from kpi.wording import Joined, Listed, Words, days, phrase, sentence, within

_DAYS_BEFORE = 7
_MOST_DAYS = 62


def examine(seen: Observations) -> Finding:
    is_declared = any(risk.kind == "duplicates" for risk in seen.catalog.risks(seen.scope.metric.unique_id))
    if not (seen.is_stirred or is_declared):
        return Finding("duplicates", "untested", phrase("duplicates.needless"))
    checked, evidence = [], []
    for model in seen.history.rows:
        if counted := _against_grain(seen, model):
            repeated, share, query = counted
            checked.append(seen.model_name(model))
            evidence.append(query)
            if repeated:
                of_rows = replace(seen.movement.topic, queries=(query,)).share("repeated_rows", share)
                form = "duplicates.on_days" if seen.is_part else "duplicates.cause"
                what = phrase(form, model=checked[-1], days=days(repeated), share=of_rows)
                return _supported(seen, model, what, repeated[0], (query,), share)
    for model, segment, doubled in _doubled(seen):
        what = phrase("duplicates.doubled", model=seen.model_name(model), days=days(doubled), within=within(segment))
        return _supported(seen, model, what, doubled[0], seen.cube.evidence if seen.cube else (), 0.5)
    if not checked:
        return Finding("duplicates", "untested", phrase("duplicates.no_grain"))
    return Finding("duplicates", "rejected", phrase("duplicates.rejected", models=Listed(checked)), tuple(evidence))


def _supported(
    seen: Observations, model: str, what: Words, onset: date, evidence: tuple[str, ...], share: float
) -> Finding:
    movement = seen.movement
    suspect, why = first_suspect(seen, model, ["duplicates"])
    change = min(abs(movement.gap / movement.expected), 1) if movement.moved and movement.expected else 0
    explains = share >= data_checks.DUPLICATES_EXPLAIN * change
    return Finding(
        "duplicates",
        "supported",
        Joined([sentence(what), why]),
        evidence,
        explains=explains,
        cause=Joined([what, suspect_clause(seen, suspect, model)], ""),
        brief=what,
        onset=onset,
        model=suspect,
        todo=phrase("duplicates.todo", model=seen.model_name(suspect)),
        warning="" if explains else sentence(what),
    )


def _against_grain(seen: Observations, model: str) -> tuple[list[date], float, str] | None:
    """The days with more repeated keys than the week before had, their extra rows' share, and the query."""
    period, observer = Period.ending(seen.period.end, min(seen.period.days, _MOST_DAYS)), seen.observer
    reach = Period(period.shifted(-_DAYS_BEFORE).start, period.end)
    if not (sql := seen.workspace.metrics.grain_check_sql(seen.subject.metric, model, reach)):
        return None
    table, evidence = observer.log.run(sql, observer.say("purpose.grain", model=seen.model_name(model)))
    extra = {day: (rows - keys, rows) for day, rows, keys in sorted(table.rows) if rows}
    before = [repeated / rows for day, (repeated, rows) in extra.items() if day not in period]
    usual = float(np.median(before)) if before else 0.0
    if seen.movement.moved and usual > data_checks.LOOSE_GRAIN and seen.movement.onset() < period.start:
        usual = 0.0
    most = data_checks.REPEATS_TIMES_USUAL * usual + data_checks.LEAST_EXTRA_SHARE
    found = [day for day, (repeated, rows) in extra.items() if day in period and repeated / rows > most]
    all_rows = sum(rows for day, (_, rows) in extra.items() if day in period)
    return found, float(divide(sum(extra[day][0] for day in found), all_rows, 0.0)), evidence


def _doubled(seen: Observations) -> Iterator[tuple[str, Segment, list[date]]]:
    """Days on which every leaf has an even number of rows. That shows a double load even where keys are generated."""
    if not (cube := seen.cube):
        return
    for model, daily in cube.daily_rows.items():
        for segment in ({}, *(driver.segment for driver in seen.drivers)):
            leaves = cube.leaves(segment)
            counts, earlier = daily[leaves], cube.rows[model][leaves, 1:]
            even = (counts % 2 == 0).all(0) & ((counts > 0).sum(0) >= data_checks.FEWEST_EVEN_LEAVES)
            usual = earlier.sum() / sum(block.days for block in cube.blocks[1:]) * cube.days[0].days
            even &= counts.sum(0) > data_checks.DOUBLED_TIMES_USUAL * usual
            if even.any() and (earlier[earlier > 0] % 2 == 1).mean() > data_checks.USUALLY_ODD:
                yield model, segment, [cube.days[at].start for at in np.flatnonzero(even)]
