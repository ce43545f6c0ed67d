"""A few segments moved, and make most of the change."""

from kpi.analyses.diagnosis.driver_words import contribution_of, describe_driver, portion
from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.leaders import is_concentrated, leading_drivers
from kpi.analyses.diagnosis.result import Driver
from kpi.observation.query_log import cite
from kpi.wording import Joined, Listed, Values, Words, phrase, sentence


def examine(seen: Observations) -> Finding:
    breakdown = seen.breakdown
    if not breakdown or not seen.cube:
        return Finding("segment", "untested", phrase("segment.no_cube" if seen.dimensions else "segment.no_dimensions"))
    words: dict[str, Words] = {"count": f"{breakdown.tried:,}", "dimensions": Listed([*seen.dimensions.values()], 9)}
    evidence = cite(seen.cube.evidence, *(each.evidence for each in seen.drivers))
    if not seen.drivers:
        return Finding("segment", "rejected", phrase("segment.none", **words), evidence)
    leading = leading_drivers(seen)
    share = contribution_of(seen, *leading).share_of(
        seen.movement.gap_quantity, "share" if len(leading) == 1 else "explained"
    )
    first = (leading or seen.drivers)[0]
    story = Joined([sentence(describe_driver(seen, first)), _members(seen, first)])
    if is_concentrated(seen):
        form = "segment.bracketed" if leading[1:] and any(len(each.segment) > 1 for each in leading) else "segment.bare"
        words |= {"share": portion(share), "segments": Listed([phrase(form, label=each.segment) for each in leading])}
        one = phrase("segment.cause", segment=first.segment, detail=describe_driver(seen, first, named=False), **words)
        return Finding(
            "segment",
            "supported",
            Joined([phrase("segment.found", **words), story]),
            evidence,
            explains=True,
            cause=phrase("segment.causes", **words) if leading[1:] else one,
            brief=phrase("segment.brief_mix" if first.effect == "mix" else "segment.brief", **words),
            support=tuple(sentence(describe_driver(seen, each)) for each in leading[:2]),
            segment=first.segment,
            todo=phrase("segment.todo_mix" if first.effect == "mix" else "segment.todo", segment=first.segment),
        )
    if seen.movement.moved:
        return Finding("segment", "rejected", Joined([phrase("segment.minor", share=share, **words), story]), evidence)
    top = seen.drivers[0]
    detail = Joined([phrase("segment.hidden", **words), sentence(describe_driver(seen, top))])
    aside = phrase("segment.beneath", segment=top.segment, detail=describe_driver(seen, top, named=False))
    return Finding("segment", "supported", detail, evidence, aside=aside)


def _members(seen: Observations, driver: Driver) -> Words:
    """The narrower segments that a driver stands for, each by the values that it adds."""
    moved = seen.breakdown.moved if seen.breakdown else ()
    members = next(each.members for each in moved if each.driver == driver)
    names = [Values([value for name, value in each.items() if name not in driver.segment]) for each in members]
    return phrase("segment.members", names=Listed(names)) if members else ""
