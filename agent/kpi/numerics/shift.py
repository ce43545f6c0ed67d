"""A change that has lasted: a step to a new level, or a fade towards one."""

from dataclasses import dataclass

import numpy as np

from kpi.numerics.robust import Floats, divide, median
from kpi.policy import changes


@dataclass(frozen=True)
class Shift:
    start: int
    size: float
    """How far the values stand from their old course at the end."""
    is_gradual: bool


def find_shift(
    values: Floats, week: int, starts: range, direction: int | None, *, centred: bool = False
) -> Shift | None:
    """The step or fade, from one of `starts` to the end, that fits best. `centred` values are zero before it.

    >>> find_shift(np.array([9.0] * 6 + [8, 7, 6, 5, 4, 3]), 1, range(3, 10), -1).start
    6
    """
    steps = np.flatnonzero(np.isfinite(values))
    if len(steps) < 4 or not len(starts):
        return None
    # A running median drops spikes and keeps the edge of a step.
    around = np.clip(np.arange(len(steps))[:, None] + np.arange(-(week // 2), week // 2 + 1), 0, len(steps) - 1)
    smooth = median(values[steps][around])[:, 0]
    limit = changes.SPIKE_DEVIATIONS * np.median(np.abs(values[steps] - smooth))
    known = np.clip(values[steps], smooth - limit, smooth + limit)

    lengths = np.array([1, *(weeks * week for weeks in changes.FADE_WEEKS)])
    first, length = (each.ravel() for each in np.meshgrid(np.array(starts), lengths))
    shapes = np.clip((steps - first[:, None] + 1) / length[:, None], 0, 1)
    best, least = None, np.inf
    for terms in (0,) if centred else (1, 2):
        course = np.linalg.qr(np.vander(steps.astype(float), terms))[0]
        left, own = known - course @ (course.T @ known), shapes - shapes @ course @ course.T
        sizes = divide(own @ left, (own**2).sum(1), 0.0)
        misfit = np.maximum(left @ left - sizes * (own @ left), 1e-12)
        # Days of one week move together, so each further term must pay for itself in weeks.
        cost = len(steps) / week * np.log(misfit) + changes.COST_OF_A_TERM * (terms + (length > 1))
        cost[(sizes == 0) | (sizes * (direction or 0) < 0)] = np.inf
        if cost[at := int(cost.argmin())] < least:
            least, best = cost[at], Shift(int(first[at]), float(sizes[at] * shapes[at, -1]), bool(length[at] > 1))
    return best
