"""The period's last days, if they are not all in yet: unloaded, partly loaded, or with a conversion window open."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.due_days import due_days
from kpi.observation.extent import find_extent, has_late_risk, open_window_days, partial_steps
from kpi.period import Period
from kpi.policy import changes, data_checks


@dataclass(frozen=True)
class Lateness:
    days: Period
    reason: str
    """`unloaded`, `partial`, `immature` or `today`."""
    model: str
    is_whole_story: bool
    """Where the complete days moved too, there is a real change to explain, and the late days are only a caveat."""


def find_lateness(seen: Observations) -> Lateness | None:
    first, reason, model = min(_incomplete_from(seen), default=(date.max, "", ""))
    if first > seen.period.end:
        return None
    days, movement = Period(max(first, seen.period.start), seen.period.end), seen.movement
    complete = np.arange(movement.start, seen.history.timeline.step(days.start))
    rest_held = abs(movement.z_of_days(complete)) < changes.MOVED_Z
    return Lateness(days, reason, model, rest_held and (movement.moved or reason == "unloaded"))


def _incomplete_from(seen: Observations) -> list[tuple[date, str, str]]:
    """Each first day that is incomplete, with the reason and the model."""
    history, timeline, observer, metric = seen.history, seen.history.timeline, seen.observer, seen.subject.metric
    window, lag = open_window_days(seen.subject.formula), timedelta(data_checks.USUAL_LAG_DAYS)
    found: list[tuple[date, str, str]] = []
    late = has_late_risk(seen.workspace, metric)
    for model, rows in history.rows.items():
        if (last := history.last_day(model)) is None:
            continue
        stop = timeline.step(last) + 1
        # The data ends only where later days were due and didn't come, or where there are no later days yet.
        unloaded = np.flatnonzero(due_days(seen.movement, model)[stop:]) + stop
        if not len(unloaded) and last < observer.today - lag:
            continue
        if len(unloaded) and seen.scope.where and find_extent(observer, metric).loaded > last + lag:
            continue
        if len(unloaded):
            found.append((timeline.day(int(unloaded[0])), "unloaded", model))
        if partial := partial_steps(rows[:stop], timeline.cycle, late):
            found.append((timeline.day(stop - partial), "partial", model))
        if window:
            found.append((last - timedelta(window - 1), "immature", model))
    if timeline.period(seen.movement.stop - 1).end >= observer.today:
        found.append((timeline.day(timeline.step(observer.today)), "today", next(iter(history.rows))))
    return found
