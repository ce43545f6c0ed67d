"""A metric's history carried to the end of a period, and the same done from each earlier date. It runs no query."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import numpy as np

from kpi.errors import InputError
from kpi.numerics.baseline import windows_before
from kpi.numerics.expectation import Parts, Series
from kpi.numerics.forecast import Rhythm, forecast_paths
from kpi.numerics.placebo import Doubt, independent_spans
from kpi.numerics.robust import Floats, Mask, divide, mean
from kpi.observation.history import History
from kpi.observation.observer import Observer
from kpi.observation.panel import is_flow, rhythm_of
from kpi.period import Period
from kpi.policy import forecasts

MOST_STEPS = 400
_FEWEST_CYCLES = 4
_SHOWN_TRIALS = 6
_SPARE_DAYS = 3
"""Forecast beyond the period, since an earlier month in the backtest may be longer than this one."""


class ShortHistoryError(InputError):
    """There is too little data to forecast from."""


@dataclass(frozen=True)
class Backtest:
    """Errors are mean absolute ones: relative, or in the metric's units where it can be negative."""

    error: float
    run_rate_error: float
    rival_holds: bool
    """Whether the run rate is the last value held, as it is for a balance."""
    spans: int
    """How many separate periods it is worth."""
    trials: Mapping[Period, tuple[float, float]]
    """The last periods, each with its forecast from the same point in it and its outcome."""


@dataclass(frozen=True)
class Projection:
    """`running` is the metric from the period's start to each of its steps. The first `seen` are facts."""

    running: Floats
    low: Floats
    high: Floats
    seen: int
    doubt: Doubt
    """Of the whole period, in the metric's units."""
    backtest: Backtest | None = None
    remaining: Mapping[str, float] = field(default_factory=dict)
    """What is still to come of each part."""
    weights: Mapping[str, float] = field(default_factory=dict)

    @property
    def forecast(self) -> float:
        return float(self.running[-1])

    @property
    def so_far(self) -> float | None:
        return float(self.running[self.seen - 1]) if self.seen and np.isfinite(self.running[self.seen - 1]) else None

    def scaled(self, factors: Floats, doubt: Doubt | None = None) -> "Projection":
        """Each step times a factor. `doubt` is the last factor's own, as a share of it."""
        running, own = self.running * factors, self.doubt.deviation * abs(float(factors[-1]))
        wider = replace(self.doubt, deviation=math.hypot(own, doubt.deviation * running[-1] if doubt else 0))
        ahead = np.maximum(np.arange(1, len(running) + 1) - self.seen, 0) / max(len(running) - self.seen, 1)
        extra = (wider.margin - replace(wider, deviation=own).margin) * ahead
        low, high = self.low * factors - extra, self.high * factors + extra
        return replace(self, running=running, low=low, high=high, doubt=wider)


def project(observer: Observer, history: History, period: Period, through: date) -> Projection:
    """`through` is the last complete day. Whatever the history holds after it is ignored."""
    series, timeline, metric = history.series, history.timeline, history.subject.metric
    adds_up, grain = is_flow(history.subject), history.subject.formula.resets
    if grain and series.resets is not None and observer.workspace.calendar.whole(grain, period.start) == period:
        # Over the whole of its month, a month to date is a plain sum.
        added = {name: _added(values, series.resets) for name, values in series.parts.items()}
        series, adds_up = replace(series, parts=added, over_time="sum", resets=None), True
    start, length = timeline.span(period)
    begun = int(history.present[0]) if len(history.present) else len(series)
    now = min(timeline.step(through + timedelta(1)), start + length, len(series))
    seen, skipped = max(now - start, 0), max(start - now, 0)
    if seen == length:
        facts = _running(series, {name: values[start:now] for name, values in series.parts.items()})
        return Projection(facts, facts, facts, seen, Doubt(0.0, 1))
    if start + length - now > MOST_STEPS:
        raise InputError(f"{period} ends over {MOST_STEPS} {timeline.grain}s after the data, the limit. End it sooner.")
    if now - begun < _FEWEST_CYCLES * timeline.cycle + 2 or not np.isfinite(series.daily[begun:now]).any():
        wanted = f"{_FEWEST_CYCLES * timeline.cycle + 2} {timeline.grain}s"
        raise ShortHistoryError(f"A forecast needs {wanted} of {metric} up to {through}. Wait, or loosen the filter.")

    ahead = start + length - now + (_SPARE_DAYS if timeline.grain == "day" else 0)
    rhythm = rhythm_of(observer, history, begun, now - begun + ahead)
    past = {name: values[begun:now] for name, values in series.parts.items()}
    origins = np.arange(rhythm.cycle, now - begun + 1)

    def running(coming: Parts) -> Floats:
        before = {
            name: windows_before(values, origins, 1, seen)[:, 0] if seen else None for name, values in past.items()
        }
        whole = {
            name: values[:, skipped:] if (head := before[name]) is None else np.hstack([head, values])
            for name, values in coming.items()
        }
        return _running(series, whole)

    steps = origins[:, None] + np.arange(ahead)
    outcomes = {name: np.pad(values, (0, ahead), constant_values=np.nan)[steps] for name, values in past.items()}
    truth = running(outcomes)
    truth[:, seen:][steps[:, skipped:] >= now - begun] = np.nan
    recent = origins >= max(now - begun - forecasts.BACKTEST_YEARS * max(rhythm.year, 12), 2 * rhythm.cycle)
    ways = [_levels(past, ahead, rhythm)]
    if series.over_time == "last":
        resets = _resets(observer, history, begun, now - begun + ahead)
        ways[: int(resets.any())] = [_balances(past, ahead, rhythm, resets)]
    coming, weights = min(ways, key=lambda way: float(np.nansum(np.abs(running(way[0]) - truth)[recent])))
    paths = running(coming)

    floor = np.nan_to_num(paths[:, seen - 1 : seen]) if seen and adds_up else np.zeros((len(paths), 1))
    scale = np.ones_like(paths) if series.signed else np.abs(paths - floor)
    errors = np.where(recent[:, None], divide(truth - paths, scale), np.nan)
    doubts = _doubts(errors[:, seen:length], origins, skipped, scale[-1, seen:length])
    if not doubts or not np.isfinite(paths[-1, length - 1]):
        raise ShortHistoryError(f"{metric} has too little history to test a forecast of {period}. Choose nearer days.")
    margins = np.array([*[0.0] * seen, *(each.margin for each in doubts)])
    real = paths[-1, :length]
    low = real - margins if series.signed else np.maximum(real - margins, np.minimum(real, floor[-1]))

    lately = {name: mean(windows_before(values, origins, 1, 4 * rhythm.cycle)) for name, values in past.items()}
    if series.over_time == "last":
        lately = {name: values[origins - 1, None] for name, values in past.items()}
    plain = running({name: np.repeat(values, ahead, 1) for name, values in lately.items()})
    tested = recent & np.isfinite((truth - paths - plain)[:, length - 1]) & (origins >= seen)
    backtest = None
    if tested.any():
        outcome = truth[tested, length - 1]
        own, rival = (
            float(mean(np.abs(divide(each[tested, length - 1] - outcome, 1.0 if series.signed else outcome))))
            for each in (paths, plain)
        )
        trials = {}
        for earlier in earlier_periods(observer, period):
            first, count = timeline.span(earlier)
            row = first + seen - skipped - begun - rhythm.cycle
            if row >= 0 and seen < count <= paths.shape[1] and recent[row] and np.isfinite(truth[row, count - 1]):
                trials[earlier] = float(paths[row, count - 1]), float(truth[row, count - 1])
        backtest = Backtest(
            own, rival, series.over_time == "last", int(independent_spans(origins[tested], length + skipped)), trials
        )
    remaining = {name: float(values[-1, skipped : skipped + length - seen].sum()) for name, values in coming.items()}
    return Projection(real, low, real + margins, seen, doubts[-1], backtest, remaining, weights)


