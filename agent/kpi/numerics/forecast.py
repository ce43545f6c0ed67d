"""The coming steps of one series, forecast from every earlier date at once, so that the backtest is the method itself.

A forecast is the recent level times the weekday pattern and the calendar's factor. Five corrections are added:
what the same days did in earlier years and in earlier months, the trend, the last week, and settling back to the
longer average. Their weights are learnt from the forecasts whose outcome was known by then.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kpi.numerics.baseline import windows_before
from kpi.numerics.robust import MAD_TO_DEVIATION, Floats, divide, mean, median
from kpi.policy import forecasts

_EARLIER_YEARS = 3
_EARLIER_MONTHS = 6
_FEWEST_MONTHS = 3
_MONTH = 365.25 / 12
_CORRECTIONS = ("year", "month", "trend", "latest", "settling")


@dataclass(frozen=True)
class Rhythm:
    """`cycle` and `year` are numbers of steps. The rest has an entry for each step, past and coming, of daily data."""

    cycle: int
    year: int
    holidays: Sequence[str] = ()
    """A name, or an empty string."""
    month_days: Sequence[int] = ()
    """The day of the month, with -1 for its last."""


@dataclass(frozen=True)
class Paths:
    """A row for each origin, which is the first step not yet seen. The last is the real forecast."""

    origins: np.ndarray
    values: Floats
    at_latest: Floats
    """The same, if the last week's level were to last."""
    weights: dict[str, float]
    """Of the corrections in the real forecast, by name. One with no data weighs nothing."""


def forecast_paths(series: Floats, length: int, rhythm: Rhythm) -> Paths:
    """`series` has NaN where nothing is known, and must hold a whole cycle."""
    signed, cycle = bool((series < 0).any()), rhythm.cycle
    origins = np.arange(cycle, len(series) + 1)
    steps = origins[:, None] + np.arange(length)
    factors = np.ones(len(series) + length) if signed else _calendar_factors(series, length, rhythm)
    special = factors[: len(series)] != 1
    ordinary = np.where(special, np.nan, series)
    level, trend, latest, settling = _ordinary_paths(ordinary, origins, length, cycle, signed)

    outcomes = np.pad(ordinary, (0, length), constant_values=np.nan)[steps]
    size = np.ones((len(origins), 1)) if signed else level.mean(1, keepdims=True)
    misses = divide(outcomes - level, size)
    years = [back * rhythm.year for back in range(1, _EARLIER_YEARS + 1) if rhythm.year > 1]
    months = [round(back * _MONTH) for back in range(1, _EARLIER_MONTHS + 1) if cycle > 1]
    year, month = median(_earlier(misses, years), 0)[0] * size, mean(_earlier(misses, months), 0) * size
    corrections = np.nan_to_num(np.stack([year, month, trend, latest, settling], axis=1))
    weights = _learnt_weights(divide(corrections.mean(2), size, 0.0), mean(misses), length)
    values = (level + np.einsum("oc,ocs->os", weights, corrections)) * factors[steps]
    lasting = (1 - weights[:, [_CORRECTIONS.index("latest")]]) * latest - weights[:, [-1]] * settling
    at_latest = values + np.nan_to_num(lasting) * factors[steps]
    least = -np.inf if signed else 0
    in_use = weights[-1] * corrections[-1].any(1)
    named = dict(zip(_CORRECTIONS, in_use.tolist(), strict=True))
    return Paths(origins, np.maximum(values, least), np.maximum(at_latest, least), named)


def _ordinary_paths(
    series: Floats, origins: np.ndarray, length: int, cycle: int, signed: bool
) -> tuple[Floats, Floats, Floats, Floats]:
    """The recent level with its weekday pattern, and what the trend, the last week and settling would each add."""
    weeks = forecasts.PATTERN_CYCLES
    windows = windows_before(series, origins, weeks, cycle)
    if cycle > 1:
        windows = _without_odd_days(windows, signed)
    known = ~np.isnan(windows)
    usual = mean(windows, 1)
    usual = np.where(np.isnan(usual), mean(usual)[:, None], usual)
    # A change of level moves each weekday in proportion, unless the series can be negative.
    shape = np.ones_like(usual) if signed else divide(usual, usual.mean(1, keepdims=True), 1.0)
    gaps, exposure = np.nan_to_num(windows - usual[:, None]).sum(2), (known * shape[:, None]).sum(2)
    age = np.arange(weeks, 0, -1) - 0.5
    recent = 0.5 ** (age / forecasts.LEVEL_HALF_LIFE)
    shift = divide(gaps @ recent, exposure @ recent, 0.0)[:, None]
    apart = divide(exposure @ age, exposure.sum(1), 0.0)[:, None] - age
    slope = divide((gaps * apart).sum(1), (exposure * apart**2).sum(1), 0.0)[:, None]
    lag = divide(exposure @ (recent * age), exposure @ recent, 0.0)[:, None]
    last = divide(gaps[:, -1:] - shift * exposure[:, -1:], exposure[:, -1:], 0.0)

    ahead, phase = (np.arange(length) + 0.5) / cycle, np.arange(length) % cycle
    shape = shape[:, phase]
    return usual[:, phase] + shift * shape, slope * (lag + ahead) * shape, last * shape, -shift * shape


