"""The usual variation between two snapshots, learnt from the leaves that did not move."""

import math
from dataclasses import dataclass, replace

import numpy as np

from kpi.numerics.lattice import Floats, Lattice, Mask
from kpi.numerics.robust import MEDIAN_SQUARE, divide
from kpi.numerics.search import Cause, claimed
from kpi.numerics.snapshot_changes import Changes, Scale
from kpi.policy import noise as policy

SAMPLE = 2_000


@dataclass(frozen=True)
class Noise:
    """A leaf's change is Student's t around `centre`, its squared scale `dispersion * sampling + spread ** 2`.

    `drift` is the deviation that the leaves of one dimension value share, and that adding them up doesn't remove.
    """

    centre: float
    dispersion: float
    spread: float
    tail: float
    drift: float = 0.0
    total: float = 0.0
    """The change in the sum of the leaves that did not move."""

    @property
    def common(self) -> tuple[float, float]:
        """The span of changes that are nobody's doing. Small leaves and large ones need not agree on one centre."""
        return min(0.0, self.centre, self.total), max(0.0, self.centre, self.total)

    def variance(self, sampling: Floats) -> Floats:
        return self.dispersion * sampling + self.spread**2

    def of_totals(self, scale: Scale, totals: Floats) -> tuple[Floats, Floats]:
        """The changes of segments and their variances, from their sums of `additive(scale)`."""
        changes = scale.totals(totals[2:])
        concentration = divide(totals[1], totals[0] ** 2, 1)
        return changes.change, self.dispersion * changes.sampling + self.spread**2 * concentration


def additive(scale: Scale) -> Floats:
    return np.vstack([scale.volume, scale.volume**2, scale.columns])


def first_guess(scale: Scale) -> Noise:
    """Noise as the calmest leaves show it, which holds even when most leaves moved."""
    change, sampling = _sample(scale.leaves, scale.leaves.comparable)
    centre = float(np.clip(0, np.quantile(change, 0.25, method="lower"), np.quantile(change, 0.75, method="higher")))
    [rough] = _fit_scales(change, sampling, (3.0,), scale.least_dispersion, centre)
    # With that tail, a third of the changes lie within 0.48 scales of the centre.
    third = np.quantile(np.abs(change - centre) / np.sqrt(rough.variance(sampling)), 1 / 3, method="lower")
    shrink = float(np.clip(third / 0.48, 1e-3, 1))
    dispersion = max(rough.dispersion * shrink**2, scale.least_dispersion)
    return Noise(centre, dispersion, max(rough.spread * shrink, policy.LEAST_LEAF_SPREAD), policy.USUAL_TAIL)


