"""A peak that came at this time in every earlier year, and is missing from the period."""

import numpy as np

from kpi.analyses.diagnosis.observations import Observations
from kpi.numerics.expectation import Forecast
from kpi.numerics.season import ALIGNMENTS, DATE_RULES, EarlierYears, missed_peak
from kpi.policy import seasons


def find_missed_peak(seen: Observations) -> tuple[float, EarlierYears] | None:
    """The value that earlier years pointed to, and those years."""
    movement = seen.movement
    if movement.actual is None or not movement.expected or not movement.variation or movement.reference.period:
        return None
    peaks = [
        (due, years)
        for years in seen.earlier_years
        if (due := missed_peak(years, movement.actual, movement.expected, movement.variation)) is not None
        and _was_due(seen, years)
    ]
    return max(peaks, key=lambda each: each[1].gaps.min(), default=None)


def _was_due(seen: Observations, years: EarlierYears) -> bool:
    """Whether the peak belongs inside this period. One that falls a few days outside it this year was not missed."""
    movement, series, timeline = seen.movement, seen.history.series, seen.history.timeline
    if timeline.grain != "day":
        return True
    length, expectation = movement.expectation.length, movement.expectation
    had_holidays = all(series.holidays[origin : origin + length].any() for origin in years.origins)
    if had_holidays and not series.holidays[movement.start : movement.stop].any():
        return False
    due = Forecast(series, years.origins, expectation.weeks).days(np.arange(length), expectation.method)
    excess = np.nan_to_num(series.evaluate(series.days(years.origins, length)) - series.evaluate(due))
    tops = [timeline.day(int(step)) for step in years.origins + excess.argmax(1)]
    rules = [rule for rule in ALIGNMENTS if all(rule(tops[0], top.year) == top for top in tops)]
    # Last year's day may recur by its date or by its weekday. The period must hold it by every rule that fits.
    year = tops[0].year + round((seen.period.start - tops[0]).days / 365)
    if fitting := [rule for rule in rules if rule is not ALIGNMENTS[0]]:
        return all(rule(tops[0], year) in seen.period for rule in fitting)
    # A peak of several days has no one top day. It must fill the period, or lie well inside it.
    is_wide = (excess > seasons.PEAK_LEFT * excess.max(1, keepdims=True)).mean() >= seasons.WIDE_PEAK
    return bool(is_wide) or all(rule(top, year) in seen.period for top in tops for rule in DATE_RULES)
