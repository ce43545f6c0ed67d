"""A metric in the treated segment, beside its counterfactual."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np

from kpi.calendar import step_back
from kpi.errors import InputError
from kpi.numerics.robust import Floats
from kpi.numerics.synthetic import Estimate, Study, estimate, from_history
from kpi.observation.history import History, Subject
from kpi.observation.observer import Observer
from kpi.observation.panel import fetch_panel, is_flow, rhythm_of
from kpi.observation.query_log import cite
from kpi.period import Period
from kpi.policy import impact
from kpi.wording import Quantity, Topic

Verdict = Literal["effect", "no_effect", "inconclusive"]
Doubted = Literal["missing_rows", "poor_fit", "donors_moved", "too_noisy"]

MOST_STEPS = 400
_CYCLES = {"day": 7, "month": 12, "quarter": 4}
_DONOR_DAYS = 300
_OWN_DAYS = 800
_COARSE_STEPS = 72


@dataclass(frozen=True)
class Effect:
    topic: Topic
    period: Period
    history: History
    donors: Sequence[History]
    study: Study
    estimate: Estimate
    actual: Quantity
    counterfactual: Quantity
    span: float
    """How many times a step's mean the whole period is."""
    spill_over: Quantity | None = None
    """How far the untouched segments moved from their own history, if that is beyond chance and against the effect."""
    rests_on_donors: bool = False
    """Whether it is only that one or two donors moved, which may have been for reasons of their own."""

    @property
    def size(self) -> Quantity:
        return self.actual.minus(self.counterfactual, "effect")

    @property
    def relative(self) -> Quantity:
        size, base = self.size.value or 0.0, abs(self.counterfactual.value or 0)
        change = self.topic.change("change", size / base if base else None)
        return change.made_by("relative_change", self.actual, self.counterfactual)

    @property
    def interval(self) -> tuple[Quantity, Quantity]:
        margin, size = self.estimate.doubt.margin, self.size.value or 0.0
        return self.topic.gap("low", size - self.moved_by(margin)), self.topic.gap(
            "high", size - self.moved_by(-margin)
        )

    @property
    def detectable(self) -> Quantity:
        """The smallest rise that would have been called an effect four times in five."""
        doubt = self.estimate.doubt
        return self.topic.value("detectable", self.moved_by(doubt.margin + impact.POWER_Z * doubt.deviation))

    def moved_by(self, error: float) -> float:
        """How much an error of that size changes the counterfactual."""
        if self.study.signed:
            return error * self.span
        return (self.counterfactual.value or 0.0) * math.expm1(min(error, 20))

    @property
    def empty_days(self) -> list[date]:
        """Those of the action on which a segment that always had rows has none, while others do."""
        start, length = self.history.timeline.span(self.period)
        cycle, found = self.study.cycle, set[int]()
        for rows in self.history.rows.values():
            before = rows[start - self.study.fitted_steps : start][::-1]
            always = [bool((before[phase::cycle] > 0).all()) for phase in range(cycle)]
            found |= {at for at in range(length) if not rows[start + at] and always[(-at - 1) % cycle]}
        if self.donors:
            found = {at for at in found if any(start + at in each.present for each in (self.history, *self.donors))}
        is_sparse = any(np.nanmean(rows[:start][-28:] == 0) > 0.3 for rows in self.history.rows.values())
        return [] if is_sparse else [self.history.timeline.day(start + at) for at in sorted(found)]

    @property
    def doubted(self) -> Doubted | None:
        """Why it is inconclusive, if it is."""
        low, high = (each.value or 0.0 for each in self.interval)
        if self.empty_days:
            return "missing_rows"
        if not self.study.signed and self.estimate.doubt.deviation > impact.POOR_FIT:
            return "poor_fit"
        if self.rests_on_donors:
            return "donors_moved"
        is_precise = max(-low, high) <= impact.USEFUL_EFFECT * abs(self.counterfactual.value or 0)
        return None if low > 0 or high < 0 or is_precise else "too_noisy"

    @property
    def verdict(self) -> Verdict:
        low, high = (each.value or 0.0 for each in self.interval)
        return "inconclusive" if self.doubted else "effect" if low > 0 or high < 0 else "no_effect"


def measure_effect(observer: Observer, subject: Subject, period: Period) -> Effect:
    """The rows that meet the subject's filter got the action. The period grows to whole steps of a coarse metric."""
    history = _read(observer, subject, period)
    start, length = history.timeline.span(period)
    period = history.timeline.period(start, length)
    untouched, donors = _donors(observer, history, period) if subject.where else (None, [])
    study, found = _estimated(observer, history, donors, period)
    own = study.values[0, study.start :], study.weights[0, study.start :]
    by_step, due = (float(study.over_span(each, *own)) for each in (own[0], found.path[-length:]))
    evidence = [history.evidence, *(each.evidence for each in donors)]
    span = float(np.isfinite(own[0]).sum() if is_flow(subject) else 1)
    actual = float(history.series.value(np.array([start]), length)[0]) if subject.adds_up else by_step
    if not (subject.adds_up or subject.formula.needs_time):
        (whole,), query = observer.whole(subject, [period])
        actual, evidence = actual if whole is None else whole, [*evidence, query]
    if not study.signed and by_step:
        span = actual / by_step
    counterfactual = actual + (due - by_step) * span
    if not (math.isfinite(counterfactual) and math.isfinite(found.doubt.deviation)):
        raise InputError(
            f"{subject.metric} has too few rows in or before {period} to tell what it would have been. "
            "A segment that the action created has nothing to compare with: loosen the filter."
        )
    topic = Topic(subject.metric, subject.unit, period, subject.where, queries=cite(evidence))
    figures = topic.value("actual", actual), topic.value("counterfactual", counterfactual)
    effect = Effect(topic, period, history, donors, study, found, *figures, span)
    if untouched and donors and effect.verdict == "effect":
        # The untouched rows may be too new for a forecast of their own.
        with suppress(InputError):
            return _with_donors_checked(observer, effect, untouched)
    return effect


