"""What a segment's earlier weeks say of its volume or its rate in the period."""

from dataclasses import dataclass

import numpy as np

from kpi.numerics.contrast import Contrast, Sides, additive, bounded, proportional
from kpi.numerics.lattice import Cuboid
from kpi.numerics.robust import Floats, Mask, as_normal, divide, mean, median, spread
from kpi.policy import noise, segments


@dataclass(frozen=True)
class Blocks:
    """Amounts by leaf (rows) and block: the period, then earlier blocks of like days, latest first.

    `exposure` is a ratio's denominator, and None for a sum.
    With `anchored`, the first earlier block is a baseline that the user chose, and the others show only the noise.
    """

    amount: Floats
    exposure: Floats | None
    expected_amount: float
    expected_exposure: float = 1.0
    anchored: bool = False

    @property
    def reference(self) -> Floats:
        """The weight of each block in a baseline."""
        blocks = np.arange(self.amount.shape[1])
        return (blocks == 1 if self.anchored else blocks > 0).astype(float)


@dataclass(frozen=True)
class Shifts:
    """How some segments shifted in the period, against the rest of the data."""

    nats: Floats
    """The log-likelihood ratio that a segment moved, if sampling were the only noise."""
    z: Floats
    """How unusual the shift is by the segment's own history, as a normal deviate."""
    change: Floats
    """The segment against its own expected value: a logarithm or, for a signed measure, a difference."""
    rest_change: Floats
    """The same for all of the other leaves."""
    is_new: Mask
    """False where the last weeks already stood about where the period does."""


