"""Judge segments by their own history.

Two questions are kept apart. Whether a segment moved at all is asked of its own week-to-week variation. Which of the
segments that moved describes the change best is asked of one likelihood that they all share, because variances
estimated from a dozen weeks are too rough to rank by.
"""

from typing import Literal

import numpy as np

from kpi.numerics.contrast import Sides
from kpi.numerics.lattice import Cuboid, Lattice
from kpi.numerics.measure import Blocks, Measure
from kpi.numerics.robust import Floats, Mask, divide
from kpi.policy import segments


class HistoryJudge:
    """A `Judge` for the search. For a ratio it watches both the rate and the share of the denominator."""

    def __init__(self, lattice: Lattice, blocks: Blocks, unnamed: Mask, usual_error: float) -> None:
        """`unnamed`, by leaf and dimension, marks values that can't be a driver. `usual_error` is the metric's own."""
        self._lattice, self._blocks, self._unnamed, self._usual_error = lattice, blocks, unnamed, usual_error
        self.measure = Measure(blocks)
        self.weight = None
        if blocks.exposure is not None:
            self.weight = Measure(Blocks(blocks.exposure, None, blocks.expected_exposure, anchored=blocks.anchored))
        self._broad: tuple[Mask | None, bool] = None, False
        self._nameable: dict[Cuboid, Mask] = {}

    def evidence(self, cuboid: Cuboid, remaining: Mask) -> Floats:
        sides = self.measure.sides(cuboid, remaining)
        evidence = self._weigh(self.measure, cuboid, sides, self.is_stormy(remaining))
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

    def moved(self, cuboid: Cuboid, segment: int, remaining: Mask) -> Literal[-1, 0, 1]:
        """The direction in which one segment's own measure left its usual range, without a search's penalty."""
        shifts = self.measure.shifts(cuboid, self.measure.sides(cuboid, remaining), np.array([segment]))
        return 0 if abs(shifts.z[0]) < segments.MOVED_DEVIATIONS else 1 if shifts.z[0] > 0 else -1

    def is_routine(self, cuboid: Cuboid, segment: int, remaining: Mask) -> bool:
        """Whether most weeks have a segment of this cuboid that stands out as much, as with many small values."""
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

    def is_stormy(self, remaining: Mask) -> bool:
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
