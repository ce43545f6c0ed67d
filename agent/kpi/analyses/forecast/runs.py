"""The forecast of a period to date, made from every earlier step, beside what then came."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from kpi.numerics.baseline import windows_before
from kpi.numerics.expectation import Parts, Series
from kpi.numerics.forecast import Paths, Rhythm, forecast_paths
from kpi.numerics.robust import Floats, Mask, divide, mean
from kpi.policy import forecasts

_RUN_RATE_CYCLES = 4


@dataclass(frozen=True)
class Runs:
    """Arrays have a row for each origin, the real one last, and a column for each step of a period.

    Each holds the metric from the period's start to that step. At its origin `seen` steps are over, or else the
    period begins `skipped` steps later.
    """

    origins: np.ndarray
    recent: Mask
    """Which origins count in the backtest."""
    seen: int
    skipped: int
    paths: Floats
    at_latest: Floats
    run_rate: Floats
    truth: Floats
    coming: Parts
    """Each part's coming steps, from the real origin."""
    weights: Mapping[str, float]


def run_forecasts(past: Series, rhythm: Rhythm, start: int, ahead: int) -> Runs:
    """`start` is the period's first step, counted from the end of `past`, whose `resets` cover the steps ahead too."""
    count, seen, skipped = len(next(iter(past.parts.values()))), max(-start, 0), max(start, 0)
    origins = np.arange(rhythm.cycle, count + 1)
    steps = origins[:, None] + np.arange(ahead)
    before = {name: windows_before(values, origins, 1, seen + 1)[:, 0, 1:] for name, values in past.parts.items()}

    def to_date(coming: Parts) -> Floats:
        return running(past, {name: np.hstack([before[name], each[:, skipped:]]) for name, each in coming.items()})

    truth = to_date(
        {name: np.pad(each, (0, ahead), constant_values=np.nan)[steps] for name, each in past.parts.items()}
    )
    truth[:, seen:][steps[:, skipped:] >= count] = np.nan
    recent = origins >= min(max(count - forecasts.BACKTEST_YEARS * max(rhythm.year, 12), 2 * rhythm.cycle), count)

    ways = [{name: forecast_paths(values, ahead, rhythm) for name, values in past.parts.items()}]
    lately = {
        name: mean(windows_before(each, origins, 1, _RUN_RATE_CYCLES * rhythm.cycle))
        for name, each in past.parts.items()
    }
    if past.over_time == "last" and past.resets is not None:
        # A balance may wander, or keep returning to a level as a rolling sum does. The backtest tells which.
        ways = [
            *ways[: not past.resets.any()],
            {name: _balance(each, ahead, rhythm, past.resets) for name, each in past.parts.items()},
        ]
        lately = {name: _carried_on(each)[origins - 1, None] for name, each in past.parts.items()}
    tried = [(way, to_date({name: each.values for name, each in way.items()})) for way in ways]
    best, paths = min(tried, key=lambda pair: float(np.nansum(np.abs(pair[1] - truth)[recent])))
    at_latest = to_date({name: each.at_latest for name, each in best.items()})
    run_rate = to_date({name: np.repeat(each, ahead, 1) for name, each in lately.items()})
    coming, weights = {name: each.values[-1] for name, each in best.items()}, next(iter(best.values())).weights
    return Runs(origins, recent, seen, skipped, paths, at_latest, run_rate, truth, coming, weights)


def running(series: Series, days: Parts) -> Floats:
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


def added(totals: Floats, resets: Mask) -> Floats:
    """What each step adds to a balance or a running total."""
    totals = _carried_on(totals)
    return np.where(resets[: len(totals)], totals, np.diff(totals, prepend=np.nan))


def _balance(totals: Floats, ahead: int, rhythm: Rhythm, resets: Mask) -> Paths:
    """From the forecast of what each step adds."""
    paths = forecast_paths(added(totals, resets), ahead, rhythm)
    both, total = np.stack([paths.values, paths.at_latest]), _carried_on(totals)[paths.origins - 1]
    for step in range(ahead):
        both[..., step] = total = np.where(resets[paths.origins + step], 0, total) + both[..., step]
    return replace(paths, values=both[0], at_latest=both[1])
