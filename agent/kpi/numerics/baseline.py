"""What a series shows on ordinary days: its level, weekday and trend, fitted without its unusual days.

Every function works on many windows at once, shaped (windows, weeks, weekdays). For a weekly or monthly series a
"week" is one value.
"""

from dataclasses import dataclass

import numpy as np

from kpi.numerics.robust import MAD_TO_DEVIATION, MEDIAN_ERROR, Floats, Mask, divide, mean, median
from kpi.policy import baseline


@dataclass(frozen=True)
class Fit:
    """Steps are counted from the first day after the window, so the window's own days have negative steps."""

    level: Floats
    centre: Floats
    slope: Floats
    signed: bool

    def at(self, steps: np.ndarray, trend: float = 1.0) -> Floats:
        """The expected values, shaped (windows, steps), with the given fraction of the fitted trend."""
        weekday = steps % self.level.shape[1]
        values: Floats = self.level[:, weekday] + trend * self.slope[:, weekday] * (steps - self.centre[:, weekday])
        return values if self.signed else np.maximum(values, 0)


def windows_before(series: Floats, origins: np.ndarray, weeks: int, cycle: int) -> Floats:
    """The weeks before each origin, with NaN for days before the series begins.

    >>> windows_before(np.arange(9.0), np.array([3]), weeks=2, cycle=2).tolist()
    [[[nan, 0.0], [1.0, 2.0]]]
    """
    length = weeks * cycle
    padded = np.concatenate([np.full(length, np.nan), series])
    return padded[origins[:, None] + np.arange(length)].reshape(len(origins), weeks, cycle)


def ordinary_days(windows: Floats, signed: bool) -> Mask:
    """Which days are in line with the rest of their window. A whole week can be out of line when no one day is."""
    closed = ~(np.abs(windows) > 0).any(axis=1, keepdims=True)
    # Square roots make busy and quiet weekdays about equally noisy.
    values = np.where(closed, np.nan, windows if signed else np.sqrt(windows))
    week = np.arange(values.shape[1], dtype=float)[None, :, None]
    weekly = median(values - median(values, 1), 2)
    level = values - _repeated_median_slope(weekly[..., 0])[:, None, None] * week
    residuals = level - median(level, 1)

    flat = (len(values), 1, -1)
    size = median(np.abs(values).reshape(flat))
    daily = np.fmax(median(np.abs(residuals).reshape(flat)) * MAD_TO_DEVIATION, baseline.LEAST_DAILY_SPREAD * size)
    # Where most days are zero the median spread is too, and every event would look like an outlier.
    sparse = mean(np.where(np.isnan(values), np.nan, values == 0).reshape(flat))[..., None] > baseline.SPARSE_SHARE
    daily = np.where(sparse, median(np.where(values == 0, np.nan, np.abs(values)).reshape(flat)), daily)
    odd_day = np.abs(residuals) > baseline.ODD_DAY_DEVIATIONS * daily

    by_week = median(residuals, 2)
    by_week = by_week - median(by_week, 1)
    between = np.fmax(median(np.abs(by_week), 1) * MAD_TO_DEVIATION, daily * MEDIAN_ERROR / np.sqrt(values.shape[2]))
    odd_week = np.abs(by_week) > baseline.ODD_WEEK_DEVIATIONS * between
    kept: Mask = ~np.isnan(windows) & ~odd_day & ~odd_week
    # A weekday with no ordinary day keeps all of its days, since it needs some level.
    return kept | (~np.isnan(windows) & ~kept.any(axis=1, keepdims=True))


def fit(windows: Floats, kept: Mask, signed: bool, memory: float) -> Fit:
    """Weighted least squares on the kept days. A doubtful trend or weekday pattern is shrunk away.

    The trend and the pattern come from the whole window. The level comes from its end: a week's weight in it halves
    over the fraction `memory` of the window.
    """
    _, weeks, cycle = windows.shape
    steps = np.arange(-weeks * cycle, 0, dtype=float).reshape(1, weeks, cycle)
    weights = kept.astype(float)
    values = np.where(kept, windows, 0.0)
    level = divide((weights * values).sum(1), weights.sum(1))
    centre = divide((weights * steps).sum(1), weights.sum(1), 0.0)
    level = np.where(np.isnan(level), mean(level)[:, None], level)

    # A trend moves each weekday in proportion to its level, unless the metric can be negative.
    proportion = np.ones_like(level) if signed else np.nan_to_num(divide(level, level.mean(1, keepdims=True)))
    regressor = (steps - centre[:, None]) * proportion[:, None]
    gaps = np.where(kept, values - level[:, None], 0.0)
    information = (weights * regressor**2).sum((1, 2))
    slope = divide((weights * regressor * gaps).sum((1, 2)), information, 0.0)
    # Days of one week move together, so the slope's error is taken between weeks.
    weekly = (weights * regressor * (gaps - slope[:, None, None] * regressor)).sum(2)
    used = kept.any(2).sum(1)
    variance = divide((weekly**2).sum(1) * used, information**2 * np.maximum(used - 2, 1), 0.0)
    slope *= divide(slope**2, slope**2 + baseline.TREND_DOUBT * variance, 0.0)
    slope *= used >= baseline.FEWEST_WEEKS_FOR_TREND

    residuals = (gaps - slope[:, None, None] * regressor) * kept
    recent = weights * 0.5 ** (np.arange(weeks)[::-1] / (weeks * memory))[None, :, None]
    lately = divide((recent * residuals).sum((1, 2)), (recent * proportion[:, None]).sum((1, 2)), 0.0)
    level = _shrunk_pattern(level, residuals, kept) + lately[:, None] * proportion
    return Fit(level, centre, slope[:, None] * proportion, signed)


def _shrunk_pattern(level: Floats, residuals: Floats, kept: Mask) -> Floats:
    """The weekdays' levels, drawn together by as much of their difference as noise would explain."""
    noise = mean(divide((residuals**2).sum(1), kept.sum(1) * np.maximum(kept.sum(1) - 1.0, 0)))
    common = level.mean(1, keepdims=True)
    between = divide(((level - common) ** 2).sum(1), level.shape[1] - 1.0)
    kept_share = np.where((level == 0).any(1), 1.0, np.clip(1 - np.nan_to_num(divide(noise, between)), 0, 1))
    shrunk: Floats = common + kept_share[:, None] * (level - common)
    return shrunk


def _repeated_median_slope(weekly: Floats) -> Floats:
    week = np.arange(weekly.shape[1], dtype=float)
    slopes = divide(weekly[:, :, None] - weekly[:, None, :], week[:, None] - week[None, :])
    enough = (~np.isnan(weekly)).sum(1) > baseline.FEWEST_WEEKS_FOR_TREND
    return np.where(enough, np.nan_to_num(median(median(slopes)[..., 0])[:, 0]), 0.0)
