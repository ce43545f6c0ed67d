"""A few segments moved, and make most of the change."""

from collections.abc import Sequence

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.result import Driver
from kpi.units import percent

_MOST_SHARE = 0.6
_NEARLY_ALL = 0.85
_FEW = 4
_HARDER = 3
_FAR_HARDER = 5
_CORROBORATED_Z = 1.64
"""Segments that moved beyond doubt give the direction, so a one-sided test of the total is enough."""


def examine(case: Case) -> Finding:
    say, movement, breakdown = case.say, case.movement, case.breakdown
    if not breakdown or not case.cube:
        reason = "no_dimensions" if not case.dimensions else "no_cube"
        return Finding(case.tested("segment", "untested", say(f"segment.{reason}")))
    searched = {"count": f"{breakdown.tried:,}", "dimensions": say.listed(map(say.dimension, case.dimensions), most=9)}
    evidence = cite(case.cube.evidence, *(each.evidence for each in breakdown.drivers))
    if not breakdown.drivers:
        return Finding(case.tested("segment", "rejected", say("segment.none", **searched), evidence))
    leading = leading_drivers(case)
    share = sum(each.share or 0 for each in leading)
    first = (leading or breakdown.drivers)[0]
    detail = say.sentences(say("sentence", clause=describe_driver(case, first)), _members(case, first))
    if not _explains(case, leading):
        if movement.moved:
            finding = say("segment.minor", share=percent(share), **searched)
            return Finding(case.tested("segment", "rejected", say.sentences(finding, detail), evidence))
        top = breakdown.drivers[0]
        largest = say("segment.beneath", segment=top.label, detail=describe_driver(case, top, named=False))
        finding = say.sentences(say("segment.hidden", **searched), say("sentence", clause=describe_driver(case, top)))
        return Finding(case.tested("segment", "supported", finding, evidence), aside="" if case.settled else largest)
    words = {"share": say("segment.all") if share > 0.995 else percent(share), **searched}
    is_involved = len(leading) > 1 and any(len(each.segment) > 1 for each in leading)
    named = say.listed(
        say("segment.bracketed" if is_involved else "segment.bare", label=each.label) for each in leading
    )
    if len(leading) == 1:
        cause = say("segment.cause", segment=first.label, detail=describe_driver(case, first, named=False), **words)
    else:
        cause = say("segment.causes", segments=named, **words)
    finding = say("segment.found", segments=named, **words)
    return Finding(
        case.tested("segment", "supported", say.sentences(finding, detail), evidence),
        verdict="localized",
        cause=cause,
        segment=first.segment,
        todo=say("segment.todo_mix" if first.effect == "mix" else "segment.todo", segment=first.label),
    )


def leading_drivers(case: Case) -> list[Driver]:
    """The fewest drivers that moved the way the total did and make nearly all of its gap, or else the largest few."""
    leading: list[Driver] = []
    for driver in case.drivers:
        enough = sum(each.share or 0 for each in leading) >= _NEARLY_ALL and (driver.share or 0) < 0.25
        if (driver.share or 0) >= 0.1 and len(leading) < _FEW and not enough:
            leading.append(driver)
    return leading


def describe_driver(case: Case, driver: Driver, named: bool = True) -> str:
    say = case.say
    if driver.effect == "mix" and driver.weight is not None:
        form = "mix_new" if driver.presence == "new" else "mix"
    elif driver.actual is None and driver.expected is None:
        form = "effect"
    else:
        form = driver.presence or "moved"
    detail = say(
        f"driver.{form}",
        label=case.label,
        weight=percent(driver.weight),
        expected_weight=percent(driver.expected_weight),
        shifted=say("change.fell" if (driver.weight or 0) < (driver.expected_weight or 0) else "change.rose"),
        own=case.unit.value(driver.actual if driver.actual is not None else driver.expected),
        contribution=case.unit.gap(driver.contribution, say.language),
        **say.figures(driver.actual, driver.expected, case.unit),
    )
    return say("driver.named", segment=driver.label, detail=detail) if named else detail


def _explains(case: Case, leading: Sequence[Driver]) -> bool:
    movement, breakdown = case.movement, case.breakdown
    if not breakdown or not movement.variation or movement.expected is None or abs(movement.z) < _CORROBORATED_Z:
        return False
    share = sum(each.share or 0 for each in leading)
    cover = sum(size for each, size in zip(breakdown.drivers, breakdown.covered, strict=True) if each in leading)
    # What the gap would be if everything had moved as the rest did.
    rest = (movement.gap - sum(each.contribution for each in leading)) / max(1 - cover, 0.2)
    rest_held = movement.direction * movement.variation.z(movement.expected + rest, movement.expected) < 1.96
    # Segments that hold most of the volume make most of any change, even one that reached everywhere.
    return share >= _MOST_SHARE and intensity(share, cover) >= (_HARDER if rest_held else _FAR_HARDER)


def intensity(share: float, cover: float) -> float:
    """How many times further than the rest some segments moved, given their shares of the gap and of the volume."""
    return share * (1 - cover) / max(cover * (1 - share), 1e-9)


def _members(case: Case, driver: Driver) -> str:
    members = case.breakdown.members.get(driver.label, ()) if case.breakdown else ()
    names = (
        ", ".join(case.say.value(value) for name, value in each.items() if name not in driver.segment)
        for each in members
    )
    return case.say("segment.members", names=case.say.listed(names)) if members else ""
