"""How much of a gap the same days of earlier years account for."""

import calendar
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from kpi.numerics.expectation import Expectation, Forecast, Method, Series, Variation
from kpi.numerics.robust import Floats, divide, mean, median, spread
from kpi.policy import seasons


class EarlierYears(NamedTuple):
    """Spans of earlier years that one rule aligns with the period, and their gaps, latest first."""

    origins: np.ndarray
    gaps: Floats
    is_guess: bool
    """Whether the rule only guesses at a holiday's."""


@dataclass(frozen=True)
class Season:
    """`gaps` are the earlier years' own, latest first: relative, or absolute for a metric that can be negative."""

    origins: tuple[int, ...]
    gaps: tuple[float, ...]
    expected: float
    share: float
    accounts: bool


def _same_date(day: date, year: int) -> date:
    return date(year, day.month, min(day.day, calendar.monthrange(year, day.month)[1]))


def _nearest_weekday(day: date, year: int) -> date:
    near = _same_date(day, year)
    return near + timedelta((day.weekday() - near.weekday() + 3) % 7 - 3)


def _same_weekday_of_month(day: date, year: int) -> date:
    """The fourth Thursday for a fourth Thursday, as many holidays are set.

    >>> _same_weekday_of_month(date(2024, 11, 28), 2023)
    datetime.date(2023, 11, 23)
    """
    first = date(year, day.month, 1)
    return first + timedelta((day.weekday() - first.weekday()) % 7 + (day.day - 1) // 7 * 7)


def _same_weekday_from_month_end(day: date, year: int) -> date:
    last = date(year, day.month, calendar.monthrange(year, day.month)[1])
    weeks = (calendar.monthrange(day.year, day.month)[1] - day.day) // 7
    return last - timedelta((last.weekday() - day.weekday()) % 7 + weeks * 7)


Alignment = Callable[[date, int], date]
HOLIDAY_RULES: tuple[Alignment, ...] = (_same_weekday_of_month, _same_weekday_from_month_end)
DATE_RULES: tuple[Alignment, ...] = (_nearest_weekday, _same_date)
ALIGNMENTS = (*DATE_RULES, *HOLIDAY_RULES)


def earlier_gaps(series: Series, origins: np.ndarray, length: int, weeks: int, method: Method) -> Floats:
    """How far earlier spans stood from the ordinary days before each of them."""
    return gaps_between(series, series.value(origins, length), Forecast(series, origins, weeks).value(length, method))


def gaps_between(series: Series, actual: Floats, expected: Floats) -> Floats:
    return actual - expected if series.signed else divide(actual, expected) - 1


def best_season(
    alignments: Iterable[EarlierYears], actual: float, expected: float, variation: Variation
) -> Season | None:
    """The alignment of earlier years that comes nearest to `actual`. All of the years are aligned by one rule."""
    candidates = []
    for origins, gaps, is_guess in alignments:
        known = np.isfinite(gaps)
        if known.any():
            typical = _typical(gaps[known], is_guess)
            seasonal = expected + typical if variation.scale.offset is None else expected * (1 + typical)
            share = (seasonal - expected) / (actual - expected) if actual != expected else 0.0
            remainder = variation.widened(np.sqrt(1 + 1 / known.sum())).z(actual, seasonal)
            is_usual = abs(remainder) < seasons.REMAINDER_DEVIATIONS
            most = seasons.MOST_SHARE if known.sum() > 1 else seasons.MOST_SHARE_OF_ONE_YEAR
            accounts = seasons.AMPLE_SHARE <= share <= most or (share >= seasons.LEAST_SHARE and is_usual)
            candidates.append(
                Season(tuple(origins[known].tolist()), tuple(gaps[known].tolist()), seasonal, share, accounts)
            )
    gap = actual - expected if variation.scale.offset is None else float(divide(actual, expected, 1.0)) - 1
    return min(
        candidates, key=lambda each: (not each.accounts, np.abs(np.subtract(each.gaps, gap)).mean()), default=None
    )


def missed_peak(years: EarlierYears, actual: float, expected: float, variation: Variation) -> float | None:
    """The value that earlier years pointed to, if each of them had a peak and the period has little of one."""
    is_relative = variation.scale.offset is not None
    lifts = years.gaps * (expected if is_relative else 1)
    if len(lifts) < 2 or lifts.min() < seasons.LEAST_PEAK * abs(expected):
        return None
    is_missed = variation.z(actual, expected + lifts.min()) < -seasons.MISSED_Z
    stands_out = variation.z(expected + lifts.min(), expected) > seasons.MISSED_Z
    is_gone = actual - expected < seasons.PEAK_LEFT * lifts.min()
    return expected + _typical(lifts, False) if is_missed and stands_out and is_gone else None


def could_be_a_season(series: Series, origin: int, gap: float, expectation: Expectation) -> bool:
    """Whether one year's gap is more than that year's noise, and went away again, unlike that of a shop that opened."""
    length, week = expectation.length, series.cycle
    stride = -(-length // week) * week
    near = origin + stride * np.arange(-seasons.NEIGHBOURS, seasons.NEIGHBOURS + 1)
    near = near[(near >= 0) & (near + length <= expectation.start) & (near != origin)]
    values = series.value(near, length)
    changes = gaps_between(series, values[1:], values[:-1])
    if week > 1 and np.isfinite(changes).any() and abs(gap) < seasons.BEYOND_ITS_YEAR * spread(changes) / np.sqrt(2):
        return False
    month = seasons.RETURNED_WEEKS * week if week > 1 else 1
    later = series.daily[origin + length : expectation.start]
    later = mean(later[: len(later) // month * month].reshape(-1, month))
    before = median(mean(series.daily[max(origin - 2 * month, 0) : origin][None]))
    return not len(later) or not (gaps_between(series, later, before) / gap > 1 / 2).all()


def _typical(gaps: Floats, is_guess: bool) -> float:
    """The median or, of two years, the milder: one year's incident must not pass for a season.

    A guessed rule must hold in every year, since the first Wednesday of January is sometimes New Year's Day.
    """
    if len(gaps) == 2 or is_guess:
        return float(gaps[np.abs(gaps).argmin()]) if gaps.min() * gaps.max() > 0 else 0.0
    return float(np.median(gaps))
