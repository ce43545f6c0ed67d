"""Metrics fed by other pipelines, which show whether something really stopped or only stopped being recorded."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from kpi.analyses.diagnosis.finding import Related
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import Role
from kpi.policy import data_checks
from kpi.segment import Segment


def other_pipelines(
    seen: Observations, model: str, segment: Segment, also: Segment | None = None
) -> tuple[Related, ...]:
    """The `check_with` metrics of a model's risks and the metric's `cross_check`, where they can see the segment.

    They are kept to those values of `also` that they have, too.
    """
    roles: dict[str, Role] = {risk.check_with: "check_with" for risk in seen.catalog.risks(model) if risk.check_with}
    if seen.scope.metric.cross_check:
        roles[seen.scope.metric.cross_check] = "cross_check"
    subjects = [
        subject
        for name in roles
        if (subject := seen.subject_for(name, {**segment, **(also or {})}))
        and segment.items() <= subject.segment.items()
        and subject.where == seen.scope.where
        and model not in subject.row_counts
    ]
    movements = seen.others(subjects)
    # The one that can't be read may be the one that would have contradicted the rest.
    if len(movements) < len(subjects):
        return ()
    return tuple(seen.related(each, roles[each.history.subject.metric]) for each in movements if each.expected)


def was_present(other: Related, days: Sequence[date]) -> bool:
    """Whether it had a fair part of what was expected on each of the days."""
    history = other.movement.history
    steps = [history.timeline.step(day) for day in days]
    values = history.series.daily[steps]
    return bool(np.all((values > 0) & (values >= other.movement.daily_expected[steps] * data_checks.STILL_PRESENT)))
