"""Explain the gap between two snapshots of a sum or a ratio by the few segments that moved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kpi.errors import InputError
from kpi.numerics.attribution import split_ratio
from kpi.numerics.lattice import Floats, Integers, Lattice, Mask
from kpi.numerics.ranges import NumberLine, find_cuts, follows_the_clock, is_numeric
from kpi.numerics.robust import divide
from kpi.numerics.search import Cause, claimed
from kpi.numerics.snapshot_changes import Amounts, Scale, Shares, ratio_scale
from kpi.numerics.snapshot_judge import find_movers
from kpi.policy import segments
from kpi.segment import Segment, Value

SOUGHT = 10


@dataclass(frozen=True, eq=False)
class Snapshots:
    """One entry for each leaf. `codes` has a column for each dimension, which indexes that dimension's values.

    `measures` has the rows actual and expected, or for a ratio: numerator, denominator, and their expected values.
    """

    dimensions: Mapping[str, Sequence[Value]]
    codes: Integers
    measures: Floats

    @property
    def is_ratio(self) -> bool:
        return len(self.measures) == 4


@dataclass(frozen=True)
class Mover:
    """`actual` and `expected` are the segment's own values. For a ratio, `rate` and `mix` make up `contribution`."""

    segment: Segment
    effect: Literal["rate", "mix", "volume"]
    contribution: float
    share: float | None
    actual: float | None
    expected: float | None
    rate: float | None
    mix: float | None
    overlaps: bool
    """Some of the segment's rows belong to another driver, and are counted only there."""


@dataclass(frozen=True)
class Explanation:
    """The drivers' contributions and `unexplained` add up to `actual - expected`."""

    actual: float
    expected: float
    drivers: tuple[Mover, ...]
    unexplained: float
    unexplained_share: float | None


def explain(snapshots: Snapshots, max_depth: int = 5, limit: int = SOUGHT) -> Explanation:
    """The segments that moved beyond the noise of the others, largest contribution first."""
    names, values, codes, measures = _with_ranges(snapshots)
    lattice = Lattice(codes, max_depth)
    actual, expected = _values(measures.sum(axis=1))
    if actual is None or expected is None:
        side = "actual" if actual is None else "expected"
        raise InputError(
            f"The {side} denominator adds up to zero, so the ratio has no value. Compare the sums instead."
        )
    # Causes beyond a small limit must still be found, or they would pass for noise.
    found = (_ratio_movers if snapshots.is_ratio else _amount_movers)(lattice, measures, max(limit, SOUGHT))
    sizes = np.abs(_contributions(_totals(found, measures))[0])
    found = [found[number] for number in np.argsort(-sizes[:-1], kind="stable")[:limit]]

    gap = actual - expected
    # Between segments that cancel exactly, the gap is a rounding error, and shares of it mean nothing.
    has_gap = abs(gap) > 1e-9 * max(abs(actual), abs(expected))
    totals = _totals(found, measures)
    contributions, rates = _contributions(totals)
    movers = []
    for number, each in enumerate(found):
        contribution = float(contributions[number])
        rate = None if rates is None else float(rates[number])
        mix = None if rate is None else contribution - rate
        movers.append(
            Mover(
                {names[at]: values[at][code] for at, code in zip(each.dimensions, each.codes, strict=True)},
                "volume" if rate is None or mix is None else "rate" if abs(rate) >= abs(mix) else "mix",
                contribution,
                contribution / gap if has_gap else None,
                *_values(totals[:, number]),
                rate=rate,
                mix=mix,
                overlaps=bool((lattice.codes[:, each.dimensions] == each.codes).all(axis=1).sum() > each.leaves.sum()),
            )
        )
    movers.sort(key=lambda mover: -abs(mover.contribution))
    if abs(rest := float(contributions[-1])) <= 1e-12 * abs(gap):
        return Explanation(actual, expected, tuple(movers), 0.0, 0.0 if has_gap else None)
    return Explanation(actual, expected, tuple(movers), rest, rest / gap if has_gap else None)


