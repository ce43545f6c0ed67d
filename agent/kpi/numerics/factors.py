"""Split a metric's change among the metrics that it is a product or a sum of."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from kpi.numerics.robust import Floats, divide

MOST_FACTORS = 4


@dataclass(frozen=True)
class Identity:
    """`scale` times each factor to the power of its sign or, if `additive`, the sum of each times its sign."""

    signs: Mapping[str, int]
    additive: bool
    scale: float = 1.0

    def of(self, values: Mapping[str, float]) -> float:
        if self.additive:
            return sum(sign * values[name] for name, sign in self.signs.items())
        above, below = (math.prod(values[name] for name in self.signs if self.signs[name] == side) for side in (1, -1))
        return float(divide(self.scale * above, below))

    def split(self, actual: Mapping[str, float], expected: Mapping[str, float]) -> dict[str, float]:
        """Each factor's effect, averaged over every order of changing them, so that the effects add up."""
        orders = list(permutations(self.signs))
        effects = dict.fromkeys(self.signs, 0.0)
        for order in orders:
            values = dict(expected)
            for name in order:
                before = self.of(values)
                values[name] = actual[name]
                effects[name] += (self.of(values) - before) / len(orders)
        return effects


def find_identity(whole: Floats, factors: Mapping[str, Floats]) -> Identity | None:
    """The product or sum of all of `factors` that gives `whole` on every day, however the metrics were defined."""
    stacked = np.stack([whole, *factors.values()])
    stacked = stacked[:, (np.isfinite(stacked) & (stacked != 0)).all(0)]
    if stacked.shape[1] <= len(factors) or len(factors) > MOST_FACTORS:
        return None
    for signs in product((1, -1), repeat=len(factors)):
        column = np.array(signs, dtype=float)[:, None]
        if np.allclose((column * stacked[1:]).sum(0), stacked[0], rtol=1e-6):
            return Identity(dict(zip(factors, signs, strict=True)), additive=True)
        scales = stacked[0] / (stacked[1:] ** column).prod(0)
        if np.allclose(scales, scales[0], rtol=1e-6, atol=0):
            return Identity(dict(zip(factors, signs, strict=True)), additive=False, scale=float(scales[0]))
    return None
