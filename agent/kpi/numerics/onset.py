"""The day on which a change began."""

import numpy as np

from kpi.numerics.robust import Floats
from kpi.policy import baseline


def strongest_run(deviates: Floats) -> tuple[float, int, int]:
    """The days that stand furthest above zero together: how far, the first, and the one after the last.

    >>> strongest_run(np.array([0.0, 3, 3, np.nan, 3, 3, -1]))
    (6.0, 1, 6)
    """
    steps, cap = np.flatnonzero(~np.isnan(deviates)), baseline.LARGEST_DAILY_DEVIATE
    if not len(steps):
        return 0.0, 0, len(deviates)
    sums = np.append(0, np.cumsum(np.clip(deviates[steps], -cap, cap)))
    lengths = np.arange(len(sums))[None, :] - np.arange(len(sums))[:, None]
    strength = np.where(lengths > 0, (sums[None, :] - sums[:, None]) / np.sqrt(np.maximum(lengths, 1)), -np.inf)
    first, after = np.unravel_index(strength.argmax(), strength.shape)
    return float(strength.max()), int(steps[first]), int(steps[after - 1]) + 1


def find_onset(deviates: Floats, start: int, stop: int) -> int:
    """The first day of the run that stands out most from `start` up to `stop`, or earlier if days before it are alike.

    `deviates` are each day's distance from its expected value, positive in the direction of the change.

    >>> find_onset(np.array([0.0, 1, -1, 0, 0, 4, 5, 4]), start=3, stop=8)
    5
    """
    steps = start + np.flatnonzero(~np.isnan(deviates[start:stop]))
    if not len(steps):
        return start
    _, first, after = strongest_run(deviates[steps])
    level = float(np.median(deviates[steps[first:after]]))
    earlier = np.flatnonzero(~np.isnan(deviates[:start]))[::-1]
    if first > 0 or level <= 0 or not len(earlier):
        return int(steps[first])
    # The log-likelihood ratio that a day stood at the run's level rather than at its expected value.
    gains = np.cumsum(level * (np.clip(deviates[earlier], -level / 2, level) - level / 2))
    return int(earlier[gains.argmax()] if gains.max() > baseline.EARLIER_START_NATS else steps[0])
