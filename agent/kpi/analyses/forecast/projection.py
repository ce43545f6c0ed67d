"""A metric's history carried to the end of a period, with the interval that its backtest gives. It runs no query."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import numpy as np

from kpi.analyses.forecast.runs import Runs, added, run_forecasts, running
from kpi.errors import InputError
from kpi.numerics.expectation import Series
from kpi.numerics.placebo import Doubt, independent_spans
from kpi.numerics.robust import MAD_TO_DEVIATION, Floats, divide, mean, median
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
    at_latest: float | None = None
    """Where it lands if an unusual last week lasts."""

    @property
    def forecast(self) -> float:
        return float(self.running[-1])

    @property
    def so_far(self) -> float | None:
        return float(self.running[self.seen - 1]) if self.seen and np.isfinite(self.running[self.seen - 1]) else None

    def scaled(self, factors: Floats, doubt: Doubt | None = None) -> "Projection":
        """Each step times a factor. `doubt` is the last factor's own, as a share of it."""
        path, own = self.running * factors, self.doubt.deviation * abs(float(factors[-1]))
        wider = replace(self.doubt, deviation=math.hypot(own, doubt.deviation * path[-1] if doubt else 0))
        ahead = np.maximum(np.arange(1, len(path) + 1) - self.seen, 0) / max(len(path) - self.seen, 1)
        extra = (wider.margin - replace(wider, deviation=own).margin) * ahead
        at_latest = self.at_latest and self.at_latest * float(factors[-1])
        low, high = self.low * factors - extra, self.high * factors + extra
        return replace(self, running=path, low=low, high=high, doubt=wider, at_latest=at_latest)


def project(observer: Observer, history: History, period: Period, through: date) -> Projection:
    """`through` is the last complete day. Whatever the history holds after it is ignored."""
    series, timeline, metric = history.series, history.timeline, history.subject.metric
    adds_up, grain, calendar = is_flow(history.subject), history.subject.formula.resets, observer.workspace.calendar
    if grain and series.resets is not None and calendar.whole(grain, period.start) == period:
        # Over the whole of its month, a month to date is a plain sum.
        parts = {name: added(values, series.resets) for name, values in series.parts.items()}
        series, adds_up = replace(series, parts=parts, over_time="sum", resets=None), True
    start, length = timeline.span(period)
    begun = int(history.present[0]) if len(history.present) else len(series)
    now = min(timeline.step(through + timedelta(1)), start + length, len(series))
    seen = max(now - start, 0)
    if seen == length:
        facts = running(series, {name: values[start:now] for name, values in series.parts.items()})
        return Projection(facts, facts, facts, seen, Doubt(0.0, 1))
    if start + length - now > MOST_STEPS:
        raise InputError(f"{period} ends over {MOST_STEPS} {timeline.grain}s after the data, the limit. End it sooner.")
    if now - begun < _FEWEST_CYCLES * timeline.cycle + 2 or not np.isfinite(series.daily[begun:now]).any():
        wanted = f"{_FEWEST_CYCLES * timeline.cycle + 2} {timeline.grain}s"
        raise ShortHistoryError(f"A forecast needs {wanted} of {metric} up to {through}. Wait, or loosen the filter.")

    ahead = start + length - now + (_SPARE_DAYS if timeline.grain == "day" else 0)
    steps = range(begun, now + ahead)
    resets = np.array([bool(grain and calendar.begins(grain, timeline.day(step))) for step in steps])
    past = replace(series, parts={name: values[begun:now] for name, values in series.parts.items()}, resets=resets)
    runs = run_forecasts(past, rhythm_of(observer, history, begun, len(steps)), start - now, ahead)

    real, floor = runs.paths[-1, :length], np.nan_to_num(runs.paths[:, seen - 1 : seen]) if seen and adds_up else 0.0
    # An amount errs in proportion to what is still to come, and a rate or a balance in proportion to itself.
    scales = np.ones_like(runs.paths) if series.signed else np.abs(runs.paths - floor)
    doubts = _doubts(runs, scales, length)
    if not doubts or not np.isfinite(real[-1]):
        raise ShortHistoryError(f"{metric} has too little history to test a forecast of {period}. Choose nearer days.")
    if (at_latest := _if_a_break_lasts(runs, scales, length)) is not None:
        gaps = np.nan_to_num(runs.at_latest[-1, seen:length] - real[seen:])
        doubts = [each.reaching(gap) for each, gap in zip(doubts, gaps.tolist(), strict=True)]
    margins = np.array([*[0.0] * seen, *(each.margin for each in doubts)])
    least = -np.inf if series.signed else np.minimum(real, np.ravel(floor)[-1])
    earlier = {each: timeline.span(each) for each in earlier_periods(observer, period)}
    backtest = _backtest(runs, series, length, {each: (at - begun, count) for each, (at, count) in earlier.items()})
    remaining = {name: float(values[runs.skipped :][: length - seen].sum()) for name, values in runs.coming.items()}
    low, high = np.maximum(real - margins, least), real + margins
    return Projection(real, low, high, seen, doubts[-1], backtest, remaining, runs.weights, at_latest)


