"""Judge segments by their own history.

Two questions are kept apart. Whether a segment moved at all is asked of its own week-to-week variation. Which of the
segments that moved describes the change best is asked of one likelihood that they all share, because variances
estimated from a dozen weeks are too rough to rank by.
"""

import numpy as np

from kpi.numerics.contrast import Sides
from kpi.numerics.lattice import Cuboid, Lattice
from kpi.numerics.measure import Blocks, Measure
from kpi.numerics.robust import Floats, Mask, divide
from kpi.numerics.search import Cause
from kpi.policy import segments


class HistoryJudge:
    """A `Judge` and a `Gauge`. For a ratio it watches both the rate and the share of the denominator."""

    def __init__(self, lattice: Lattice, blocks: Blocks, unnamed: Mask, usual_error: float, size: Floats) -> None:
        """`unnamed`, by leaf and dimension, marks values that can't be a driver. `usual_error` is the metric's own."""
        # A segment that opened has no usual size, so it counts at its present share of the volume.
        now = np.abs((blocks.amount if blocks.exposure is None else blocks.exposure)[:, 0])
        now = now * divide(size.sum(), now.sum(), 0.0)
        self.size: Floats = np.where(size < segments.OPENED_SHARE * now, now, size)
        self._lattice, self._blocks, self._unnamed, self._usual_error = lattice, blocks, unnamed, usual_error
        self.measure = Measure(blocks)
        self.weight = None
        if blocks.exposure is not None:
            self.weight = Measure(Blocks(blocks.exposure, None, blocks.expected_exposure, anchored=blocks.anchored))
        self._broad: tuple[Mask | None, bool] = None, False
        self._nameable: dict[Cuboid, Mask] = {}

    def evidence(self, cuboid: Cuboid, remaining: Mask) -> Floats:
        sides = self.measure.sides(cuboid, remaining)
        evidence = self._weigh(self.measure, cuboid, sides, self.is_broad(remaining))
        evidence = np.maximum(evidence, self._weigh_alone(cuboid, sides, remaining))
        if self.weight:
            shares = self.weight.sides(cuboid, remaining)
            evidence += self._weigh(self.weight, cuboid, shares, False) * self._mix_matters(sides)
        return np.where(self.can_name(cuboid), evidence, 0.0)

    def can_name(self, cuboid: Cuboid) -> Mask:
        if cuboid not in self._nameable:
            self._nameable[cuboid] = self._unnamed[cuboid.example][:, list(cuboid.dimensions)].sum(1) == 0
        return self._nameable[cuboid]

    def accept(self, leaves: Mask) -> None:
        """Nothing to note: every comparison is made among the leaves that remain."""

    def change(self, leaves: Mask, others: Mask) -> float:
        """From -1 to 1, as between snapshots, so that a closed station doesn't dwarf one that halved."""
        change = self.measure.change_of(leaves) - (self.measure.change_of(others) if others.any() else 0.0)
        return change if self.measure.signed else float(-np.sign(change) * np.expm1(-abs(change)))

    def deviate(self, cuboid: Cuboid, leaves: Mask, others: Mask) -> float:
        sides, segment = self.measure.sides(cuboid, leaves | others), cuboid.index[[leaves.argmax()]]
        return float(self.measure.shifts(cuboid, sides, segment).z[0])

    def own_share(self, leaves: Mask, others: Mask) -> float:
        """How much of the leaves' change the others don't share."""
        change = self.measure.change_of(leaves)
        common = self.measure.change_of(others) if others.any() else 0.0
        return float(np.clip(1 - divide(common, change, 0.0), 0, 1))

    def narrowed(self, cause: Cause, others: Mask) -> Cause:
        """The one part of a cause that moved, if its other parts held. A parent can win on its steadier history."""
        parent = self._lattice.cuboid(cause.dimensions)
        parts = []
        for cuboid in self._lattice.finer(parent) if parent and not cause.members else ():
            within = self.measure.sides(cuboid, cause.leaves)
            for segment in np.argsort(-self.measure.rough_nats(within) * self.can_name(cuboid), kind="stable")[:2]:
                part = cause.leaves & (cuboid.index == segment)
                if self.can_name(cuboid)[segment] and (z := self._apart(cuboid, part, cause.leaves & ~part, others)):
                    codes = self._lattice.codes[part.argmax(), list(cuboid.dimensions)]
                    parts.append((z, Cause(cuboid.dimensions, tuple(codes.tolist()), part)))
        return max(parts, key=lambda each: each[0])[1] if parts else cause

    def _apart(self, cuboid: Cuboid, part: Mask, rest: Mask, others: Mask) -> float:
        """How surely a part left the rest of its parent. It is zero unless that rest is large and held."""
        if not part.any() or self.size[rest].sum() < segments.HELD_COVER * self.size[part | rest].sum():
            return 0.0
        change, held = self.change(part, others), self.change(rest, others)
        has_mix = self.weight is not None and abs(self.weight.change_of(rest)) > segments.PARENT_LEAN
        if has_mix or abs(held) >= segments.PARENT_LEAN * abs(change):
            return 0.0
        makes_it = abs(held) * self.size[rest].sum() < segments.HELD_SHARE * abs(change) * self.size[part].sum()
        z = self.deviate(cuboid, part, rest) * np.sign(change)
        return float(z) if makes_it and z >= segments.PART_DEVIATIONS else 0.0

    def is_routine(self, cuboid: Cuboid, segment: int, remaining: Mask) -> bool:
        """Whether most weeks have a segment of this cuboid that stands out as much, as with many small values."""
        if self._weigh_alone(cuboid, self.measure.sides(cuboid, remaining), remaining)[segment] > segments.LEAST_NATS:
            return False
        for measure in filter(None, (self.measure, self.weight)):
            shifts = measure.shifts(cuboid, measure.sides(cuboid, remaining), np.array([segment]))
            z, has_closed = abs(shifts.z[0]), not measure.signed and shifts.change[0] < np.log(segments.CLOSED_SHARE)
            if z > segments.MOVED_DEVIATIONS and (
                has_closed or z > segments.RARER_THAN_ROUTINE * measure.routine_z(cuboid, remaining)
            ):
                return False
        return True

    def _weigh(self, measure: Measure, cuboid: Cuboid, sides: Sides, broad: bool) -> Floats:
        evidence, penalty = np.zeros(cuboid.size), self._lattice.penalty(cuboid)
        rough = measure.rough_nats(sides)
        which = np.argsort(-rough, kind="stable")[: min(segments.CANDIDATES, int((rough > penalty / 2).sum()))]
        if len(which):
            shifts = measure.shifts(cuboid, sides, which)
            # Either side of a contrast would pass its test. The one that left its own baseline is the one that moved.
            lead = np.sign(shifts.z) * shifts.change - np.abs(shifts.rest_change)
            stands_out = (shifts.z**2 / 2 > penalty + segments.HISTORY_NATS) & (lead > 0)
            if broad:  # When all that remains has moved, the segments to name are those that went much further.
                stands_out = (np.abs(shifts.z) > segments.MOVED_DEVIATIONS) & (
                    lead > segments.BROAD_LEAD * np.abs(shifts.rest_change)
                )
            evidence[which] = shifts.nats * (stands_out & shifts.is_new)
        return evidence

    def _weigh_alone(self, cuboid: Cuboid, sides: Sides, remaining: Mask) -> Floats:
        """Large segments by their own history. Set against the rest, a steady one is hidden by one wild neighbour."""
        evidence = np.zeros(cuboid.size)
        if len(cuboid.dimensions) > 1:
            return evidence
        share = divide(cuboid.total(self.size * remaining), self.size.sum(), 0.0)
        which = np.flatnonzero((share >= segments.JUDGED_ALONE) & (share <= segments.LARGEST_PARENT))
        if len(which):
            shifts, z = self.measure.shifts(cuboid, sides, which), self.measure.own_z(sides.rows(which))
            # Only the part of its change that is beyond the rest's counts.
            beyond = np.clip(1 - np.abs(divide(shifts.rest_change, shifts.change, 1.0)), 0, 1)
            evidence[which] = (z * beyond) ** 2 / 2 * shifts.is_new
        return evidence

    def is_broad(self, remaining: Mask) -> bool:
        """Whether the remaining leaves, taken together, are beyond the metric's usual variation."""
        if self._broad[0] is not remaining:
            limit = segments.BROAD_DEVIATIONS * self._usual_error
            self._broad = remaining, abs(self.measure.excess_of(remaining)) > limit
        return self._broad[1]

    def _mix_matters(self, sides: Sides) -> Mask:
        """A shift in share moves a ratio only if the segment's rate differs from the rest's."""
        reference = self._blocks.reference
        share = divide(sides.exposure, sides.exposure + sides.rest_exposure, 0.0)
        shift = share[:, 0] - share @ reference / reference.sum()
        block = np.where(shift[:, None] > 0, np.arange(len(reference)) == 0, reference)
        own = divide((sides.amount * block).sum(1), (sides.exposure * block).sum(1), 0.0)
        rest = divide((sides.rest_amount * block).sum(1), (sides.rest_exposure * block).sum(1), 0.0)
        matters: Mask = np.abs(shift * (own - rest)) > self._usual_error
        return matters
