"""How much more one span of days holds than another merely by its length and its weekdays."""

import numpy as np

from kpi.numerics.robust import Floats, median
from kpi.policy import bridges

_DAYS_IN_MONTH = 365.25 / 12
_SHORTEST_MONTH = 28


def day_factor(values: Floats, span: tuple[int, int], other: tuple[int, int], cycle: int = 7) -> float:
    """What `other` is multiplied by to be like `span`. Each is a first step and a length. Swapping them inverts it.

    >>> weeks = np.tile([2.0, 2, 2, 2, 2, 1, 1], 10)
    >>> day_factor(weeks, (63, 1), (62, 1)), day_factor(weeks, (63, 7), (49, 14))
    (2.0, 0.5)
    """
    sizes = np.abs(values)
    usual = _weekdays(sizes, span, cycle) + _weekdays(sizes, other, cycle)
    if cycle == 1 or np.isnan(usual).any():
        return span[1] / other[1]
    due = [usual[np.arange(start, start + length) % cycle] / 2 for start, length in (span, other)]
    worth = np.array([each.sum() for each in due])
    if min(span[1], other[1]) >= _SHORTEST_MONTH:
        months = np.round(np.array([span[1], other[1]]) / _DAYS_IN_MONTH)
        days = np.nan_to_num(np.concatenate([sizes[start : start + length] for start, length in (span, other)]))
        ordinary = np.concatenate(due)
        worth += months * (days - ordinary)[days > bridges.LUMP_TIMES * ordinary].sum() / months.sum()
    return float(worth[0] / worth[1]) if worth.all() else span[1] / other[1]


def _weekdays(sizes: Floats, span: tuple[int, int], cycle: int) -> Floats:
    """The median of each weekday over the span, and over the weeks before it where it is short."""
    stop = span[0] + span[1]
    steps = np.arange(max(min(span[0], stop - bridges.WEEKDAY_WEEKS * cycle), 0), stop)
    by_weekday = np.where(steps % cycle == np.arange(cycle)[:, None], sizes[steps], np.nan)
    return median(by_weekday)[:, 0]