def _with_ranges(snapshots: Snapshots) -> tuple[list[str], list[Sequence[Value]], Integers, Floats]:
    """The names, values and codes of the dimensions and of their ranges, and the measures, without empty leaves."""
    present = snapshots.measures.any(axis=0)
    names, values = list(snapshots.dimensions), list(snapshots.dimensions.values())
    codes, measures = snapshots.codes[present], snapshots.measures[:, present]
    amount, exposure = (measures[::2].T, measures[1::2].T) if snapshots.is_ratio else (measures.T, None)
    volume = np.abs(amount if exposure is None else exposure)
    columns, is_bucketed = list(codes.T), False
    for at in [at for at, each in enumerate(values) if is_numeric(each)]:
        line = NumberLine(at, values[at], codes[:, at])
        found = find_cuts(line, np.delete(codes, at, axis=1), amount, exposure)
        for ranges in map(line.cut, found):
            names.append(names[at])
            values.append(ranges.values)
            columns.append(ranges.codes)
        recurs = np.all([np.bincount(codes[:, at], side) > 0 for side in volume.T], axis=0)[codes[:, at]]
        if volume[recurs].sum() < segments.LEAST_RECURRING * volume.sum():
            count = 1 if follows_the_clock(line, volume) else segments.BUCKETS
            buckets = line.cut(line.even_cuts(volume.sum(1), count).union(*found))
            values[at], columns[at], is_bucketed = buckets.values, buckets.codes, True
    codes = np.stack(columns, axis=1) if columns else codes
    if is_bucketed:
        codes, leaf = np.unique(codes, axis=0, return_inverse=True)
        measures = np.stack([np.bincount(leaf.ravel(), row) for row in measures], dtype=np.float64)
    return names, values, codes, measures


def _amount_movers(lattice: Lattice, measures: Floats, limit: int) -> list[Cause]:
    scale = Amounts(*measures)
    return _major(find_movers(lattice, scale, limit), scale, measures)


def _ratio_movers(lattice: Lattice, measures: Floats, limit: int) -> list[Cause]:
    """Segments whose own ratio moved, then those whose volume moved enough to shift the overall ratio."""
    by_volume = find_movers(lattice, Amounts(measures[1], measures[3]), limit)
    new = claimed([each for each in by_volume if not measures[3, each.leaves].any()], lattice.leaves)
    # A new segment has no rate to have moved from, and must not be blamed on the segments that it falls in.
    scale = ratio_scale(measures * ~new, lattice)
    by_rate = _major(_without(find_movers(lattice, scale, limit), new), scale, measures)
    candidates = by_rate + _without(by_volume, claimed(by_rate, lattice.leaves))
    sizes = np.abs(_contributions(_totals(candidates, measures))[0])
    noise = _ratio_noise(measures, ~claimed(candidates, lattice.leaves), counted=isinstance(scale, Shares))
    least = max(segments.MIX_DEVIATIONS * noise, segments.MINOR_SHARE * sizes.max())
    return [each for number, each in enumerate(candidates) if number < len(by_rate) or sizes[number] > least]


def _ratio_noise(measures: Floats, calm: Mask, *, counted: bool) -> float:
    """The deviation that the calm leaves put into the overall ratio, and for a rate at least that of counting."""
    top, base, expected_top, expected_base = measures
    overall = expected_top.sum() / expected_base.sum()
    residuals = (top - base * divide(expected_top, expected_base, overall))[calm]
    least = abs(base.sum()) * max(overall * (1 - overall), 0) if counted else (1e-9 * top.sum()) ** 2
    return float(np.sqrt(max((residuals**2).sum(), least)) / abs(base.sum()))


def _major(found: list[Cause], scale: Scale, measures: Floats) -> list[Cause]:
    """Without the side effects that are beyond noise, but are not why the total moved."""
    if not found:
        return []
    sizes = np.abs(_contributions(_totals(found, measures))[0][:-1])
    changes = np.abs(scale.totals(_totals(found, scale.columns)[:, :-1]).change)
    sharp = segments.SHARP_SUM if isinstance(scale, Amounts) else segments.SHARP_RATIO
    major = (sizes >= segments.MINOR_SHARE * sizes.max()) | (changes >= sharp * min(changes[sizes.argmax()], 1))
    return [each for each, is_major in zip(found, major, strict=True) if is_major]


def _without(found: list[Cause], taken: Mask) -> list[Cause]:
    trimmed = (replace(each, leaves=each.leaves & ~taken) for each in found)
    return [each for each in trimmed if each.leaves.any()]


def _totals(found: list[Cause], columns: Floats) -> Floats:
    """A column of sums for each segment, and last for the rest."""
    groups = [*(each.leaves for each in found), ~claimed(found, columns.shape[1])]
    return np.stack([columns[:, leaves].sum(axis=1) for leaves in groups], axis=1)


def _contributions(totals: Floats) -> tuple[Floats, Floats | None]:
    """Each group's contribution and, for a ratio, the part of it that is rate."""
    if len(totals) == 2:
        return totals[0] - totals[1], None
    attribution = split_ratio(*totals)
    return attribution.contribution, attribution.rate


def _values(totals: Floats) -> tuple[float | None, float | None]:
    if len(totals) == 2:
        return float(totals[0]), float(totals[1])
    top, base, expected_top, expected_base = totals.tolist()
    return top / base if base else None, expected_top / expected_base if expected_base else None
