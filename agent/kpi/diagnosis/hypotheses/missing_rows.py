"""A model has no rows on days when it always has some, everywhere or within one segment."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.movement import Movement
from kpi.diagnosis.regularity import PLENTY_OF_ROWS, due_days
from kpi.diagnosis.witnesses import hear_witnesses
from kpi.numerics.robust import divide, mean
from kpi.numerics.season import ALIGNMENTS
from kpi.segment import Segment

_SEGMENTS_CHECKED = 2
_LEAST_SHARE_OF_ROWS = 0.03
_LONGEST_DROPOUT = 3


def examine(case: Case) -> Finding:
    for model in case.history.rows:
        days = _empty_days(case.movement, model)
        last = case.history.last_day(model)
        # Days after a model's last are late rather than lost, unless the filter is all that went quiet.
        inner = [day for day in days if last and day < last]
        if inner or (days and not case.settled and _is_lost(case, case.movement, model, days)):
            return _supported(case, case.movement, model, inner or days)
    for model, segment in list(_quiet_segments(case))[:_SEGMENTS_CHECKED]:
        movement = case.within(segment)
        days = [day for day in _empty_days(movement, model) if case.history.rows[model][_step(case, day)]]
        if (
            days
            and _is_sudden(movement, model, days)
            and _is_lost(case, movement, model, days)
            and _matters(case, movement, days)
        ):
            return _supported(case, movement, model, days)
    models = case.say.listed(map(case.model_name, case.history.rows))
    evidence = cite([case.history.evidence], case.cube.evidence if case.cube else ())
    return Finding(case.tested("missing_rows", "rejected", case.say("missing_rows.rejected", models=models), evidence))


def _supported(case: Case, movement: Movement, model: str, days: list[date]) -> Finding:
    say, segment = case.say, movement.history.subject.segment
    suspect, why = case.broken_model(model, ["zero_rows"])
    names = {"model": case.model_name(model), "suspect": case.model_name(suspect), "days": say.days(days)}
    what = say("missing_rows.cause", within=case.within_text(segment), **names)
    witnesses = hear_witnesses(case, model, segment) if case.subject.formula.grain == "day" else ()
    there = [each.metric for each in witnesses if each.present_on(days)]
    others = say("missing_rows.witness", metrics=say.listed(there)) if there else ""
    evidence = cite(movement.evidence, *(each.movement.evidence for each in witnesses))
    return Finding(
        case.tested("missing_rows", "supported", say.sentences(say("sentence", clause=what), others, why), evidence),
        verdict="data_issue",
        cause=what + (say("suspect.clause", **names) if suspect != model else ""),
        segment=segment,
        onset=days[0],
        model=suspect,
        todo=say("missing_rows.todo", **names),
        related=tuple(case.related(each.movement, each.role) for each in witnesses),
    )


def _empty_days(movement: Movement, model: str) -> list[date]:
    history = movement.history
    empty = due_days(movement, model) & (history.rows[model] == 0) & ~history.series.holidays
    days = [history.timeline.day(step) for step in range(movement.start, movement.stop) if empty[step]]
    return [day for day in days if not _is_closed_every_year(movement, model, day)]


def _is_closed_every_year(movement: Movement, model: str, day: date) -> bool:
    rows, timeline = movement.history.rows[model], movement.history.timeline
    for align in ALIGNMENTS:
        steps = [timeline.step(align(day, day.year - back)) for back in (1, 2, 3)]
        earlier = [rows[step] for step in steps if step >= 0 and not np.isnan(rows[step])]
        if earlier and not any(earlier):
            return True
    return False


def _quiet_segments(case: Case) -> Iterator[tuple[str, Segment]]:
    """Segments with no rows on a day when the model has others, those that lost the most rows first."""
    if not (cube := case.cube):
        return
    found = []
    for model, daily in cube.daily_rows.items():
        usual = cube.rows[model][:, 1:].sum(1)
        share, loaded = divide(usual, usual.sum(), 0.0), daily.sum(0) > 0
        segments: list[Segment] = [driver.segment for driver in case.drivers]
        for at, codes in enumerate(cube.codes.T):
            larger = np.flatnonzero(np.bincount(codes, share * ~cube.pooled[:, at]) >= _LEAST_SHARE_OF_ROWS)
            segments += [cube.segment([at], [code]) for code in larger.tolist()]
        for segment in segments:
            leaves = cube.leaves(segment)
            if lost := float(share[leaves].sum() * (loaded & (daily[leaves].sum(0) == 0)).sum()):
                found.append((-round(lost, 9), len(segment), model, segment))
    seen = []
    for *_, model, segment in sorted(found, key=lambda each: each[:2]):
        if (model, segment) not in seen:
            seen.append((model, segment))
            yield model, segment


def _is_lost(case: Case, movement: Movement, model: str, days: list[date]) -> bool:
    """A segment can really stop. Its rows were lost if they were soon back, or if another pipeline saw it go on."""
    history = movement.history
    others = [rows for name, rows in history.rows.items() if name != model]
    if any(all(rows[_step(case, day)] > 0 for day in days) for rows in others):
        return True
    witnesses = hear_witnesses(case, model, history.subject.segment)
    if witnesses or others:
        return any(each.present_on(days) for each in witnesses)
    rows, first, last = history.rows[model], _step(case, days[0]), _step(case, days[-1])
    before, after = np.flatnonzero(rows[:first] > 0), np.flatnonzero(rows[last:] > 0)
    return bool(len(before) and len(after) and last + after[0] - before[-1] - 1 <= _LONGEST_DROPOUT)


def _is_sudden(movement: Movement, model: str, days: list[date]) -> bool:
    """A segment that has dwindled to a few rows a day will have none on some."""
    rows = movement.history.rows[model]
    first = movement.history.timeline.step(days[0])
    near = np.concatenate([rows[max(first - 3, 0) : first], rows[first : first + len(days) + 3]])
    usual = rows[max(movement.start - 28, 0) : movement.start]
    return bool(mean(near[near > 0]) >= min(PLENTY_OF_ROWS, 0.8 * float(mean(usual[usual > 0]))))


def _matters(case: Case, inside: Movement, days: list[date]) -> bool:
    """When the total moved, empty days that are too few or too small to have moved it are not the answer."""
    whole, steps = case.movement, np.array([_step(case, day) for day in days])
    if not whole.moved or case.subject.over_time != "sum":
        return True
    due, seen = inside.expectation.span(), inside.history.series.parts
    parts = {name: np.nansum(each[whole.start : whole.stop]) for name, each in whole.history.series.parts.items()}
    mended = {name: parts[name] + np.nansum(due[name][steps - whole.start] - seen[name][steps]) for name in parts}
    evaluate = case.subject.formula.evaluate
    return bool((evaluate(parts) - evaluate(mended)) / whole.gap >= 0.4)


def _step(case: Case, day: date) -> int:
    return case.history.timeline.step(day)
