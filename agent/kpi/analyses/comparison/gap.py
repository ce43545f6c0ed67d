"""The metric on each side, and how far chance alone could have set them apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kpi.analyses.comparison.experiment import Units, doubt_over_units
from kpi.analyses.comparison.sides import Sides
from kpi.errors import InputError
from kpi.numerics.comparison import jackknife, planned_share
from kpi.numerics.placebo import Doubt
from kpi.numerics.robust import divide, mean
from kpi.observation.history import History
from kpi.observation.observer import Observer
from kpi.observation.panel import is_flow
from kpi.observation.query_log import cite
from kpi.period import Period
from kpi.policy import comparisons
from kpi.wording import Quantity, Topic

Verdict = Literal["different", "alike", "inconclusive", "invalid"]


@dataclass(frozen=True)
class Gap:
    topic: Topic
    values: tuple[Quantity, Quantity]
    """Totals or, where their role is `per_unit`, totals over each arm's units."""
    doubt: Doubt | None
    basis: Literal["units", "days"]
    units: Units | None

    @property
    def size(self) -> Quantity:
        return replace(self.values[0].minus(self.values[1]), topic=self.topic)

    @property
    def interval(self) -> tuple[Quantity, Quantity]:
        size = self.size.value or 0.0
        low, high = (size - self.doubt.margin, size + self.doubt.margin) if self.doubt else (None, None)
        return self.topic.gap("low", low), self.topic.gap("high", high)

    @property
    def verdict(self) -> Verdict:
        if self.units and planned_share(*self.units.counts) is None:
            return "invalid"
        if not self.doubt:
            return "inconclusive"
        size = abs(self.size.value or 0.0)
        if size > self.doubt.margin:
            return "different"
        is_precise = size + self.doubt.margin <= comparisons.USEFUL_GAP * abs(self.values[1].value or 0)
        return "alike" if is_precise else "inconclusive"


def measure_gap(
    observer: Observer, sides: Sides, histories: Sequence[History], period: Period, units: Units | None
) -> Gap:
    values = [_whole(observer, each, period) for each in histories]
    wholes = [each.value or 0.0 for each in values]
    subject, evidence = sides.subjects[0], cite(*(each.topic.queries for each in values))
    doubt, basis = _doubt_over_days(histories, period, wholes), "days"
    if units and (measured := doubt_over_units(observer, sides, period, units, wholes)):
        doubt, basis, evidence = measured[0], "units", (*evidence, units.evidence, measured[1])
        if is_flow(subject):
            values = [
                each.topic.value("per_unit", whole / count).made_by("quotient", each, each.topic.count("units", count))
                for each, whole, count in zip(values, wholes, units.counts, strict=True)
            ]
    topic = Topic(subject.metric, subject.unit, period, subject.where, queries=cite(evidence))
    return Gap(topic, (values[0], values[1]), doubt, "units" if basis == "units" else "days", units)


def _whole(observer: Observer, history: History, period: Period) -> Quantity:
    subject, (start, length) = history.subject, history.timeline.span(period)
    value: float | None = float(history.series.value(np.array([start]), length)[0])
    evidence = history.evidence
    if not (subject.adds_up or subject.formula.needs_time):
        (value,), evidence = observer.whole(subject, [period])
    if value is None or not math.isfinite(value) or not any(np.nansum(rows[start:]) for rows in history.rows.values()):
        side = ", ".join(f"{name} = {each}" for name, each in subject.segment.items()) or "the other segments"
        raise InputError(f"{subject.metric} has no value for {side} in {period}. Choose other days or segments.")
    return Topic(subject.metric, subject.unit, period, subject.where, subject.segment, (evidence,)).value(
        "actual", value
    )


def _doubt_over_days(histories: Sequence[History], period: Period, wholes: Sequence[float]) -> Doubt | None:
    """A jackknife over days, or over weeks where there are enough. What a day does to both sides cancels out."""
    timeline, subject = histories[0].timeline, histories[0].subject
    start, length = timeline.span(period)
    first = max(start + length - max(length, comparisons.FEWEST_STEPS), 0)
    steps = np.arange(first, start + length)
    steps = steps[np.nansum([rows[steps] for each in histories for rows in each.rows.values()], 0) > 0]
    if subject.over_time == "last":
        changes = np.diff(histories[0].series.daily[steps] - histories[1].series.daily[steps])
        changes = changes[np.isfinite(changes)]
        return Doubt.of(changes, len(changes)) if len(changes) > 2 else None
    width = timeline.cycle if len(steps) >= comparisons.FEWEST_STEPS * timeline.cycle else 1
    blocks = (steps - first) // width
    kept = blocks != np.unique(blocks)[:, None]
    one, other = (
        series.evaluate(
            series.over({name: np.where(kept, values[steps], np.nan) for name, values in series.parts.items()})
        )
        for series in (each.series for each in histories)
    )
    gaps = one - other
    if is_flow(subject) and any(each.series.signed for each in histories):
        gaps = divide(gaps * length, kept.sum(1))
    elif is_flow(subject):
        gaps = divide(gaps, one + other) * sum(wholes)
    elif subject.over_time == "mean" and len(gaps):
        gaps = gaps * divide(sum(map(abs, wholes)), mean(np.abs(one) + np.abs(other)), 1.0)
    doubt = jackknife(gaps)
    inside = max(int((steps >= start).sum()), 1)
    return doubt and replace(doubt, deviation=doubt.deviation * math.sqrt(len(steps) / inside))