def fit_noise(lattice: Lattice, scale: Scale, causes: list[Cause]) -> Noise:
    """Noise as the leaves outside the causes show it. If hardly any are, the change is everywhere, and all do."""
    comparable = scale.leaves.comparable
    calm = comparable & ~claimed(causes, lattice.leaves)
    if calm.sum() < policy.LEAST_CALM_SHARE * comparable.sum():
        calm, causes = comparable, []
    change, sampling = scale.leaves.change[calm], scale.leaves.sampling[calm]
    least_dispersion, centre = scale.least_dispersion, None if len(change) >= policy.FEWEST_FOR_CENTRE else 0.0
    total = scale.totals(scale.columns[:, calm].sum(axis=1, keepdims=True)).change.item()
    if (one_sided := np.abs(change) >= 1).mean() > policy.SPARSE_SHARE:
        # These leaves hold one event or none, so the typical leaf says little about the noise or the centre.
        least_dispersion = max(least_dispersion, float(one_sided.mean() / np.median(sampling[one_sided])))
        centre = total
    options = _fit_scales(
        *_sample(scale.leaves, calm), (policy.USUAL_TAIL, *policy.OTHER_TAILS), least_dispersion, centre
    )
    # A few undiscovered causes among thousands of leaves must not pass for a heavy tail.
    distance = (change - options[0].centre) ** 2 / options[0].variance(sampling)
    kept = np.argsort(distance)[: len(change) - min(policy.MOST_HIDDEN_CAUSES, len(change) // 1000)]
    fits = [_log_likelihood(option, change[kept], sampling[kept]) for option in options]
    noise = options[int(np.argmax([fits[0] + policy.TAIL_DOUBT, *fits[1:]]))]
    if (noise.variance(sampling) > 2 * scale.least_dispersion * sampling).all():
        # The scale is an estimate, not the known noise of counting, and few leaves make it a loose one.
        noise = replace(noise, tail=min(noise.tail, max(len(change), 3)))
    return replace(noise, drift=_drift(lattice, scale, causes, noise), total=total)


def _drift(lattice: Lattice, scale: Scale, causes: list[Cause], noise: Noise) -> float:
    """How much the larger values of a dimension typically differ, beyond what their leaves' noise accounts for.

    A value that was taken for a cause still counts. Without the furthest values, drift would always look small.
    """
    columns, excesses = additive(scale), []
    for cuboid in lattice.singles:
        elsewhere = claimed((each for each in causes if each.dimensions != cuboid.dimensions), lattice.leaves)
        totals = cuboid.total((columns * ~elsewhere).T).T
        shift, variance = noise.of_totals(scale, totals)
        large = np.isfinite(variance) & (totals[0] >= policy.DRIFT_SHARE * totals[0].sum())
        if large.sum() > 2:  # Two values have no median but the point between them.
            shift, variance = shift[large], variance[large]
            squares = (shift - np.median(shift)) ** 2 * len(shift) / (len(shift) - 1)
            excesses += (squares / MEDIAN_SQUARE - policy.DRIFT_DOUBT * variance).tolist()
    return math.sqrt(max(np.median(excesses), 0)) if len(excesses) >= policy.FEWEST_DRIFTING else 0.0


def _sample(changes: Changes, chosen: Mask) -> tuple[Floats, Floats]:
    """Leaves spread evenly over the sizes, whatever their order and names."""
    change, sampling = changes.change[chosen], changes.sampling[chosen]
    if len(change) <= SAMPLE:
        return change, sampling
    picked = np.lexsort((change, sampling))[np.linspace(0, len(change) - 1, SAMPLE).astype(int)]
    return change[picked], sampling[picked]


def _fit_scales(
    change: Floats, sampling: Floats, tails: tuple[float, ...], least_dispersion: float, centre: float | None
) -> list[Noise]:
    """The likeliest noise with each tail, by iterative reweighting. A centre that is given stays."""
    freedom = np.array(tails)[:, None]
    centres = np.full(freedom.shape, np.median(change) if centre is None else centre)
    floor = np.full(freedom.shape, np.mean((change - centres[0]) ** 2) / 2 + policy.LEAST_LEAF_SPREAD**2)
    dispersion = np.maximum(floor / np.median(sampling), least_dispersion)
    for _ in range(25):
        precision = 1 / (dispersion * sampling + floor)
        squares = (change - centres) ** 2 * precision
        weight = precision * (freedom + 1) / (freedom + squares)
        if centre is None:
            centres = (weight @ change / weight.sum(axis=1))[:, None]
        seen = weight * squares
        dispersion = dispersion * (seen @ sampling / (precision @ sampling))[:, None]
        floor = floor * (seen.sum(axis=1) / precision.sum(axis=1))[:, None]
        dispersion, floor = (
            np.maximum(dispersion, max(least_dispersion, 1e-30)),
            np.maximum(floor, policy.LEAST_LEAF_SPREAD**2),
        )
    return [Noise(*row) for row in np.hstack([centres, dispersion, np.sqrt(floor), freedom]).tolist()]


def _log_likelihood(noise: Noise, change: Floats, sampling: Floats) -> float:
    variance, tail = noise.variance(sampling), noise.tail
    constant = math.lgamma((tail + 1) / 2) - math.lgamma(tail / 2) - math.log(tail) / 2
    misfit = (tail + 1) * np.log1p((change - noise.centre) ** 2 / (tail * variance)) + np.log(variance)
    return len(change) * constant - float(misfit.sum()) / 2