class Measure:
    """One thing about a segment that can move: its volume, or its rate."""

    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.signed = bool((blocks.amount < 0).any())
        amount, exposure = blocks.amount, blocks.exposure
        if exposure is None and self.signed:
            exposure = np.repeat(np.abs(amount).mean(1, keepdims=True), amount.shape[1], axis=1)
        self._leaves = np.asfortranarray(amount if exposure is None else np.hstack([amount, exposure]))
        self._width = amount.shape[1]
        self._bounded = exposure is not None and not self.signed and _is_proportion(amount, exposure)
        self._compare = additive if self.signed else bounded if self._bounded else proportional
        self._totals: dict[Cuboid, tuple[Mask, Floats]] = {}
        self._spreads: dict[Cuboid, float] = {}
        self.dispersion = self._leaf_dispersion()
        self.dispersion += self._mixture_dispersion()
        whole = self._leaves.sum(0, keepdims=True)
        self._usual_whole = float(self._usual(*self._amount_and_exposure(whole), blocks.reference[None])[0])
        due = blocks.expected_amount / (blocks.expected_exposure or 1.0)
        self._due_whole = due / whole[0, -1] if self.signed and blocks.exposure is None and whole[0, -1] else due

    def sides(self, cuboid: Cuboid, remaining: Mask) -> Sides:
        """Each segment's totals and the rest's, over the remaining leaves. The last call's totals are reused."""
        counted, totals = self._totals.get(cuboid, (None, None))
        if counted is None or totals is None or (remaining & ~counted).any():
            totals = cuboid.total(self._leaves * remaining[:, None] if not remaining.all() else self._leaves)
        elif len(gone := np.flatnonzero(counted & ~remaining)):
            totals = totals.copy()
            np.subtract.at(totals, cuboid.index[gone], self._leaves[gone])
            totals[np.abs(totals) < 1e-9 * self.dispersion] = 0
        self._totals[cuboid] = remaining, totals
        return self._against_rest(totals)

    def shifts(self, cuboid: Cuboid, sides: Sides, which: np.ndarray) -> Shifts:
        """Test the segments numbered `which`. Their variance is sampling plus drift, which size doesn't remove."""
        between = self._spread_between(cuboid, sides)
        sides = sides.rows(which)
        contrast, weights, own = self._fit_contrast(sides)
        information = contrast.information
        usual = np.maximum(mean(information[:, 1:]), 1e-12)
        # A dozen blocks give a rough variance, so it is pulled towards that of the cuboid's other segments.
        freedom = noise.FREEDOM_PER_BLOCK * np.maximum((information[:, 1:] > 0).sum(1) - 1, 0)
        prior_freedom = min(noise.PEER_FREEDOM, 2 * cuboid.size)
        prior = self.dispersion + between * usual
        variance = (freedom * np.nan_to_num(own**2) + prior_freedom * prior) / (freedom + prior_freedom)
        drift = np.maximum((variance - self.dispersion) / usual, 0 if self.signed else noise.LEAST_SEGMENT_SPREAD**2)
        learnt = (weights * information).sum(1)
        variance = self.dispersion * (1 + divide(information[:, 0], learnt, 1e12))
        variance += drift * information[:, 0] * (1 + 1 / np.maximum(weights.sum(1), 1))
        residual = contrast.residual[:, 0]
        # The part of the variance that is sampling was learnt from every leaf, so it is far surer than drift.
        sampled = divide(self.dispersion, self.dispersion + drift * information[:, 0], 0.0)
        return Shifts(
            nats=residual**2 / (2 * self.dispersion),
            z=as_normal(residual / np.sqrt(variance), (freedom + prior_freedom) * (1 + sampled**2)),
            change=self._change(sides.amount, sides.exposure, weights),
            rest_change=self._change(sides.rest_amount, sides.rest_exposure, weights),
            is_new=self._is_new(contrast),
        )

    def own_z(self, sides: Sides) -> Floats:
        """How unusual each segment's period is against its own earlier blocks, with no regard to the rest."""
        values = divide(sides.amount, sides.exposure)
        values = values if self.signed else np.log(np.where(values > 0, values, np.nan))
        earlier = values[:, 1 + self.blocks.anchored :]
        usual = spread(earlier - median(earlier))
        least = noise.LEAST_SEGMENT_SPREAD * (np.abs(median(earlier)[:, 0]) if self.signed else 1.0)
        # One wild segment inflates the dispersion, so only the noise of counting is taken for certain.
        sampling = 0.0 if self.signed else divide(min(self.dispersion, 1.0), sides.amount[:, 1:].mean(1), np.inf)
        weights = np.tile(self.blocks.reference, (len(values), 1))
        # The change is measured from a baseline, which has an error of its own.
        variance = np.maximum(np.maximum(usual, least) ** 2, sampling) * (1 + 1 / weights.sum(1))
        deviate = divide(self._change(sides.amount, sides.exposure, weights), np.sqrt(variance))
        z = as_normal(deviate, max(noise.FREEDOM_PER_BLOCK * (earlier.shape[1] - 1), 1))
        # A segment that is empty in some weeks is not a steady one.
        return np.where(~np.isnan(earlier).any(1) & (earlier.shape[1] > 2), np.nan_to_num(z), 0.0)

    def routine_z(self, cuboid: Cuboid, remaining: Mask) -> float:
        """How far out the cuboid's most unusual segment stands in an ordinary block, tested as the period is."""
        sides, tops, seen = self.sides(cuboid, remaining), [], np.zeros(cuboid.size, bool)
        first = 1 + self.blocks.anchored
        for back in range(first, min(first + segments.ROUTINE_BLOCKS, self._width - segments.SETTLED_BLOCKS)):
            earlier = Sides(*(np.pad(each[:, back:], ((0, 0), (0, back))) for each in vars(sides).values()))
            which = np.argsort(-self.rough_nats(earlier), kind="stable")[: noise.PEERS]
            shifts = self.shifts(cuboid, earlier, which)
            # Each segment counts once, so that one incident that lasts for weeks doesn't look routine.
            deviates = np.nan_to_num(np.abs(shifts.z) * (shifts.is_new & ~seen[which]))
            seen[which[deviates.argmax()]] = True
            tops.append(float(deviates.max()))
        # The second largest, since the largest may be an incident.
        return sorted(tops)[-2] if len(tops) > 1 else 0.0

    def rough_nats(self, sides: Sides) -> Floats:
        """Much cheaper than `shifts`, as it pools the earlier blocks and keeps their outliers."""
        pool = np.stack([np.arange(self._width) == 0, self.blocks.reference], axis=1)
        pooled = Sides(*(each @ pool for each in vars(sides).values()))
        residual = self._compare(pooled, np.array([[0.0, 1.0]]), self.dispersion).residual[:, 0]
        return residual**2 / (2 * self.dispersion)

    def expected(self, groups: list[Mask]) -> Floats:
        """The expected volume or rate of each group of leaves, from its ordinary blocks."""
        totals = np.stack([self._leaves[group].sum(0) for group in groups])
        own, rest = self._amount_and_exposure(totals), self._amount_and_exposure(self._leaves.sum(0) - totals)
        due = self._due(self._usual(*own, self._fit_contrast(Sides(*own, *rest))[1]))
        return due * own[1][:, 0] if self.blocks.exposure is None else due

    def change_of(self, remaining: Mask) -> float:
        """How far what remains is from its expected value: relatively, or for a signed measure absolutely."""
        return float(
            self._change(*self._amount_and_exposure((remaining @ self._leaves)[None]), self.blocks.reference[None])[0]
        )

    def excess_of(self, remaining: Mask) -> float:
        """How far the whole would be from its expected value if all of it had moved as what remains did."""
        (amount, exposure), weights = self._amount_and_exposure((remaining @ self._leaves)[None]), self.blocks.reference
        excess = amount[0, 0] - self._due(self._usual(amount, exposure, weights[None]))[0] * exposure[0, 0]
        if self.blocks.exposure is not None:
            return float(divide(excess, exposure[0, 0], 0.0))
        sizes = np.abs(self.blocks.amount) @ weights
        return float(divide(excess * sizes.sum(), remaining @ sizes, 0.0))

    def _amount_and_exposure(self, totals: Floats) -> tuple[Floats, Floats]:
        amount = totals[:, : self._width]
        exposure = totals[:, self._width :] if totals.shape[1] > self._width else np.ones_like(amount)
        return amount if self.signed else np.maximum(amount, 0), exposure

    def _against_rest(self, totals: Floats) -> Sides:
        return Sides(*self._amount_and_exposure(totals), *self._amount_and_exposure(totals.sum(0) - totals))

    def _fit_contrast(self, sides: Sides) -> tuple[Contrast, Floats, Floats]:
        """The contrast, the blocks that it was learnt from and their spread. Earlier incidents are left out."""
        weights = np.tile(np.arange(self._width) > self.blocks.anchored, (len(sides.amount), 1)).astype(float)
        first = self._compare(sides, weights, self.dispersion)
        earlier = np.where((weights > 0) & (first.information > 0), first.residual, np.nan)
        earlier = earlier - median(earlier)
        floor = np.sqrt(self.dispersion)
        limit = noise.ODD_BLOCK_DEVIATIONS * np.fmax(spread(earlier, floor), floor)
        weights *= ~(np.abs(earlier) > limit[:, None])
        contrast = self._compare(sides, weights, self.dispersion)
        kept = (weights > 0) & (contrast.information > 0)
        own = np.sqrt(divide((kept * contrast.residual**2).sum(1), kept.sum(1) - 1.0))
        if self.blocks.anchored:
            weights = np.tile(self.blocks.reference, (len(sides.amount), 1))
            contrast = self._compare(sides, weights, self.dispersion)
        return contrast, weights, np.where(kept.sum(1) > 1, own, np.nan)

    def _is_new(self, contrast: Contrast) -> Mask:
        effect = divide(contrast.residual, np.sqrt(contrast.information), 0.0)
        if self.blocks.anchored or self._width <= segments.SETTLED_BLOCKS + 1:
            return np.ones(len(effect), bool)
        lately = (effect[:, 1 : segments.SETTLED_BLOCKS + 1] * np.sign(effect[:, :1])).min(1)
        is_new: Mask = lately < segments.SETTLED_SHARE * np.abs(effect[:, 0])
        return is_new

    def _usual(self, amount: Floats, exposure: Floats, weights: Floats) -> Floats:
        return divide((weights * amount).sum(1), (weights * exposure).sum(1))

    def _due(self, usual: Floats) -> Floats:
        """A usual value carried to the period, by the trend that the whole is expected to follow."""
        if self.signed:
            return usual + self._due_whole - self._usual_whole
        return usual * float(divide(self._due_whole, self._usual_whole, 1.0))

    def _change(self, amount: Floats, exposure: Floats, weights: Floats) -> Floats:
        due = self._due(self._usual(amount, exposure, weights)) * exposure[:, 0]
        if self.signed:
            return np.nan_to_num(divide(amount[:, 0] - due, exposure[:, 0]))
        half = self.dispersion / 2
        change = np.log((amount[:, 0] + half) / (due + half))
        if self._bounded:  # A rate can't pass 1, so a rise is measured in odds.
            room = (exposure[:, 0] - amount[:, 0] + half) / (np.maximum(exposure[:, 0] - due, 0) + half)
            change -= np.minimum(np.log(room), 0)
        return np.nan_to_num(change)

    def _spread_between(self, cuboid: Cuboid, sides: Sides) -> float:
        """The variance per unit of information that the cuboid's larger segments show beyond sampling."""
        if cuboid not in self._spreads:
            size = (sides.exposure if self.signed else sides.amount)[:, 1:].sum(1)
            contrast, _, own = self._fit_contrast(sides.rows(np.argsort(-size, kind="stable")[: noise.PEERS]))
            excess = divide(own**2 - self.dispersion, mean(contrast.information[:, 1:]))
            self._spreads[cuboid] = max(float(np.nan_to_num(median(excess)[0])), 0.0)
        return self._spreads[cuboid]

    def _mixture_dispersion(self) -> float:
        """The variance that an average gains from which leaves its few items happen to fall in, such as price plans."""
        if self.blocks.exposure is None or self._bounded or (self.blocks.exposure % 1 != 0).any():
            return 0.0
        amount, exposure = (each[:, 1:].sum(1) for each in self._amount_and_exposure(self._leaves))
        overall = float(divide(amount.sum(), exposure.sum(), 0.0))
        squares = divide((amount - overall * exposure) ** 2, exposure * (1.0 if self.signed else overall), 0.0)
        return max(float(divide(squares.sum() - self.dispersion * (exposure > 0).sum(), exposure.sum(), 0.0)), 0.0)

    def _leaf_dispersion(self) -> float:
        """The variance of an amount per unit of itself: 1 for a count of independent events, more for money."""
        amount, exposure = (each[:, 1 + self.blocks.anchored :] for each in self._amount_and_exposure(self._leaves))
        common = divide(amount.sum(0), exposure.sum(0), 0.0)
        if self.signed:
            usual = divide((amount - exposure * common).sum(1), exposure.sum(1), 0.0)[:, None]
            squares = divide((amount - exposure * (common + usual)) ** 2, exposure)
        else:
            due = exposure * common * divide(amount.sum(1), (exposure * common).sum(1), 0.0)[:, None]
            room = np.clip(1 - divide(due, exposure, 0.0), 0, 1) if self._bounded else 1.0
            squares = divide((amount - due) ** 2, due * room)
        blocks = (~np.isnan(squares)).sum(1)
        by_leaf = divide(np.nansum(squares, 1), np.maximum(blocks - 1, 0))
        if self._bounded:  # A leaf's total was fitted, and its few trials are shared out without replacement.
            by_leaf *= 1 - divide(1, exposure.sum(1))
        by_leaf = by_leaf[~np.isnan(by_leaf)]
        whole_numbers = not self.signed and bool((self.blocks.amount % 1 == 0).all())
        least = noise.LEAST_AMOUNT_DISPERSION * float(np.abs(self.blocks.amount).mean()) or 1.0
        least = noise.LEAST_COUNT_DISPERSION if whole_numbers else least
        if not len(by_leaf):
            return max(least, 1.0)
        return max(float(np.minimum(by_leaf, np.quantile(by_leaf, noise.DISPERSION_QUANTILE)).mean()), least)


def _is_proportion(amount: Floats, exposure: Floats) -> bool:
    """Whether the amounts count some of the things that the exposures count."""
    return bool((amount <= exposure).all() and (amount % 1 == 0).all() and (exposure % 1 == 0).all())