def _with_donors_checked(observer: Observer, effect: Effect, untouched: History) -> Effect:
    """A gap between the two groups may be the untouched one's doing, which each group's own history can show."""
    way = 1 if (effect.size.value or 0) > 0 else -1
    study, theirs = _estimated(observer, untouched, [], effect.period)
    if study.signed or not -way * theirs.error > theirs.doubt.margin:
        return effect
    topic = replace(effect.topic, where=untouched.subject.where, queries=(untouched.evidence,))
    _, own = _estimated(observer, effect.history, [], effect.period)
    rests_on_donors = len(effect.donors) < impact.FEWEST_PEERS and not way * own.error > own.doubt.deviation
    spill_over = topic.change("spill_over", math.expm1(theirs.error))
    return replace(effect, spill_over=spill_over, rests_on_donors=rests_on_donors)


def _read(observer: Observer, subject: Subject, period: Period) -> History:
    """A monthly figure in a column that is declared daily is known as such only once it is read."""
    grain = subject.formula.grain
    for _ in range(2):
        first = step_back(period.start, grain, _OWN_DAYS if grain == "day" else _COARSE_STEPS)
        last = observer.workspace.calendar.whole(grain, period.end).end
        (history,) = observer.histories([subject], Period(first.replace(day=1), last), holidays=False)
        if history.timeline.grain == grain:
            break
        grain = history.timeline.grain
    if history.timeline.span(period)[1] > MOST_STEPS:
        raise InputError(f"{period} is longer than {MOST_STEPS} {grain}s, the limit. Choose a shorter period.")
    return history


def _donors(observer: Observer, history: History, period: Period) -> tuple[History | None, list[History]]:
    """The rows that fail the filter, together and by the dimensions that it tests."""
    subject, timeline, layer = history.subject, history.timeline, observer.workspace.metrics
    others = replace(subject, where=f"case when ({subject.where}\n) then 1 else 0 end = 0")
    everything = timeline.period(0, len(history.series))
    (untouched,) = observer.histories([others], everything, history, holidays=False)
    if not len(untouched.present):
        return None, []
    usable = observer.dimensions(subject.metric)
    names = [name for name in layer.filter_values(subject.where or "", subject.metric) if name in usable]
    start, length = timeline.span(period)
    first = max(start - _DONOR_DAYS - 2 * length, 0)
    reach = timeline.period(first, start + length - first)
    panel = fetch_panel(observer, others, names, reach, history, impact.MOST_DONORS) if names else None
    donors = [*(panel.histories if panel else ()), *([] if panel and panel.complete else [untouched])]
    lately = slice(max(start - impact.FITTED_STEPS, int(history.present[0]) if len(history.present) else 0), start)
    steady = [each for each in donors if _filled(each.series.daily[lately]) > _filled(history.series.daily[lately]) / 2]
    return untouched, steady or [each for each in [untouched] if _filled(each.series.daily[lately])]


def _filled(values: Floats) -> int:
    return int(np.count_nonzero(np.nan_to_num(values)))


def _estimated(
    observer: Observer, history: History, donors: Sequence[History], period: Period
) -> tuple[Study, Estimate]:
    subject, timeline = history.subject, history.timeline
    start, length = timeline.span(period)
    first = int(history.present[0]) if len(history.present) else start
    first = min(max(first, start - _DONOR_DAYS - 2 * length) if donors else first, start)
    steps, everyone = slice(first, start + length), (history, *donors)
    values = np.stack([each.series.daily[steps] for each in everyone])
    if donors:
        # A day on which nobody has rows, such as a holiday, says nothing of the action.
        values[:, ~np.isin(np.arange(first, start + length), np.concatenate([each.present for each in everyone]))] = (
            np.nan
        )
    weights = np.ones_like(values)
    if history.series.ratio:
        weights = np.stack([each.series.parts[history.series.ratio[1]][steps] for each in everyone])
    cycle = _CYCLES.get(timeline.grain, 1)
    # A yearly pattern takes two years to see.
    study = Study(
        values, weights, length, cycle if cycle == 7 or start - first >= 2 * cycle else 1, subject.over_time == "last"
    )
    if study.start < (needed := study.fewest_steps + 3 * (7 if cycle == 7 else 1) // 2 + 1):
        raise InputError(
            f"A counterfactual needs {needed} {timeline.grain}s of {subject.metric} before {period.start}, and there "
            f"are {study.start}. A segment that the action created has nothing to compare with: loosen the filter."
        )
    if donors:
        return study, estimate(study)
    return study, from_history(study, rhythm_of(observer, history, first, start + length - first))
