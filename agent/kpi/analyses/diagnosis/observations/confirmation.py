"""Drivers of a metric that doesn't add up: the cube only proposes them, and each is then queried exactly."""

from dataclasses import replace

from kpi.analyses.diagnosis.observations.breakdown import Breakdown, largest_first
from kpi.observation.movement import Movement, known
from kpi.observation.observer import Observer
from kpi.observation.query_log import cite
from kpi.period import Period
from kpi.policy import drivers as policy
from kpi.segment import Segment, bounds
from kpi.warehouse.dialects import Dialect


def confirm(observer: Observer, movement: Movement, proposed: Breakdown, reach: Period) -> Breakdown:
    """A segment's contribution is how much of the gap goes away without it, which is valid for any aggregate."""
    subject, syntax = movement.history.subject, observer.workspace.warehouse.syntax
    is_volume = not subject.formula.ratio and all(
        part.kind in ("sum", "distinct", "cumulative", "semi_additive") for part in subject.formula.parts
    )
    confirmed, where, gap = [], subject.where, movement.gap
    for candidate in proposed.moved[: policy.MOST_CONFIRMED]:
        driver = candidate.driver
        without = " and ".join([*([f"({where}\n)"] if where else []), _outside(driver.segment, syntax)])
        subjects = [replace(subject, segment=driver.segment), replace(subject, where=without)]
        inside, outside = (
            observer.movement(history, movement.period, movement.reference)
            for history in observer.histories(subjects, reach, movement.history)
        )
        if abs(inside.z) < policy.CONFIRMING_Z and driver.effect != "mix":
            continue
        contribution = gap - outside.gap
        share = known(contribution / movement.gap) if movement.gap else None
        if movement.moved and abs(share or 0) < policy.LEAST_SHARE:
            continue
        exact = {"contribution": contribution, "share": share}
        figures = {
            "effect": "volume" if is_volume else driver.effect,
            "actual": inside.actual,
            "expected": inside.expected,
            "rate_part": None,
            "mix_part": None,
            "path": (driver.path[-1].model_copy(update=exact),),
            "evidence": cite(driver.evidence, inside.evidence, outside.evidence),
        }
        confirmed.append(replace(candidate, driver=driver.model_copy(update=exact | figures)))
        where, gap = without, outside.gap
    return replace(proposed, moved=largest_first(confirmed))


def _outside(segment: Segment, syntax: Dialect) -> str:
    differs = []
    for name, value in segment.items():
        if value is None:
            differs.append(f"{name} is not null")
        elif ends := bounds(value):
            number, is_other = syntax.number(name), f"{syntax.text(name)} <> {syntax.literal(value)}"
            outside = f"{number} is null or {number} not between {ends[0]} and {ends[1]}"
            differs.append(f"{name} is null or ({is_other} and ({outside}))")
        else:
            differs.append(f"{name} is null or {name} <> {syntax.literal(value)}")
    return f"({' or '.join(differs)})"
