"""The run of hours in which an amount left its usual shape. Arrays are days by hours."""

from dataclasses import dataclass

import numpy as np

from kpi.numerics.robust import Floats, divide
from kpi.policy import hours as policy

_SPREAD_OF_MAD = 1.4826


@dataclass(frozen=True)
class Window:
    """Hours are counted from the period's first, and `stop` is left out."""

    start: int
    stop: int
    strength: float
    """Poisson deviance, by which windows and segments of one metric are ranked."""


@dataclass(frozen=True)
class Hourly:
    """The period is the last `days` rows. Its hours from `loaded` on are not in yet."""

    actual: Floats
    expected: Floats
    days: int
    loaded: int

    @classmethod
    def of(cls, amount: Floats, out_of: Floats | None, days: int, loaded: int) -> "Hourly":
        """With `out_of`, what is expected is the usual rate on the volume that really came."""
        earlier, weekdays = np.arange(len(amount) - days), np.arange(len(amount)) % 7
        alike = [earlier[earlier % 7 == weekday] for weekday in range(7)]
        if out_of is None:
            return cls(amount, np.stack([np.median(amount[each], 0) for each in alike])[weekdays], days, loaded)
        overall = divide(amount[earlier].sum(), out_of[earlier].sum(), 0.0)
        # One made-up success at the overall rate keeps a thin hour's rate from being 0 or 1.
        rates = divide(amount[earlier].sum(0) + 1, out_of[earlier].sum(0) + divide(1.0, overall, 1.0), 0.0)
        return cls(amount, rates * out_of, days, loaded)

    def minus(self, part: "Hourly") -> "Hourly":
        rest = np.maximum(self.actual - part.actual, 0), np.maximum(self.expected - part.expected, 0)
        return Hourly(*rest, self.days, self.loaded)

    def best_window(self) -> Window | None:
        """The one that differs most from the period's other hours, so that a day that is low throughout has none."""
        actual, expected = (
            np.append(0, each[-self.days :].ravel()[: self.loaded].cumsum()) for each in (self.actual, self.expected)
        )
        start, stop = np.triu_indices(len(actual), 1)
        start, stop = (each[stop - start <= min(policy.LONGEST_WINDOW, self.loaded - 1)] for each in (start, stop))
        came, due = actual[stop] - actual[start], expected[stop] - expected[start]
        if not len(start) or not actual[-1] or not expected[-1]:
            return None
        # Beyond two thirds of the volume, the window is the rule and the other hours are the exception.
        fair, floor = due * actual[-1] / expected[-1], expected[-1] / 1000
        strength = _deviance(came, fair, floor) + _deviance(actual[-1] - came, actual[-1] - fair, floor)
        strength = np.where(due <= expected[-1] * 2 / 3, strength, 0)
        best = int(np.lexsort((stop - start, -strength.round(9)))[0])
        return Window(int(start[best]), int(stop[best]), float(strength[best]))

    def totals(self, window: Window) -> tuple[float, float]:
        """What came in the window, and what was expected."""
        came, due = (
            each[-self.days :].ravel()[window.start : window.stop].sum() for each in (self.actual, self.expected)
        )
        return float(came), float(due)

    def stands_out(self, window: Window) -> bool:
        """Whether the window is far from expected, and further from its day's other hours than on any earlier day."""
        inside = np.zeros(24 * self.days, bool)
        inside[window.start : window.stop] = True
        outside = ~inside & (np.arange(len(inside)) < self.loaded)
        came, due = (
            np.lib.stride_tricks.sliding_window_view(each.ravel(), len(inside))[::24]
            for each in (self.actual, self.expected)
        )
        floor = max(float(due[-1].sum()) / 1000, 1e-12)
        own, rest = (np.log((came @ hours + floor) / (due @ hours + floor)) for hours in (inside, outside))
        contrast, earlier = own[-1] - rest[-1], (own - rest)[: -self.days]
        spread = _SPREAD_OF_MAD * float(np.median(np.abs(earlier - np.median(earlier))))
        # An outage in an earlier week must not hide this one, so the most extreme earlier day is let off.
        record = np.sort(np.sign(contrast) * earlier)[-2]
        is_large = min(np.sign(contrast) * own[-1], abs(contrast)) >= policy.LEAST_CHANGE
        return bool(is_large and abs(contrast) >= max(policy.WINDOW_Z * spread, record))


def _deviance(came: Floats, due: Floats, floor: float) -> Floats:
    came, due = np.maximum(came, 0) + floor, np.maximum(due, 0) + floor
    deviance: Floats = 2 * (came * np.log(came / due) - (came - due))
    return deviance
