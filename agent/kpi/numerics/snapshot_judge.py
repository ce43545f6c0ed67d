"""Judge segments from two snapshots alone. With no history, the other leaves show what noise looks like.

As with a history, two questions are kept apart. Whether a segment moved is asked of all the noise that there is. Which
of those that moved describes the change best also counts volume, so that the answer is where the change mostly lies.
"""

import math
from collections import defaultdict

import numpy as np

from kpi.numerics.lattice import Cuboid, Lattice
from kpi.numerics.robust import MEDIAN_SQUARE, Floats, Mask, as_normal, divide
from kpi.numerics.rollup import roll_up
from kpi.numerics.search import Cause, search
from kpi.numerics.snapshot_changes import Scale
from kpi.numerics.snapshot_noise import Noise, additive, first_guess, fit_noise
from kpi.policy import noise as noise_policy
from kpi.policy import segments


def find_movers(lattice: Lattice, scale: Scale, limit: int) -> list[Cause]:
    """Search with a first guess at the noise, learn it from the leaves left over, and search again."""
    comparable = scale.leaves.comparable
    if not comparable.any():
        return []
    threshold = min(segments.LEAST_NATS, max(math.log(comparable.sum() / segments.LEAVES_PER_ODDS), 0))

    def movers(noise: Noise) -> list[Cause]:
        judge = SnapshotJudge(lattice, scale, noise, threshold)
        return roll_up(lattice, judge, search(lattice, judge, limit, threshold))

    return movers(fit_noise(lattice, scale, movers(first_guess(scale))))


class SnapshotJudge:
    """A segment moved if its leaves lean one way together, and its total stands out as well."""

    def __init__(self, lattice: Lattice, scale: Scale, noise: Noise, threshold: float) -> None:
        self._lattice, self._scale, self._noise, self._threshold = lattice, scale, noise, threshold
        comparable, change = scale.leaves.comparable, scale.leaves.change - noise.centre
        sampling = np.where(comparable, scale.leaves.sampling, 1)
        variance = noise.variance(sampling)
        # Volume, in the units that make a middling leaf's weight the inverse of its variance.
        self.size: Floats = comparable / sampling / np.median((variance / sampling)[comparable])
        # Each leaf's change becomes an equally rare normal deviate, so that one wild leaf can't carry a segment.
        weight = comparable / np.sqrt(variance)
        deviate = as_normal(change * weight, noise.tail)
        self._columns = np.vstack([self.size * change, self.size, weight * deviate, weight**2, additive(scale)])
        self._totals: dict[Cuboid, Floats] = {}
        self._finer: dict[Cuboid, list[Cuboid]] = defaultdict(list)
        for cuboid in reversed(lattice.cuboids):
            self._totals[cuboid] = self._sum_by(cuboid)
            for parent in lattice.coarser(cuboid):
                self._finer[parent].append(cuboid)
        self._volume = float(scale.volume.sum())
        self._leaning = {cuboid: self._leaning_nats(cuboid, totals) for cuboid, totals in self._totals.items()}

    def evidence(self, cuboid: Cuboid, remaining: Mask) -> Floats:
        if cuboid in self._totals:
            totals, leaning = self._totals[cuboid], self._leaning[cuboid]
        else:
            totals = cuboid.total((self._columns * remaining).T).T
            leaning = self._leaning_nats(cuboid, totals)
        penalty = self._lattice.penalty(cuboid)
        least = penalty + self._threshold
        if leaning.max() <= least:
            return np.zeros(cuboid.size)
        moved = (leaning > least) & (self._total_nats(cuboid, totals[4:]) > penalty)
        by_volume, by_noise = divide(totals[:4:2] ** 2, 2 * totals[1:4:2], 0.0)
        rank = by_volume**segments.VOLUME_WEIGHT * by_noise ** (1 - segments.VOLUME_WEIGHT) + leaning - by_noise
        # A segment that moved passes the search's threshold, however little volume it has.
        return np.where(moved, np.maximum(rank, least + 1e-3 * leaning), 0.0)

    def accept(self, leaves: Mask) -> None:
        columns, where = self._columns[:, leaves], np.flatnonzero(leaves)
        for cuboid, totals in self._totals.items():
            touched, index = np.unique(cuboid.index[where], return_inverse=True)
            removed = np.array([np.bincount(index, column) for column in columns])
            left = totals[:, touched] - removed
            # An emptied segment must come to zero, not to a rounding error.
            left[np.abs(left) <= 1e-11 * np.abs(removed)] = 0
            totals[:, touched] = left
            self._leaning[cuboid][touched] = self._leaning_nats(cuboid, left)

    def can_name(self, cuboid: Cuboid) -> Mask:
        return np.ones(cuboid.size, bool)

    def change(self, leaves: Mask, others: Mask) -> float:
        """The noise's centre already stands for the `others`."""
        total, size = self._columns[:2] @ leaves
        return float(divide(total, size, 0.0))

    def deviate(self, cuboid: Cuboid, leaves: Mask, others: Mask) -> float:
        total, variance = self._columns[2:4] @ leaves
        return float(divide(total, np.sqrt(variance + (variance * self._noise.drift) ** 2), 0.0))

    def _leaning_nats(self, cuboid: Cuboid, totals: Floats) -> Floats:
        """The evidence that a segment's leaves lean one way."""
        # Half of the prior is spread evenly over the segments and half by volume, so large ones need less proof.
        prior = (1 + cuboid.size * np.maximum(totals[4], 0) / self._volume) / 2
        nats: Floats = divide(totals[2] ** 2, 2 * totals[3], 0.0) + np.log(prior) - segments.EFFECT_NATS
        return nats

    def _total_nats(self, cuboid: Cuboid, totals: Floats) -> Floats:
        """How unusual each segment's total is, by the noise and by its peers in the cuboid."""
        change, variance = self._noise.of_totals(self._scale, totals)
        shift = change - np.clip(change, *self._noise.common)
        squares = shift**2 / (variance + len(cuboid.dimensions) * (noise_policy.DRIFT_MARGIN * self._noise.drift) ** 2)
        peers = squares[np.isfinite(variance)]
        if len(peers) >= noise_policy.FEWEST_PEERS:
            squares /= max(1.0, float(np.median(peers)) / MEDIAN_SQUARE)
        return squares / 2

    def _sum_by(self, cuboid: Cuboid) -> Floats:
        """Sum the smallest finer cuboid that is already summed, which is far quicker than summing the leaves."""
        if not (finer := self._finer[cuboid]):
            return cuboid.total(self._columns.T).T
        source = min(finer, key=lambda each: each.size)
        index = cuboid.index[source.example].astype(np.intp)
        return np.array([np.bincount(index, column, cuboid.size) for column in self._totals[source]])
