"""Drivers of a metric that doesn't add up: the cube only proposes them, and each is then queried exactly."""

from dataclasses import replace

from kpi.diagnosis.breakdown import LEAST_SHARE, Breakdown
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.movement import Movement, known
from kpi.diagnosis.observer import Observer
from kpi.diagnosis.result import Driver
from kpi.period import Period
from kpi.segment import Segment
from kpi.warehouse.dialects import Dialect

MOST_CANDIDATES = 3
_CONFIRMING_Z = 1.96


def confirm(observer: Observer, movement: Movement, proposed: Breakdown, reach: Period) -> Breakdown:
    """A segment's contribution is how much of the gap goes away without it, which is valid for any aggregate."""
    subject, syntax = movement.history.subject, observer.workspace.warehouse.syntax
    is_volume = not subject.formula.ratio and all(
        part.kind in ("sum", "distinct", "cumulative", "semi_additive") for part in subject.formula.parts
    )
    drivers: list[Driver] = []
    covered, where, gap = [], subject.where, movement.gap
    for driver, size in list(zip(proposed.drivers, proposed.covered, strict=True))[:MOST_CANDIDATES]:
        without = " and ".join([*([f"({where}\n)"] if where else []), _outside(driver.segment, syntax)])
        subjects = [replace(subject, segment=driver.segment), replace(subject, where=without)]
        inside, outside = (
            observer.movement(history, movement.period, movement.baseline)
            for history in observer.histories(subjects, reach, movement.history)
        )
        if abs(inside.z) < _CONFIRMING_Z and driver.effect != "mix":
            continue
        contribution = gap - outside.gap
        share = known(contribution / movement.gap) if movement.gap else None
        if movement.moved and abs(share or 0) < LEAST_SHARE:
            continue
        exact = {"contribution": contribution, "share": share}
        drivers.append(
            driver.model_copy(
                update={
                    **exact,
                    "effect": "volume" if is_volume else driver.effect,
                    "actual": inside.actual,
                    "expected": inside.expected,
                    "rate_part": None,
                    "mix_part": None,
                    "path": (driver.path[-1].model_copy(update=exact),),
                    "evidence": cite(driver.evidence, inside.evidence, outside.evidence),
                }
            )
        )
        covered.append(size)
        where, gap = without, outside.gap
    ranked = sorted(zip(drivers, covered, strict=True), key=lambda pair: -abs(pair[0].contribution))
    return replace(proposed, drivers=tuple(each for each, _ in ranked), covered=[each for _, each in ranked])


def _outside(segment: Segment, syntax: Dialect) -> str:
    differs = (
        f"{name} is not null" if value is None else f"{name} is null or {name} <> {syntax.literal(value)}"
        for name, value in segment.items()
    )
    return f"({' or '.join(differs)})"
