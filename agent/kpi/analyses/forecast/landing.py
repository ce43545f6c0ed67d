"""Where a period will land, set against its target. A review of many metrics needs no more than this."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from kpi.analyses.forecast.projection import Projection, earlier_periods, project
from kpi.numerics.placebo import Doubt
from kpi.numerics.robust import divide
from kpi.observation.history import History
from kpi.observation.observer import Observer
from kpi.observation.plan import NoPlanError, Plan
from kpi.period import Period
from kpi.wording import Quantity, Topic


@dataclass(frozen=True)
class Landing:
    topic: Topic
    projection: Projection
    target: Quantity | None
    is_ceiling: bool
    """Whether the target is met by staying under it, as for a cost."""

    @property
    def forecast(self) -> Quantity:
        return self.topic.value("forecast", self.projection.forecast)

    @property
    def so_far(self) -> Quantity:
        return self.topic.value("so_far", self.projection.so_far)

    @property
    def interval(self) -> tuple[Quantity, Quantity]:
        low, high = float(self.projection.low[-1]), float(self.projection.high[-1])
        return self.topic.value("low", low), self.topic.value("high", high)

    @property
    def is_over(self) -> bool:
        return self.projection.seen == len(self.projection.running)

    @property
    def chance(self) -> Quantity:
        """Of meeting the target."""
        if not self.target or self.target.value is None:
            return self.topic.share("chance", None)
        short = (self.target.value - self.projection.forecast) * (-1 if self.is_ceiling else 1)
        return self.topic.share("chance", self.projection.doubt.chance_above(short))


def land(observer: Observer, history: History, period: Period, through: date, target: float | None = None) -> Landing:
    """With no `target` the plan is used, if there is one. Only that and a metric that doesn't add up cost queries."""
    subject = history.subject
    projection, evidence = project(observer, history, period, through), [history.evidence]
    if not (subject.adds_up or subject.formula.needs_time or subject.over_time == "last"):
        projection, whole = _as_whole_periods(observer, history, period, projection)
        evidence.append(whole)
    topic = Topic(subject.metric, subject.unit, period, subject.where, subject.segment, tuple(evidence))
    goal = None if target is None else topic.value("target", target)
    if target is None:
        with suppress(NoPlanError):
            goal = Plan(observer, subject).over(period).quantity
    return Landing(topic, projection, goal, observer.workspace.catalog.metric(subject.metric).good_direction == "down")


def _as_whole_periods(
    observer: Observer, history: History, period: Period, projection: Projection
) -> tuple[Projection, str]:
    """A month's distinct users can't be had from its days. Earlier periods show how the two stand to each other."""
    timeline, seen, length = history.timeline, projection.seen, len(projection.running)
    wholes = (
        [each for each in earlier_periods(observer, period) if history.reaches(each.start)] if seen < length else []
    )
    wholes = [each for each in wholes if timeline.step(each.end) < len(history.series) and each.end < observer.today]
    firsts = [
        Period(each.start, timeline.day(timeline.step(each.start) + seen) - timedelta(1))
        for each in (period, *wholes)
        if seen
    ]
    spans = [*wholes, *firsts]
    exact, evidence = observer.whole(history.subject, spans or [period])
    by_day = [history.series.value(np.array([at]), count)[0] for at, count in map(timeline.span, spans)]
    ratios = divide(np.array(exact[: len(spans)], float), by_day)
    now = float(np.nan_to_num(ratios[len(wholes)], nan=1.0)) if seen else 1.0
    growths = divide(ratios[: len(wholes)], ratios[len(wholes) + 1 :] if seen else 1.0)
    growths = growths[np.isfinite(growths)]
    growth = float(np.median(growths)) if len(growths) else 1.0
    factors = np.interp(
        np.arange(1, length + 1), [1, max(seen, 1), length], [1 if seen > 1 else now, now, now * growth]
    )
    doubt = Doubt.of(growths / growth - 1, len(growths)) if len(growths) and growth else None
    return projection.scaled(factors, doubt), evidence
