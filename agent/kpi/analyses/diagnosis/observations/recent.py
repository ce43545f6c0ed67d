"""The period to diagnose when none is given."""

from datetime import date

from kpi.observation.history import History
from kpi.observation.movement import measure_movement
from kpi.period import Period
from kpi.policy import changes


def recent_change(history: History, latest: date, direction: int | None) -> tuple[Period, bool]:
    """The latest period that moved the way the question says, or else the last week. The flag says which."""
    timeline = history.timeline
    week, stop = timeline.cycle, timeline.step(latest) + (timeline.period(timeline.step(latest)).end == latest)
    last_week = timeline.period(stop - week, week)
    spans = [(stop - days, days) for days in (3, 2, 1) if days < week]
    spans += [(stop - week * back, week) for back in range(2, changes.RECENT_WEEKS + 1)]
    for period in (last_week, *(timeline.period(*span) for span in spans if span[0] > 0)):
        movement = measure_movement(history, period)
        moved = movement.moved if period == last_week else abs(movement.z) >= changes.SEARCHED_Z
        if moved and direction in (None, movement.direction):
            return period, True
    return last_week, False