def earlier_periods(observer: Observer, period: Period) -> list[Period]:
    """The latest first."""
    periods = [period]
    for _ in range(_SHOWN_TRIALS):
        periods.append(observer.workspace.calendar.previous(periods[-1]))
    return periods[1:]


def _doubts(runs: Runs, scales: Floats, length: int) -> list[Doubt]:
    """For each step ahead. Beyond the furthest that the history can test, the error grows as a random walk's does."""
    errors = np.where(runs.recent[:, None], divide(runs.truth - runs.paths, scales), np.nan)
    doubts: list[Doubt | None] = []
    last, reach = None, 1
    for at in range(runs.seen, length):
        known, steps = np.isfinite(errors[:, at]), runs.skipped + at - runs.seen + 1
        spans = independent_spans(runs.origins[known], steps) if known.any() else 0
        if spans >= 2:
            last, reach = Doubt.of(errors[known, at], min(spans, forecasts.MOST_FREEDOM), forecasts.WILD_ERROR), steps
        size = float(scales[-1, at]) * math.sqrt(steps / reach)
        doubts.append(last and replace(last, deviation=last.deviation * size))
    # The first steps may be days on which the business is always closed.
    return [each or Doubt(0.0, 1) for each in doubts] if last else []


def _if_a_break_lasts(runs: Runs, scales: Floats, length: int) -> float | None:
    """Where the period lands at the last week's level, if that week stood unusually far from those before it."""
    breaks = divide(runs.at_latest - runs.paths, scales)[runs.recent, length - 1]
    usual = float(median(np.abs(breaks))[0]) * MAD_TO_DEVIATION
    return (
        float(runs.at_latest[-1, length - 1]) if abs(breaks[-1]) > forecasts.BREAK_DEVIATIONS * usual + 1e-9 else None
    )


def _backtest(runs: Runs, series: Series, length: int, earlier: Mapping[Period, tuple[int, int]]) -> Backtest | None:
    """`earlier` has each period's first step and its number of steps."""
    truth, own, rival = (each[:, length - 1] for each in (runs.truth, runs.paths, runs.run_rate))
    tested = runs.recent & np.isfinite(truth - own - rival) & (runs.origins >= runs.seen)
    if not tested.any():
        return None
    errors = (mean(np.abs(divide(each - truth, 1.0 if series.signed else truth))[tested]) for each in (own, rival))
    trials = {}
    for period, (first, count) in earlier.items():
        row = first + runs.seen - runs.skipped - int(runs.origins[0])
        if row >= 0 and runs.seen < count <= runs.paths.shape[1] and runs.recent[row]:
            trials[period] = float(runs.paths[row, count - 1]), float(runs.truth[row, count - 1])
    trials = {period: pair for period, pair in trials.items() if np.isfinite(pair).all()}
    spans = int(independent_spans(runs.origins[tested], length + runs.skipped))
    error, rival_error = map(float, errors)
    return Backtest(error, rival_error, series.over_time == "last", spans, trials)
