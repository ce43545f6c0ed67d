"""The error of a gap between two groups, and how much of a gap in a ratio is their mix."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kpi.numerics.placebo import Doubt
from kpi.numerics.robust import Floats, divide
from kpi.policy import comparisons


@dataclass(frozen=True)
class Moments:
    """Of some amounts over a group's units: how many units, each amount's sum, and the sums of their products."""

    count: float
    sums: Floats
    products: Floats

    def variance(self, value_of: Callable[[Floats], float]) -> float:
        """Of a function of the amounts' means, by the delta method."""
        means = self.sums / self.count
        covariance = (self.products - self.count * np.outer(means, means)) / (self.count - 1)
        steps = 1e-5 * np.where(means, np.abs(means), 1.0)
        slopes = np.array([value_of(means + step) - value_of(means - step) for step in np.diag(steps)]) / (2 * steps)
        return max(float(slopes @ covariance @ slopes) / self.count, 0.0)


def doubt_between_units(first: Moments, second: Moments, value_of: Callable[[Floats], float]) -> Doubt:
    """Welch's error, or the pooled one if that is larger: a small arm that missed the few big spenders looks steady."""
    variances = [each.variance(value_of) for each in (first, second)]
    spread = sum(variance**2 / (each.count - 1) for variance, each in zip(variances, (first, second), strict=True))
    pooled = variances[0] * first.count / second.count + variances[1] * second.count / first.count
    return Doubt(math.sqrt(max(sum(variances), pooled)), sum(variances) ** 2 / spread if spread else 1)


def jackknife(estimates: Floats) -> Doubt | None:
    """From the estimate with each block of days left out in turn.

    >>> round(jackknife(np.array([2.5, 2.0, 1.5])).deviation, 3)  # The mean of 1, 2 and 3.
    0.577
    """
    known = estimates[np.isfinite(estimates)]
    return Doubt(math.sqrt((len(known) - 1) * known.var()), len(known) - 1) if len(known) > 2 else None


def planned_share(first: float, second: float) -> float | None:
    """The first arm's share in the design that the counts fit, or None if they fit none.

    >>> planned_share(5030, 4970), planned_share(9010, 990), planned_share(5250, 4750)
    (0.5, 0.9, None)
    """
    total = first + second
    for smaller in comparisons.DESIGNS:
        share = smaller if first < second else 1 - smaller
        if abs(first - share * total) <= comparisons.SAMPLE_RATIO_Z * math.sqrt(total * share * (1 - share)):
            return share
    return None


@dataclass(frozen=True)
class Mix:
    """Arrays have a row for each of two groups and a column for each stratum."""

    weights: Floats
    rates: Floats
    mix: Floats
    within: Floats
    """With `mix`, it adds up to the first group's ratio less the second's."""

    @property
    def overlap(self) -> float:
        """The smaller of the two groups' shares in the strata that both have."""
        return float((self.weights * (self.weights != 0).all(0)).sum(1).min())


def split_mix(numerators: Floats, denominators: Floats) -> Mix:
    """Kitagawa's split, which is the same whichever group comes first. A stratum that one group lacks is all mix.

    >>> found = split_mix(np.array([[8.0, 10], [2, 40]]), np.array([[80.0, 20], [20, 80]]))
    >>> round(float(found.mix.sum()), 2), round(float(found.within.sum()), 2)
    (-0.24, 0.0)
    """
    sizes = denominators.sum(1, keepdims=True)
    weights, rates = divide(denominators, sizes), divide(numerators, denominators)
    within = np.nan_to_num(weights.mean(0) * (rates[0] - rates[1]))
    first, second = divide(numerators, sizes)
    return Mix(weights, rates, first - second - within, within)
