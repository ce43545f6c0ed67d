"""What exactly moved, and since when."""

from datetime import date

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.recent import lasting_change
from kpi.observation.movement import Movement
from kpi.observation.observer import TOO_LARGE
from kpi.policy import changes


def moving_part(seen: Observations, decision: Decision) -> Movement:
    """In the answer's segment: the metric or, in a shift of mix, its denominator."""
    try:
        movement, ratio = seen.within(decision.focus), seen.history.series.ratio
    except TOO_LARGE:
        return seen.movement
    is_mix = any(each.segment == decision.focus and each.effect == "mix" for each in seen.drivers)
    if not (decision.focus and is_mix):
        return movement
    # A median has no denominator, and is as it was in the segment that grew. Only the whole shows when.
    return movement.of_part(ratio[1]) if ratio else seen.movement


def onset_of(seen: Observations, decision: Decision) -> date | None:
    if not decision.answer:
        return None
    if decision.answer.onset:
        return decision.answer.onset
    movement = moving_part(seen, decision)
    if movement.expected is None:
        return None
    onset, timeline = movement.onset(), movement.history.timeline
    # A change that reaches back as far as was searched may be older still, as its own segment can show.
    if timeline.step(onset) > movement.start - (changes.ONSET_WEEKS - 1) * timeline.cycle:
        return onset
    if decision.focus and (older := lasting_change(movement.history, movement.stop, movement.direction)):
        return min(onset, older.period.start)
    # Against a reference that stood apart, every day before the period differs too, and none is the first.
    return None if movement.reference.period else onset
