"""The day on which a change began."""

import numpy as np

from kpi.numerics.robust import Floats

_LARGEST_DAILY_DEVIATE = 6.0
_EARLIER_START_NATS = 2.0


def find_onset(deviates: Floats, start: int, stop: int) -> int:
    """The first day of the run that stands out most from `start` up to `stop`, or earlier if days before it are alike.

    `deviates` are each day's distance from its expected value, positive in the direction of the change.
    """
    steps = start + np.flatnonzero(~np.isnan(deviates[start:stop]))
    if not len(steps):
        return start
    # Capped, so that the worst day of a long incident doesn't outweigh its start.
    sums = np.append(0, np.cumsum(np.clip(deviates[steps], -_LARGEST_DAILY_DEVIATE, _LARGEST_DAILY_DEVIATE)))
    lengths = np.arange(len(sums))[None, :] - np.arange(len(sums))[:, None]
    strength = np.where(lengths > 0, (sums[None, :] - sums[:, None]) / np.sqrt(np.maximum(lengths, 1)), -np.inf)
    first, after = np.unravel_index(strength.argmax(), strength.shape)
    level = float(np.median(deviates[steps[first:after]]))
    earlier = np.flatnonzero(~np.isnan(deviates[:start]))[::-1]
    if first > 0 or level <= 0 or not len(earlier):
        return int(steps[first])
    # The log-likelihood ratio that a day stood at the run's level rather than at its expected value.
    gains = np.cumsum(level * (np.clip(deviates[earlier], -level / 2, level) - level / 2))
    return int(earlier[gains.argmax()] if gains.max() > _EARLIER_START_NATS else steps[0])
