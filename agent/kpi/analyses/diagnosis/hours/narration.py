"""The fields of a diagnosis that tell of hours."""

from datetime import datetime, time
from typing import Any

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.hours.result import HourPoint
from kpi.analyses.diagnosis.observations import Observations
from kpi.hours import HOUR, Hours
from kpi.observation.movement import known
from kpi.wording import Narrator


def window_of(seen: Observations, decision: Decision) -> Hours | None:
    """The hours to which the change is confined: those that were found, or those that were asked about."""
    if decision.answer and decision.answer.kind in ("hours", "hours_everywhere") and seen.hours and seen.hours.moved:
        return seen.hours.moved.hours
    return seen.scope.hours if decision.answer else None


def narrate_hours(narrator: Narrator, seen: Observations, decision: Decision) -> dict[str, Any]:
    window = window_of(seen, decision)
    if not window or not seen.hours or not (found := seen.hours.moved):
        return {"window": window}
    midnight = datetime.combine(seen.period.start, time())
    points = (
        HourPoint(time=midnight + at * HOUR, actual=known(actual), expected=known(expected))
        for at, (actual, expected) in enumerate(found.by_hour)
    )
    return {"window": window, "window_label": narrator.say(found.segment), "hourly": tuple(points)}