def _without_odd_days(windows: Floats, signed: bool) -> Floats:
    """Each day is held near what its weekday and its week would suggest. A sparse series is left as it is."""
    usual = median(windows, 1)
    if signed:
        due, size = usual + median(windows - usual, 2), np.ones_like(usual)
    else:
        due, size = usual * np.nan_to_num(median(divide(windows, usual), 2), nan=1.0), np.sqrt(usual)
    typical = median(np.abs(divide(windows - due, size)).reshape(len(windows), 1, -1)) * MAD_TO_DEVIATION
    is_sparse = ((windows == 0) & (windows != usual)).mean((1, 2), keepdims=True) > 0.1
    with np.errstate(invalid="ignore"):
        limit = np.where((typical > 0) & (size > 0) & ~is_sparse, forecasts.ODD_DAY_DEVIATIONS * typical * size, np.inf)
    held: Floats = np.clip(windows, due - limit, due + limit)
    return held


def _earlier(misses: Floats, lags: Sequence[int]) -> Floats:
    """For each lag and origin, how the level missed from so many steps earlier, as far as was known at the origin."""
    earlier = np.full((max(len(lags), 1), *misses.shape), np.nan)
    for at, lag in enumerate(lags):
        earlier[at, lag:, :lag] = misses[:-lag, :lag]
    return earlier


def _learnt_weights(corrections: Floats, misses: Floats, length: int) -> Floats:
    """For each origin, a ridge regression of the misses that had ended by then, drawn towards the policy's weights."""
    prior = np.array([getattr(forecasts, f"{name.upper()}_WEIGHT") for name in _CORRECTIONS])
    corrections = corrections * ~np.isnan(misses)[:, None] * (prior > 0)
    left = np.nan_to_num(misses) - corrections @ prior

    def so_far(terms: Floats) -> Floats:
        totals: Floats = np.concatenate([np.zeros((length, *terms.shape[1:])), terms.cumsum(0)])[: len(terms)]
        return totals

    gram, pull = so_far(corrections[:, :, None] * corrections[:, None]), so_far(corrections * left[:, None])
    noise = divide(so_far(left**2), so_far(np.ones(len(left))), 0.0)
    ridge = forecasts.PRIOR_SPANS * length * noise
    system = gram + np.where(ridge > 0, ridge, 1)[:, None, None] * np.eye(len(prior))
    weights: Floats = np.clip(prior + np.linalg.solve(system, pull[..., None])[..., 0], 0, 1)
    return weights


def _calendar_factors(series: Floats, length: int, rhythm: Rhythm) -> Floats:
    """How each holiday and each marked day of the month stands to an ordinary day, judged by those before it."""
    factors, count = np.ones(len(series) + length), len(series)
    if rhythm.cycle == 1:
        return factors
    names = np.array(rhythm.holidays[: len(factors)] if len(rhythm.holidays) else [""] * len(factors))
    ordinary = np.where(names[:count] == "", series, np.nan)
    earlier = windows_before(ordinary, np.arange(count), 4, 7)[:, :, 0]
    ratios = np.pad(divide(series, median(earlier)[:, 0]), (0, length), constant_values=np.nan)
    if len(rhythm.month_days):
        factors = _month_day_factors(np.where(names == "", ratios, np.nan), np.array(rhythm.month_days[: len(factors)]))

    by_weekday = mean(windows_before(ordinary, np.array([count]), forecasts.PATTERN_CYCLES, 7)[0], 0)
    usual = by_weekday[(np.arange(len(factors)) - count) % 7]
    # A holiday that falls on a weekend changes less than one on a working day.
    is_typical = np.abs(divide(usual, median(by_weekday)) - 1) < 0.1
    holidays = np.flatnonzero(names != "")
    for step in holidays if forecasts.HOLIDAY_WEIGHT else ():
        before = holidays[(holidays < step) & ~np.isnan(ratios[holidays])]
        before = before[is_typical[before] == is_typical[step]]
        namesakes = before[names[before] == names[step]]
        like = ratios[namesakes] if len(namesakes) else np.append(ratios[before], 1.0)
        factors[step] = 1 + forecasts.HOLIDAY_WEIGHT * (float(median(like)[0]) - 1) + 1e-9
    return factors


def _month_day_factors(ratios: Floats, month_days: np.ndarray) -> Floats:
    factors = np.ones(len(ratios))
    noise = float(median(np.abs(ratios - 1))[0]) * MAD_TO_DEVIATION
    for day in np.unique(month_days):
        steps = np.flatnonzero(month_days == day)
        earlier = windows_before(ratios[steps], np.arange(len(steps)), _EARLIER_MONTHS, 1)[..., 0]
        typical, seen = median(earlier)[:, 0], (~np.isnan(earlier)).sum(1)
        scatter = np.fmax(median(np.abs(earlier - typical[:, None]))[:, 0] * MAD_TO_DEVIATION, noise)
        clear = divide(np.abs(typical - 1) * np.sqrt(seen), scatter + 1e-9) > forecasts.MONTH_DAY_DEVIATIONS
        factors[steps] = np.where(clear & (seen >= _FEWEST_MONTHS), typical, 1)
    return factors
