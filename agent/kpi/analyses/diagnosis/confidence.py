"""How sure a conclusion is, and why. `benchmarks/confidence.py` measures how often each level is right."""

from dataclasses import dataclass

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.leaders import leading_drivers
from kpi.analyses.diagnosis.result import Level, state_of
from kpi.observation.movement import Movement
from kpi.policy import changes, confidence
from kpi.wording import Words, phrase

_SEEN_IN_THE_ROWS = ("broken_values", "duplicates", "missing_rows", "null_surge", "outlier")


@dataclass(frozen=True)
class Confidence:
    level: Level
    reason: Words


def has_short_history(movement: Movement) -> bool:
    weeks = changes.SHORT_HISTORY_WEEKS * movement.history.timeline.cycle
    return not movement.reference.period and movement.steps_known < weeks


def can_judge(movement: Movement) -> bool:
    """False where the metric is far from its expected value and yet too wild, or too new, for that to be unusual."""
    state = state_of(movement.actual, movement.expected, movement.moved)
    return state in ("moved", "steady") and movement.variation is not None


def assess(seen: Observations, decision: Decision) -> Confidence:
    level, reason = _assess(seen, decision)
    joined = seen.labels.relabellings if seen.labels and decision.verdict != "data_issue" else ()
    if level == "high" and any(each.is_doubtful and each.day >= seen.period.start for each in joined):
        level, reason = "medium", "merged"
    return Confidence(level, phrase(f"confidence.{reason}"))


def _assess(seen: Observations, decision: Decision) -> tuple[Level, str]:
    movement, answer = seen.movement, decision.answer
    if answer and answer.kind in _SEEN_IN_THE_ROWS and not (answer.kind == "missing_rows" and answer.segment):
        return "high", "in_the_rows"
    if decision.verdict == "data_issue":
        return "medium", "inferred_fault"
    if has_short_history(movement) or movement.variation is None:
        return "low", "short_history"
    if not answer:
        return _that_nothing_changed(seen)
    if seen.observer.setbacks:
        return "medium", "cut_short"
    if answer.kind == "segment":
        return _in_the_segments(seen)
    if answer.kind == "missed_peak":
        return "medium", "no_peak"
    if answer.kind in ("hours", "hours_everywhere"):
        return "medium", "hours"
    if answer.kind == "everywhere":
        if answer.status != "supported":
            return "low", "unlocated"
        return ("medium", "everywhere") if abs(movement.z) >= confidence.CLEAR_Z else ("low", "barely")
    return _in_the_calendar(seen, answer)


def _in_the_calendar(seen: Observations, answer: Finding) -> tuple[Level, str]:
    if not answer.years and seen.movement.reference.period and seen.history.series.cycle_days.any():
        return "medium", "recurring"
    if answer.aside:
        return "low", "unlike_years"
    if answer.years >= confidence.YEARS and not seen.drivers:
        return "high", "years_agree"
    return ("medium", "some_years") if answer.years > 1 and not seen.drivers else ("low", "few_years")


def _that_nothing_changed(seen: Observations) -> tuple[Level, str]:
    movement = seen.movement
    if not can_judge(movement):
        return "low", "wild"
    if abs(movement.z) > confidence.EDGE_Z:
        return "low", "edge"
    if seen.drivers:
        large = abs(seen.drivers[0].contribution) >= confidence.STIRRING * abs(movement.expected or 0)
        return ("low" if large else "medium"), "segment_moved"
    if seen.episode:
        return "medium", "episode"
    if seen.older_change:
        return "medium", "older"
    if abs(movement.z) > confidence.CALM_Z or movement.usual_error > confidence.NARROW * abs(movement.expected or 0):
        return "medium", "could_hide"
    return "high", "calm"


def _in_the_segments(seen: Observations) -> tuple[Level, str]:
    movement, leading = seen.movement, leading_drivers(seen)
    if not confidence.SHARE[0] <= sum(each.share or 0 for each in leading) <= confidence.SHARE[1]:
        return ("medium", "partly") if movement.moved else ("low", "barely")
    if len(leading) > 1:
        return "medium", "several"
    inside = seen.within(leading[0].segment) if leading[0].effect != "mix" else movement
    if movement.moved and (abs(inside.z) >= confidence.CLEAR_Z or leading[0].presence):
        return "high", "one_segment"
    return "medium", "one_segment_faint"
