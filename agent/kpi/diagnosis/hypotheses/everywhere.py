"""The metric moved nearly everywhere at once."""

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.hypotheses.segment import intensity
from kpi.diagnosis.result import Driver


def examine(case: Case) -> Finding | None:
    say, movement = case.say, case.movement
    if not movement.moved:
        return None
    along, segments = case.breakdown.spread if case.breakdown else (0, 0)
    words = {"along": along, "segments": segments, "went": say("change.fell" if movement.gap < 0 else "change.rose")}
    unlocated = {"cause": say("everywhere.unlocated"), "todo": say("everywhere.todo_unlocated")}
    if not segments or not case.cube:
        hypothesis = case.tested("everywhere", "untested", say("everywhere.untested"))
        return Finding(hypothesis, verdict="broad", cause=unlocated["cause"], todo=unlocated["todo"])
    if any(each.verdict == "localized" for each in case.findings):
        rest = movement.gap - sum(each.contribution for each in case.drivers)
        finding = say(
            "everywhere.rest", rest=case.unit.gap(rest, say.language), gap=case.unit.gap(movement.gap, say.language)
        )
        return Finding(case.tested("everywhere", "rejected", finding, case.cube.evidence))
    finding = say("everywhere.count", **words)
    if along < 0.75 * segments:
        hypothesis = case.tested("everywhere", "rejected", finding, case.cube.evidence)
        return Finding(hypothesis, verdict="broad", cause=unlocated["cause"], todo=unlocated["todo"])
    hardest = _hardest(case)
    return Finding(
        case.tested("everywhere", "supported", finding, case.cube.evidence),
        verdict="broad",
        cause=say("everywhere.cause", **words) + (say("everywhere.hardest", segment=hardest.label) if hardest else ""),
        todo=say("everywhere.todo"),
    )


def _hardest(case: Case) -> Driver | None:
    """A driver that moved clearly further than the rest, and is not merely large."""
    for driver, cover in zip(case.drivers, case.breakdown.covered if case.breakdown else (), strict=True):
        if (share := driver.share or 0) >= 0.1 and intensity(share, cover) >= 2:
            return driver
    return None
