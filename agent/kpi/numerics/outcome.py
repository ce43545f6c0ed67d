"""Dimensions that restate a metric. "Cancellations rose because status = cancelled" explains nothing."""

from dataclasses import dataclass

import numpy as np

from kpi.numerics.lattice import Integers
from kpi.numerics.robust import Floats, Mask, divide
from kpi.policy import drivers


@dataclass(frozen=True, eq=False)
class Outcome:
    """By leaf, a metric's amount and what that is out of: a ratio's denominator, or the rows of a sum."""

    amount: Floats
    out_of: Floats
    is_ratio: bool
    is_count: bool

    def restated_by(self, codes: Integers, tie: str | None) -> Mask:
        """For each value of a dimension, whether it restates the metric.

        `tie` is `value` if the dimension is made from the column that the metric aggregates, and `condition` if the
        metric's definition tests it.
        """
        hits, tries = (np.bincount(codes, each).astype(float) for each in (np.abs(self.amount), self.out_of))
        everything = np.ones(len(hits), bool)
        if (tries > 0).sum() < 2 or not hits.any():
            return ~everything
        if self.is_ratio:
            # An average by bands of its own column moves only by mix. A sum by such bands still says where it fell.
            excludes = tries[hits == 0].sum() >= drivers.LEAST_EXCLUDED * tries.sum()
            if (tie == "value" and not self.is_count) or (tie and excludes):
                return everything
        elif hits.max() >= drivers.SATURATED * hits.sum() and tries[hits.argmax()] < drivers.RARE_OUTCOME * tries.sum():
            return everything
        if not self._is_part():
            return ~everything
        if _explained_share(hits, tries) >= drivers.DETERMINED_SHARE:
            return everything
        always: Mask = (hits >= drivers.SATURATED * tries) & (tries >= drivers.FEWEST_ROWS_FOR_OUTCOME)
        return always if hits.sum() < drivers.RARE_OUTCOME * tries.sum() else ~everything

    def _is_part(self) -> bool:
        """Whether the amount is a part of what it is out of."""
        is_within = bool(((self.amount >= 0) & (self.amount <= self.out_of * (1 + 1e-9))).all())
        return is_within and (self.is_ratio or bool((self.amount % 1 == 0).all()))


def _explained_share(hits: Floats, tries: Floats) -> float:
    """The share of a yes or no outcome's variance that lies between the values, adjusted for their number.

    >>> _explained_share(np.array([0.0, 40.0]), np.array([460.0, 40.0]))
    1.0
    """
    within = (hits * (1 - divide(hits, tries, 0.0))).sum()
    whole = hits.sum() * (1 - hits.sum() / tries.sum())
    freedom = tries.sum() - (tries > 0).sum()
    return float(1 - divide(within * (tries.sum() - 1), whole * freedom, 1.0)) if freedom > 0 else 0.0
