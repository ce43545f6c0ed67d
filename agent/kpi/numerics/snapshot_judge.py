"""Judge segments from two snapshots alone. With no history, the other leaves show what noise looks like."""

import math

import numpy as np

from kpi.numerics.lattice import Cuboid, Floats, Lattice, Mask
from kpi.numerics.search import Found, search
from kpi.numerics.snapshot_changes import Changes, Scale
from kpi.numerics.snapshot_noise import MEDIAN_SQUARE, Noise, additive, first_guess, fit_noise
from kpi.policy import noise as noise_policy
from kpi.policy import segments


def find_movers(lattice: Lattice, scale: Scale, limit: int) -> list[Found]:
    """Search, learn the noise from the leaves left over, and search again until the two agree."""
    comparable = scale.leaves.comparable
    if not comparable.any():
        return []
    threshold = min(segments.LEAST_NATS, max(math.log(comparable.sum() / segments.LEAVES_PER_ODDS), 0))
    found = search(lattice, SnapshotJudge(lattice, scale, first_guess(scale)), limit, threshold)
    calm = _calm(comparable, found)
    for _ in range(segments.PASSES - 1):
        found = search(lattice, SnapshotJudge(lattice, scale, fit_noise(lattice, scale, calm)), limit, threshold)
        before, calm = calm, _calm(comparable, found)
        if (before != calm).sum() <= 0.001 * calm.sum():
            break
    return found


def _calm(comparable: Mask, found: list[Found]) -> Mask:
    """The leaves that stand for no change. If hardly any are left, the change is everywhere and all of them do."""
    left: Mask = comparable & ~np.any([each.leaves for each in found], axis=0)
    return left if left.sum() >= noise_policy.LEAST_CALM_SHARE * comparable.sum() else comparable


class SnapshotJudge:
    """Each leaf votes on each effect size. A segment's evidence is its leaves' sum for the size that they like best.

    The segment's total must have moved too, which guards against leaves that all err slightly in one direction.
    """

    def __init__(self, lattice: Lattice, scale: Scale, noise: Noise) -> None:
        self._lattice, self._scale, self._noise = lattice, scale, noise
        self._columns = np.vstack([_votes(scale.leaves, noise), additive(scale)])
        self._volume = float(scale.volume.sum())
        self._totals: dict[Cuboid, Floats] = {}
        for cuboid in reversed(lattice.cuboids):
            self._totals[cuboid] = self._roll_up(cuboid)
        self._evidence = {cuboid: self._weigh(cuboid, totals) for cuboid, totals in self._totals.items()}

    def evidence(self, cuboid: Cuboid, remaining: Mask) -> Floats:
        if cuboid in self._totals:
            totals, evidence = self._totals[cuboid], self._evidence[cuboid]
        else:
            totals = cuboid.total((self._columns * remaining).T).T
            evidence = self._weigh(cuboid, totals)
        bar = self._lattice.penalty(cuboid)
        if evidence.max() <= bar:
            return evidence
        return np.where(
            self._surprise(cuboid, totals[len(segments.EFFECTS) :]) > bar, evidence, np.minimum(evidence, 0)
        )

    def accept(self, leaves: Mask) -> None:
        columns, where = self._columns[:, leaves], np.flatnonzero(leaves)
        for cuboid, totals in self._totals.items():
            touched, index = np.unique(cuboid.index[where], return_inverse=True)
            removed = np.array([np.bincount(index, column) for column in columns])
            left = totals[:, touched] - removed
            # An emptied segment must come to zero, not to a rounding error.
            left[np.abs(left) <= 1e-11 * np.abs(removed)] = 0
            totals[:, touched] = left
            self._evidence[cuboid][touched] = self._weigh(cuboid, left)

    def _weigh(self, cuboid: Cuboid, totals: Floats) -> Floats:
        # Half of the prior is spread evenly over the segments and half by volume, so large ones need less proof.
        prior = (1 + cuboid.size * np.maximum(totals[len(segments.EFFECTS)], 0) / self._volume) / 2
        evidence: Floats = totals[: len(segments.EFFECTS)].max(axis=0) + np.log(prior / len(segments.EFFECTS))
        return evidence

    def _surprise(self, cuboid: Cuboid, totals: Floats) -> Floats:
        """In nats, how unusual each segment's total is, by the noise and by its peers in the cuboid."""
        shift, variance = self._noise.of_totals(self._scale, totals)
        squares = shift**2 / (variance + len(cuboid.dimensions) * self._noise.wobble**2)
        peers = squares[np.isfinite(variance)]
        if len(peers) >= noise_policy.FEWEST_PEERS:
            squares /= max(1.0, float(np.median(peers)) / MEDIAN_SQUARE)
        return squares / 2

    def _roll_up(self, cuboid: Cuboid) -> Floats:
        """Sum the smallest finer cuboid that is already summed, which is far quicker than summing the leaves."""
        finer = [each for each in self._totals if set(each.dimensions) > set(cuboid.dimensions)]
        if not finer:
            return cuboid.total(self._columns.T).T
        source = min(finer, key=lambda each: each.size)
        index = cuboid.index[source.example].astype(np.intp)
        return np.array([np.bincount(index, column, cuboid.size) for column in self._totals[source]])


def _votes(changes: Changes, noise: Noise) -> Floats:
    """For each effect and leaf, the log-likelihood ratio that the leaf is in a segment with that effect."""
    comparable = changes.comparable
    change = (changes.change[comparable] - noise.centre).astype(np.float32)
    variance = noise.variance(changes.sampling[comparable]).astype(np.float32)

    def misfit(effect: float) -> Floats:
        widened = variance + (segments.UNEVENNESS * effect) ** 2
        twice: Floats = (noise.tail + 1) * np.log1p((change - effect) ** 2 / (noise.tail * widened)) + np.log(widened)
        return twice / 2

    votes = np.zeros((len(segments.EFFECTS), len(comparable)))
    unmoved = misfit(0)
    for row, effect in zip(votes, segments.EFFECTS, strict=True):
        odds = unmoved - misfit(effect) + math.log((1 - segments.SPARED) / segments.SPARED)
        row[comparable] = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds))) + math.log(segments.SPARED)
    return votes
