"""A difference from a plan, split by a dimension that the plan has."""

from dataclasses import replace

import numpy as np

from kpi.analyses.diagnosis.bridge.ends import Ends
from kpi.analyses.diagnosis.bridge.lines import Split
from kpi.analyses.diagnosis.bridge.segments import listed, unbridged
from kpi.analyses.diagnosis.bridge.sides import Sides, read_sides
from kpi.analyses.diagnosis.observations import Observations
from kpi.numerics.bridge import concentration, split_rate_mix
from kpi.numerics.robust import Floats, divide
from kpi.observation.cube_sql import is_weighted
from kpi.observation.plan import Plan
from kpi.observation.query_log import cite
from kpi.policy import bridges
from kpi.segment import Value
from kpi.wording import phrase

_MOST_TRIED = 6


def against_plan(seen: Observations, ends: Ends, plan: Plan, by: tuple[str, ...]) -> Split:
    """With nothing in `by`, by the plan's dimension that explains most."""
    if by:
        return _split(seen, ends, plan, by, asked=True)[0]
    names = [name for name in plan.dimensions if name in seen.dimensions] or [
        name for name in plan.dimensions if not seen.workspace.metrics.dimension(name, seen.subject.metric).pii
    ]
    tried = [_split(seen, ends, plan, (name,), asked=False) for name in names[:_MOST_TRIED]]
    return max(tried, key=lambda each: each[1])[0] if tried else Split("whole", note=phrase("method.plan_whole"))


def _split(seen: Observations, ends: Ends, plan: Plan, by: tuple[str, ...], *, asked: bool) -> tuple[Split, float]:
    subject, formula = seen.subject, seen.subject.formula
    planned = plan.over(seen.period, by)
    parts = [subject.metric] if is_weighted(subject) else [part.name for part in formula.parts]
    own = read_sides(seen, ends, by, parts, exact=True)
    sides = _widened(own, sorted(set(planned.segments) - set(own.segments), key=repr))
    sides = replace(sides, evidence=cite(own.evidence, planned.topic.queries))
    places = {each: at for at, each in enumerate(planned.segments)}
    rows = [places.get(each, -1) for each in sides.segments]

    def aligned(values: Floats, otherwise: float) -> Floats:
        return np.append(values, otherwise)[rows]

    after = sides.after[subject.metric] if is_weighted(subject) else formula.evaluate(sides.after)
    before = aligned(planned.values, np.nan if formula.ratio or is_weighted(subject) else 0.0)
    split, sizes = Split("segments", note=phrase("method.plan", plan=plan.metric)), np.abs(before) + np.abs(after)
    if formula.ratio and not is_weighted(subject):
        top, sizes = formula.ratio[2] * sides.after[formula.ratio[0].name], sides.after[formula.ratio[1].name]
        if planned.ratio:
            effects = split_rate_mix((aligned(planned.ratio[0], 0), aligned(planned.ratio[1], 0)), (top, sizes))
            split = Split("rate_mix", note=phrase("method.rate_mix"))
        else:
            effects = {"rate": divide(sizes, sizes.sum(), 0.0) * np.nan_to_num(after - before)}
            split = Split("rate_mix", note=phrase("method.plan_rates"))
    elif np.allclose([after.sum(), before.sum()], [ends.actual.value or 0, ends.expected.value or 0], rtol=1e-6):
        effects = {"volume": after - before}
    else:
        return unbridged(seen, sides, before, after, asked=asked), 0.0
    amounts = np.nan_to_num(np.sum(list(effects.values()), axis=0))
    score = concentration(amounts, np.abs(sizes), bridges.ROW_DISCOUNT) if len(amounts) > 1 else -1.0
    return listed(seen, split, sides, before, after, effects, asked=asked), score


def _widened(sides: Sides, more: list[tuple[Value, ...]]) -> Sides:
    """With the segments that were planned and have no rows."""
    count = len(more)
    return replace(
        sides,
        segments=[*sides.segments, *more],
        after={name: np.pad(each, (0, count)) for name, each in sides.after.items()},
        pooled=np.pad(sides.pooled, (0, count)),
        weeks=sides.weeks and {name: np.pad(each, ((0, count), (0, 0))) for name, each in sides.weeks.items()},
    )
