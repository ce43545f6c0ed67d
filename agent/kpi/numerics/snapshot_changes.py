"""How far each leaf moved between two snapshots, on a scale where leaves of any size can be compared."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from kpi.numerics.lattice import Floats, Lattice, Mask
from kpi.numerics.robust import divide
from kpi.policy import noise


@dataclass(frozen=True, eq=False)
class Changes:
    """`sampling` is the variance that a change would have if the measure counted independent events."""

    change: Floats
    sampling: Floats

    @property
    def comparable(self) -> Mask:
        return np.isfinite(self.sampling)


class Scale(Protocol):
    """A way to compare a measure with its expected value, for leaves and for whole segments alike."""

    columns: Floats
    """The measure's additive parts, a row for each part and a column for each leaf."""
    volume: Floats
    """Each leaf's weight in a segment's value."""
    least_dispersion: float
    """The multiple of the sampling variance that is there for certain."""
    leaves: Changes

    def totals(self, columns: Floats) -> Changes:
        """The changes of segments, from their sums of `columns`."""


class Amounts:
    """Sums and counts. A change is relative to the larger side, so vanishing is -1 and appearing is 1."""

    def __init__(self, actual: Floats, expected: Floats) -> None:
        self.volume = np.maximum(np.abs(actual), np.abs(expected))
        self.columns = np.stack([actual - expected, np.abs(actual), np.abs(expected)])
        self.least_dispersion = _counting_noise(actual, expected)
        self._typical = float(np.median(self.volume[self.volume > 0])) if self.volume.any() else 1.0
        self.leaves = self.totals(self.columns)

    def totals(self, columns: Floats) -> Changes:
        gap, actual, expected = columns
        larger = np.maximum(actual, expected)
        # A relative change saturates, and would make little of a hundredfold spike in a noisy file.
        leap = larger / (noise.LEAP * (np.minimum(actual, expected) + self._typical))
        stretch = 1 + np.log(np.clip(leap, 1, np.e**2))
        return Changes(divide(gap, larger, 0) * stretch, divide(2.0, larger, np.inf))


class Averages:
    """Ratios of any two amounts, such as revenue per order. A change is relative, as for amounts."""

    def __init__(self, columns: Floats) -> None:
        self.volume = np.abs(columns[1])
        self.columns = columns
        self.least_dispersion = 0.0
        self.leaves = self.totals(columns)

    def totals(self, columns: Floats) -> Changes:
        top, base, expected_top, expected_base = columns
        actual, expected = divide(top, base, 0), divide(expected_top, expected_base, 0)
        larger = np.maximum(np.abs(actual), np.abs(expected))
        sampling = divide(1.0, np.abs(base), np.inf) + divide(1.0, np.abs(expected_base), np.inf)
        return Changes(divide(actual - expected, larger, 0), np.where(larger > 0, sampling, np.inf))


class Shares:
    """Successes out of trials. A change is in the arcsine of the rate's root, whose noise is alike at any rate."""

    def __init__(self, columns: Floats, lattice: Lattice) -> None:
        top, base, expected_top, expected_base = self.columns = columns
        self.volume = base
        self.least_dispersion = _counting_noise(top, expected_top)
        typical = _typical_rates(lattice, expected_top, expected_base)
        trials = noise.PRIOR_EVENTS / np.minimum(typical, 1 - typical)
        self.leaves = self.totals(np.stack([top, base, expected_top + trials * typical, expected_base + trials]))

    def totals(self, columns: Floats) -> Changes:
        top, base, expected_top, expected_base = columns
        # Freeman and Tukey's form, which stays centred on zero down to a fraction of one expected success.
        actual = (_angle(top / (base + 1)) + _angle((top + 1) / (base + 1))) / 2
        expected = _angle((base * divide(expected_top, expected_base, 0) + 0.25) / (base + 0.5))
        sampling = (divide(1.0, base, np.inf) + divide(1.0, expected_base, np.inf)) / 4
        return Changes(actual - expected, sampling)


def ratio_scale(columns: Floats, lattice: Lattice) -> Scale:
    """The scale for rows of numerators, denominators, expected numerators and expected denominators."""
    tops, bases = columns[::2], columns[1::2]
    counted = _whole(columns[:2]) and (columns >= 0).all() and (tops.sum(axis=1) <= bases.sum(axis=1)).all()
    if counted and np.maximum(tops - bases, 0).sum() <= noise.MOST_EXCESS_SUCCESSES * tops.sum():
        return Shares(np.stack([np.minimum(*columns[:2]), bases[0], np.minimum(*columns[2:]), bases[1]]), lattice)
    return Averages(columns)


def _typical_rates(lattice: Lattice, top: Floats, base: Floats) -> Floats:
    """Each leaf's rate as its values predict it, fitted one dimension after another."""
    odds = np.full(len(top), (top.sum() + 0.5) / (base.sum() - top.sum() + 0.5))
    for cuboid in sorted(lattice.singles, key=lambda each: each.size):
        predicted = cuboid.total(base * odds / (1 + odds))
        successes, trials = cuboid.total(top), cuboid.total(base)
        more = (successes + noise.PRIOR_EVENTS) / (predicted + noise.PRIOR_EVENTS)
        fewer = (trials - successes + noise.PRIOR_EVENTS) / (trials - predicted + noise.PRIOR_EVENTS)
        odds *= (more / fewer)[cuboid.index]
    rates: Floats = np.clip(odds / (1 + odds), 1e-12, 1 - 1e-12)
    return rates


def _angle(rate: Floats) -> Floats:
    angle: Floats = np.arcsin(np.sqrt(np.clip(rate, 0, 1)))
    return angle


def _whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def _counting_noise(actual: Floats, expected: Floats) -> float:
    """Whole numbers are at least as noisy as counts. A fractional expectation may be a forecast with no noise."""
    return (1.0 if _whole(expected) else 0.5) if _whole(actual) else 0.0
