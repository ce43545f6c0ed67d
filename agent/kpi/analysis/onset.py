"""The day on which a change began."""

import numpy as np

from kpi.analysis.robust import Floats

_LARGEST_DAILY_DEVIATE = 6.0


def find_onset(deviates: Floats, start: int, stop: int) -> int:
    """The first day of the run of days that stands out most, among the runs that touch `start` up to `stop`.

    `deviates` are each day's distance from its expected value, positive in the direction of the change.
    """
    known = ~np.isnan(deviates[:stop])
    # Capped, so that the worst day of a long incident doesn't outweigh its start.
    capped = np.clip(np.nan_to_num(deviates[:stop]), -_LARGEST_DAILY_DEVIATE, _LARGEST_DAILY_DEVIATE)
    sums, counts = (np.concatenate([[0], np.cumsum(each)]) for each in (capped, known))
    firsts, stops = np.arange(stop)[:, None], np.arange(start + 1, stop + 1)[None, :]
    strength = (sums[stops] - sums[firsts]) / np.sqrt(np.maximum(counts[stops] - counts[firsts], 1))
    strength = np.where((firsts < stops) & known[firsts], strength, -np.inf)
    return int(strength.max(axis=1).argmax()) if known.any() else start
