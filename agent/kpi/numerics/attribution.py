"""Split the change in a ratio exactly among segments, and each segment's part into rate and mix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kpi.numerics.lattice import Floats


@dataclass(frozen=True, eq=False)
class Attribution:
    """One entry for each group, in the ratio's own units. All of `rate` and `mix` add up to the ratio's change."""

    rate: Floats
    mix: Floats

    @property
    def contribution(self) -> Floats:
        return self.rate + self.mix


def split_ratio(
    numerator: ArrayLike, denominator: ArrayLike, expected_numerator: ArrayLike, expected_denominator: ArrayLike
) -> Attribution:
    """Attribute `sum(numerator) / sum(denominator)`, less its expected value, to disjoint groups.

    Each argument has one entry for each segment and then, last, one for the rest, which may be zero.

    A group's rate part is the change in its own ratio, on the volume that it both had and was due. Its mix part comes
    from volume beyond or short of its due, whose ratio differs from the expected overall one. So a new or vanished
    segment is all mix, and a flood of visits that don't buy is mix in the segment that it flooded.

    If either total denominator is zero the ratio has no change to split, and every part is NaN.
    """
    top, base, expected_top, expected_base = (
        np.asarray(each, np.float64) for each in (numerator, denominator, expected_numerator, expected_denominator)
    )
    if not base.sum() or not expected_base.sum():
        return Attribution(np.full(len(top), np.nan), np.full(len(top), np.nan))
    overall = expected_top.sum() / expected_base.sum()
    growth = _common_growth(base, expected_base)
    due = growth * expected_base
    # The expected terms cancel over all groups, so the sum is exact whatever the growth.
    whole = (top - overall * base) - growth * (expected_top - overall * expected_base)
    shared = np.where(np.abs(base) < np.abs(due), base, due)
    rate = shared * (_ratio(top, base) - _ratio(expected_top, expected_base))
    rate = np.where((base == 0) & (expected_base == 0), whole, rate)
    return Attribution(rate / base.sum(), (whole - rate) / base.sum())


def _common_growth(base: Floats, expected_base: Floats) -> float:
    """The growth in volume that is no segment's doing: that of the rest, or else of the steadiest segment.

    Measuring against the total's growth would charge one segment's flood to all the others, whose shares it shrinks.
    A small rest can grow wildly, so the result is kept between no growth and the total's.
    """
    growths = base[expected_base != 0] / expected_base[expected_base != 0]
    growth = growths[-1] if expected_base[-1] else growths[np.abs(growths - 1).argmin()]
    return float(np.clip(growth, *sorted((1.0, base.sum() / expected_base.sum()))))


def _ratio(top: Floats, base: Floats) -> Floats:
    ratio: Floats = np.divide(top, base, out=np.zeros_like(top), where=base != 0)
    return ratio
