"""How far a segment stands from its usual relation to the rest of the data, block by block.

Arrays are shaped (segments, blocks). Setting a segment against the rest cancels whatever moves everything at once,
such as weather or a holiday.
"""

from dataclasses import dataclass

import numpy as np

from kpi.numerics.robust import Floats, divide

_TINY = 1e-12


@dataclass(frozen=True)
class Sides:
    """Amounts and exposures of segments and of their rests. A rate's exposure is its denominator, and a sum's is 1."""

    amount: Floats
    exposure: Floats
    rest_amount: Floats
    rest_exposure: Floats

    def rows(self, which: np.ndarray) -> "Sides":
        return Sides(self.amount[which], self.exposure[which], self.rest_amount[which], self.rest_exposure[which])


@dataclass(frozen=True)
class Contrast:
    """A residual's sampling variance is one unit of dispersion. `information` grows with the amount of data in it."""

    residual: Floats
    information: Floats


def proportional(sides: Sides, weights: Floats, dispersion: float) -> Contrast:
    """For amounts that can't be negative: signed roots of the deviance from the usual share, learnt from `weights`."""
    both = sides.exposure + sides.rest_exposure
    own, other = divide(sides.exposure, both, 0.0), divide(sides.rest_exposure, both, 0.0)
    # Half an event on each side keeps a segment that had none from being infinitely surprising.
    usual_own = divide((weights * own).sum(1), weights.sum(1), 0.0)
    odds = divide(
        (weights * sides.amount * other).sum(1) + dispersion / 2 * (1 - usual_own) * usual_own,
        (weights * sides.rest_amount * own).sum(1) + dispersion / 2 * (1 - usual_own) * usual_own,
        1.0,
    )[:, None]
    share = divide(odds * own, odds * own + other, 0.0)
    total = sides.amount + sides.rest_amount
    due = total * share
    deviance = _surprise(sides.amount, due) + _surprise(sides.rest_amount, total - due)
    return Contrast(np.sign(sides.amount - due) * np.sqrt(2 * np.maximum(deviance, 0)), due * (1 - share))


def bounded(sides: Sides, weights: Floats, dispersion: float) -> Contrast:
    """For rates that can't pass 1: the same, from the usual odds ratio, since 60% can't double as 2% can."""
    both = sides.exposure + sides.rest_exposure
    misses, rest_misses = sides.exposure - sides.amount, sides.rest_exposure - sides.rest_amount
    # A segment with few events of its own is taken to be much like the rest.
    prior = dispersion / 2
    odds = divide(
        (weights * divide(sides.amount * rest_misses, both, 0.0)).sum(1) + prior,
        (weights * divide(sides.rest_amount * misses, both, 0.0)).sum(1) + prior,
        1.0,
    )[:, None]
    # The amount that gives those odds, with the block's totals as they are, is the root of a quadratic.
    total = sides.amount + sides.rest_amount
    linear, constant = both + (odds - 1) * (sides.exposure + total), odds * sides.exposure * total
    due = divide(2 * constant, linear + np.sqrt(np.maximum(linear**2 - 4 * (odds - 1) * constant, 0)), 0.0)
    dues = due, total - due, sides.exposure - due, sides.rest_exposure - total + due
    deviance = np.sum(list(map(_surprise, (sides.amount, sides.rest_amount, misses, rest_misses), dues)), axis=0)
    information = 1 / np.sum([1 / np.maximum(each, _TINY) for each in dues], axis=0)
    residual = np.sign(sides.amount - due) * np.sqrt(2 * np.maximum(deviance, 0))
    return Contrast(residual, np.where(information > 1e-9, information, 0.0))


def additive(sides: Sides, weights: Floats, dispersion: float) -> Contrast:
    """For amounts of either sign: the difference of the two sides' means, less its usual value."""
    information = divide(sides.exposure * sides.rest_exposure, sides.exposure + sides.rest_exposure, 0.0)
    difference = divide(sides.amount, sides.exposure, 0.0) - divide(sides.rest_amount, sides.rest_exposure, 0.0)
    usual = divide((weights * information * difference).sum(1), (weights * information).sum(1), 0.0)[:, None]
    return Contrast((difference - usual) * np.sqrt(information), information)


def _surprise(amount: Floats, due: Floats) -> Floats:
    surprise: Floats = amount * np.log(np.maximum(amount, _TINY) / np.maximum(due, _TINY))
    return surprise
