"""Averages and spreads that a few wild values can't move. NaN stands for no value throughout."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kpi.policy import noise

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

MAD_TO_DEVIATION = 1.4826
"""A normal variable's deviation over its median distance from the centre."""
MEDIAN_SQUARE = 0.455
"""The median of a standard normal variable's square."""
MEDIAN_ERROR = 1.25
"""The standard error of a normal sample's median over that of its mean."""
_LOST_TO_TRIMMING = 1.03
"""Makes up for the ordinary errors that `spread` trims along with the outliers."""


def median(values: Floats, axis: int = -1) -> Floats:
    """The median along an axis, which is kept. `np.nanmedian` is many times slower, and warns of empty slices.

    >>> median(np.array([4.0, np.nan, 1.0, 2.0, 100.0])).tolist()
    [3.0]
    """
    ordered = np.sort(values, axis=axis)
    count = (~np.isnan(values)).sum(axis=axis, keepdims=True)
    lower = np.take_along_axis(ordered, np.maximum(count - 1, 0) // 2, axis)
    return (lower + np.take_along_axis(ordered, count // 2, axis)) / 2


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = math.nan) -> Floats:
    """The quotient, or `otherwise` where the divisor is zero.

    >>> divide([1, 1], [4, 0], 0.0).tolist()
    [0.25, 0.0]
    """
    top, bottom = np.asarray(top, dtype=float), np.asarray(bottom, dtype=float)
    quotient: Floats = np.full(np.broadcast(top, bottom).shape, float(otherwise))
    np.divide(top, bottom, out=quotient, where=bottom != 0)
    return quotient


def mean(values: Floats, axis: int = -1) -> Floats:
    return divide(np.nansum(values, axis=axis), (~np.isnan(values)).sum(axis=axis))


def spread(errors: Floats, floor: ArrayLike = 0.0) -> Floats:
    """The root mean square along the last axis, leaving out the errors that are outliers among the rest."""
    sizes = np.abs(errors)
    scale = median(sizes)[..., 0] * MAD_TO_DEVIATION
    limit = noise.TRIMMED_DEVIATIONS * np.maximum(scale, floor)
    return np.sqrt(mean(np.where(sizes <= limit[..., None], sizes**2, np.nan))) * _LOST_TO_TRIMMING


def as_normal(t: ArrayLike, freedom: ArrayLike) -> Floats:
    """The normal deviate that is as rare as Student's `t`, by Wallace's approximation.

    >>> round(float(as_normal(2.228, 10)), 2)
    1.96
    """
    t, freedom = np.asarray(t, dtype=float), np.asarray(freedom, dtype=float)
    deviate: Floats = np.sign(t) * (8 * freedom + 1) / (8 * freedom + 3) * np.sqrt(freedom * np.log1p(t**2 / freedom))
    return deviate


def as_student(z: float, freedom: float) -> float:
    """The inverse of `as_normal`."""
    return math.sqrt(freedom * math.expm1((z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom))
