"""Metrics fed by other pipelines, which show whether something really stopped or only stopped being recorded."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from kpi.diagnosis.case import Case
from kpi.diagnosis.movement import Movement
from kpi.diagnosis.result import Role
from kpi.segment import Segment


@dataclass(frozen=True)
class Witness:
    metric: str
    role: Role
    movement: Movement

    def present_on(self, days: Sequence[date]) -> bool:
        """Whether it was at least half of what was expected on each of the days."""
        history = self.movement.history
        steps = [history.timeline.step(day) for day in days]
        values = history.series.daily[steps]
        return bool(np.all((values > 0) & (values >= self.movement.daily_expected[steps] / 2)))


def hear_witnesses(case: Case, model: str, segment: Segment, within: Segment | None = None) -> tuple[Witness, ...]:
    """The `check_with` metrics of a model's risks and the metric's `cross_check`, where they can see the segment.

    They are also kept to the values of `within` that they have.
    """
    roles: dict[str, Role] = {risk.check_with: "check_with" for risk in case.catalog.risks(model) if risk.check_with}
    if case.scope.metric.cross_check:
        roles[case.scope.metric.cross_check] = "cross_check"
    subjects = [
        subject
        for name in roles
        if (subject := case.subject_for(name, {**segment, **(within or {})}))
        and segment.items() <= subject.segment.items()
        and subject.where == case.scope.where
        and model not in subject.row_counts
    ]
    movements = case.others(subjects)
    # The witness that can't be heard may be the one that would have contradicted the rest.
    if len(movements) < len(subjects):
        return ()
    heard = zip(subjects, movements, strict=True)
    return tuple(Witness(each.metric, roles[each.metric], movement) for each, movement in heard if movement.expected)