def earlier_periods(observer: Observer, period: Period) -> list[Period]:
    """The latest first."""
    periods = [period]
    for _ in range(_SHOWN_TRIALS):
        periods.append(observer.workspace.calendar.previous(periods[-1]))
    return periods[1:]


def _running(series: Series, days: Parts) -> Floats:
    """The metric from the first step to each, along the last axis."""
    if series.over_time == "last":
        return series.evaluate({name: _carried_on(values) for name, values in days.items()})
    totals = {name: np.nancumsum(values, -1) for name, values in days.items()}
    if series.over_time == "mean":
        totals = {name: divide(total, np.cumsum(~np.isnan(days[name]), -1)) for name, total in totals.items()}
    return series.evaluate(totals)


def _carried_on(values: Floats) -> Floats:
    """A balance stands until the next one is taken."""
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(values.shape[-1])), axis=-1)
    return np.take_along_axis(values, latest, -1)


def _levels(past: Parts, ahead: int, rhythm: Rhythm) -> tuple[Parts, Mapping[str, float]]:
    paths = {name: forecast_paths(values, ahead, rhythm) for name, values in past.items()}
    return {name: each.values for name, each in paths.items()}, next(iter(paths.values())).weights


def _balances(past: Parts, ahead: int, rhythm: Rhythm, resets: Mask) -> tuple[Parts, Mapping[str, float]]:
    """A balance or a running total, from the forecast of what each step adds to it."""
    ((name, given),) = past.items()
    values = _carried_on(given)
    paths = forecast_paths(_added(given, resets), ahead, rhythm)
    totals, total = np.empty_like(paths.values), values[paths.origins - 1]
    for step in range(ahead):
        totals[:, step] = total = np.where(resets[paths.origins + step], 0, total) + paths.values[:, step]
    return {name: totals}, paths.weights


def _added(totals: Floats, resets: Mask) -> Floats:
    totals = _carried_on(totals)
    return np.where(resets[: len(totals)], totals, np.diff(totals, prepend=np.nan))


def _resets(observer: Observer, history: History, first: int, count: int) -> Mask:
    grain, calendar = history.subject.formula.resets, observer.workspace.calendar
    days = map(history.timeline.day, range(first, first + count))
    return np.array([bool(grain and calendar.begins(grain, day)) for day in days])


def _doubts(errors: Floats, origins: np.ndarray, skipped: int, scales: Floats) -> list[Doubt]:
    """For each step ahead. Beyond the furthest that the history can test, the error grows as a random walk's does."""
    doubts, last, reach = [], None, 1
    for at, (column, scale) in enumerate(zip(errors.T, scales.tolist(), strict=True)):
        known, steps = np.isfinite(column), skipped + at + 1
        spans = independent_spans(origins[known], steps) if known.any() else 0
        if spans >= 2:
            last, reach = Doubt.of(column[known], min(spans, forecasts.MOST_FREEDOM), forecasts.WILD_ERROR), steps
        doubts.append(last and replace(last, deviation=last.deviation * scale * math.sqrt(steps / reach)))
    # The first steps may be days on which the business is always closed.
    return [each or Doubt(0.0, 1) for each in doubts] if last else []
