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

_CANDIDATES = 200
_GATE_NATS = 2.0
"""What a segment's own history must say for it, beyond the penalty for the search."""
_STORM_DEVIATIONS = 2.5
_RARER = 1.1
_CLOSED = np.log(0.01)
"""A steady segment that falls to a hundredth is worth a word, however many others have lately."""


class HistoryJudge:
    """A `Judge` for the search. For a ratio it watches both the rate and the share of the denominator."""

    def __init__(self, lattice: Lattice, blocks: Blocks, unnamed: Mask, usual_error: float) -> None:
        """`unnamed`, by leaf and dimension, marks values that can't be a driver. `usual_error` is the metric's own."""
        self._lattice, self._blocks, self._unnamed, self._usual_error = lattice, blocks, unnamed, usual_error
        self.measure = Measure(blocks)
        self.weight = None
        if blocks.exposure is not None:
            self.weight = Measure(Blocks(blocks.exposure, None, blocks.expected_exposure, anchored=blocks.anchored))
        self._stormy: tuple[Mask | None, bool] = None, False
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
        reading = self.measure.read(cuboid, self.measure.sides(cuboid, remaining), np.array([segment]))
        return 0 if abs(reading.z[0]) < _STORM_DEVIATIONS else 1 if reading.z[0] > 0 else -1

    def is_routine(self, cuboid: Cuboid, segment: int, remaining: Mask) -> bool:
        """Whether most weeks have a segment of this cuboid that stands out as much, as aircraft come and go."""
        for measure in filter(None, (self.measure, self.weight)):
            reading = measure.read(cuboid, measure.sides(cuboid, remaining), np.array([segment]))
            z, has_closed = abs(reading.z[0]), not measure.signed and reading.change[0] < _CLOSED
            if z > _STORM_DEVIATIONS and (has_closed or z > _RARER * measure.routine_z(cuboid, remaining)):
                return False
        return True

    def _weigh(self, measure: Measure, cuboid: Cuboid, sides: Sides, stormy: bool) -> Floats:
        evidence, penalty = np.zeros(cuboid.size), self._lattice.penalty(cuboid)
        rough = measure.rough_gain(sides)
        which = np.argsort(-rough, kind="stable")[: min(_CANDIDATES, int((rough > penalty / 2).sum()))]
        if len(which):
            reading = measure.read(cuboid, sides, which)
            # Either side of a contrast would pass its test. The one that left its own baseline is the one that moved.
            lead = np.sign(reading.z) * reading.change - np.abs(reading.rest_change)
            stands_out = (reading.z**2 / 2 > penalty + _GATE_NATS) & (lead > 0)
            if stormy:  # When all that remains has moved, the segments to name are those that went much further.
                stands_out = (np.abs(reading.z) > _STORM_DEVIATIONS) & (lead > np.abs(reading.rest_change) / 4)
            evidence[which] = reading.gain * (stands_out & reading.is_new)
        return evidence

    def is_stormy(self, remaining: Mask) -> bool:
        if self._stormy[0] is not remaining:
            self._stormy = remaining, abs(self.measure.excess_of(remaining)) > _STORM_DEVIATIONS * self._usual_error
        return self._stormy[1]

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
