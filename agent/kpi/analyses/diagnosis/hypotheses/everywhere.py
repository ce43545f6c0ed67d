"""The metric moved nearly everywhere at once."""

from dataclasses import replace

from kpi.analyses.diagnosis.driver_words import rest_of
from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.breakdown import Breakdown
from kpi.analyses.diagnosis.observations.leaders import intensity, is_concentrated
from kpi.policy import verdicts
from kpi.wording import Joined, Words, phrase, went


def examine(seen: Observations) -> Finding | None:
    movement, breakdown = seen.movement, seen.breakdown
    if not movement.moved:
        return None
    unlocated = Finding(
        "everywhere",
        "untested",
        phrase("everywhere.untested"),
        explains=True,
        cause=phrase("everywhere.unlocated"),
        brief=phrase("everywhere.brief_unlocated"),
        todo=phrase("everywhere.todo_unlocated"),
    )
    if not breakdown or not seen.cube or not breakdown.spread[1]:
        return unlocated
    evidence, (along, segments) = seen.cube.evidence, breakdown.spread
    if is_concentrated(seen):
        detail = phrase("everywhere.rest", rest=rest_of(seen, seen.drivers), gap=movement.gap_quantity)
        return Finding("everywhere", "rejected", detail, evidence)
    words: dict[str, Words] = {"along": along, "segments": segments, "went": went(movement.gap, 0)}
    detail = phrase("everywhere.count", **words)
    if along < verdicts.EVERYWHERE_SHARE * segments:
        return replace(unlocated, status="rejected", detail=detail, evidence=evidence)
    cause = Joined([phrase("everywhere.cause", **words), _hardest(breakdown)], "")
    return Finding(
        "everywhere",
        "supported",
        detail,
        evidence,
        explains=True,
        cause=cause,
        brief=phrase("everywhere.brief"),
        todo=phrase("everywhere.todo"),
    )


def _hardest(breakdown: Breakdown) -> Words:
    """A driver that moved clearly further than the rest, and is not merely large."""
    for each in breakdown.moved:
        share = each.driver.share or 0
        if share >= verdicts.LEADING_SHARE and intensity(share, each.cover) >= verdicts.HARDEST_TIMES:
            return phrase("everywhere.hardest", segment=each.driver.segment)
    return ""
