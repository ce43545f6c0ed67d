"""Days that recur within the month or the quarter, such as a billing day, and what they add to an ordinary day."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kpi.numerics.robust import MAD_TO_DEVIATION, Floats, Mask, divide, mean, median
from kpi.policy import baseline, cycles

_NORMAL_NINETIETH = 1.645


def recurring_days(days: np.ndarray, holidays: np.ndarray) -> Mask:
    """For each rule by which a business may set a day, which of the consecutive `days` it picks. Plainer rules first.

    >>> spring = np.arange("2026-01", "2026-04", dtype="datetime64[D]")
    >>> picked = [spring[rule].astype(str).tolist() for rule in recurring_days(spring, spring[:0])]
    >>> ["2026-01-30", "2026-02-27", "2026-03-31"] in picked  # The last business day.
    True
    """
    months = np.arange(days[0].astype("datetime64[M]") - 1, days[-1].astype("datetime64[M]") + 2)
    first, last = months.astype("datetime64[D]"), (months + 1).astype("datetime64[D]") - 1
    dates = np.minimum(first + np.arange(31)[:, None], last)
    monthly, edges = [dates], [first[None], last - np.arange(5)[:, None]]
    for closed in (holidays[:0], holidays)[: 1 + bool(len(holidays))]:
        monthly += [np.busday_offset(dates, 0, roll, holidays=closed) for roll in ("backward", "forward")]  # type: ignore[call-overload]
        edges.append(np.busday_offset(first, np.arange(5)[:, None], "forward", holidays=closed))
        edges.append(np.busday_offset(last, -np.arange(5)[:, None], "backward", holidays=closed))
    for weekday in np.eye(7, dtype=int).tolist():
        monthly.append(np.busday_offset(first, np.arange(4)[:, None], "forward", weekday))
        monthly.append(np.busday_offset(last, 0, "backward", weekday)[None])
    quarterly = [np.vstack(edges)[:, phase::3] for phase in range(3)]
    by_weeks = [np.arange(len(days)) % length == np.arange(length)[:, None] for length in (14, 28)]
    return np.vstack([*(_picked(each, days) for each in (*monthly, *edges, *quarterly)), *by_weeks])


def _picked(dates: np.ndarray, days: np.ndarray) -> Mask:
    picked = np.zeros((len(dates), len(days) + 2), bool)
    np.put_along_axis(picked, np.clip((dates - days[0]).astype(int) + 1, 0, len(days) + 1), True, axis=1)
    return picked[:, 1:-1]


@dataclass(frozen=True, eq=False)
class Cycle:
    """`weights` is zero except on the cycle's days. The one at each of `steps` added its weight times its size."""

    weights: Floats
    steps: np.ndarray
    sizes: Floats

    @cached_property
    def _lines(self) -> Floats:
        """The size at step 0 and its slope, as they appeared after each number of occurrences."""
        lines = []
        for count in range(len(self.steps) + 1):
            known = slice(max(count - cycles.REMEMBERED, 0), max(count, cycles.FEWEST))
            steps, sizes = self.steps[known], self.sizes[known]
            slopes = divide(sizes[:, None] - sizes, steps[:, None] - steps)[np.triu_indices(len(steps), 1)]
            is_steady = len(steps) > cycles.FEWEST and abs(np.sign(slopes).mean()) >= cycles.STEADY_GROWTH
            slope = median(slopes)[0] if is_steady else 0.0
            lines.append((median((sizes - slope * steps)[-cycles.FEWEST :])[0], slope))
        return np.array(lines)

    def added(self, origins: np.ndarray, steps: np.ndarray) -> Floats:
        """What it adds on the `steps` after each origin, going by its occurrences before that origin."""
        level, slope = self._lines[np.searchsorted(self.steps, origins)].T
        days = origins[:, None] + steps
        weights = np.where((days >= 0) & (days < len(self.weights)), self.weights.take(days, mode="clip"), 0.0)
        added: Floats = weights * (level[:, None] + slope[:, None] * days)
        return added


def find_cycles(values: Floats, rules: Mask, week: int) -> list[Cycle]:
    """The rules on whose days `values` keep standing out from the same weekday of the weeks around, strongest first."""
    found: list[Mask] = []
    taken = np.zeros(len(values), bool)
    steadied = values if (values < 0).any() else np.sqrt(values)
    while len(found) < cycles.MOST:
        rest = np.where(taken, np.nan, steadied)
        if (best := _strongest(rest - _around(rest, week), rules, rest)) is None:
            break
        found.append(rules[best] & ~taken)
        taken |= rules[best]
    if not found:
        return []
    usual = _around(np.where(taken, np.nan, values), week)
    weekdays = mean(np.pad(usual, (0, -len(usual) % week), constant_values=np.nan).reshape(-1, week), 0)
    pattern = np.resize(np.nan_to_num(divide(weekdays, mean(weekdays)), nan=1.0), len(values))
    excess = values - usual
    return [_sized(days, excess, pattern) for days in found if np.isfinite(excess[days]).sum() >= cycles.FEWEST]


def _around(values: Floats, week: int) -> Floats:
    reach = cycles.WEEKS_AROUND * week
    padded, shifts = np.pad(values, reach, constant_values=np.nan), np.arange(0, 2 * reach + 1, week)
    return median(padded[np.arange(len(values))[:, None] + shifts[shifts != reach]])[:, 0]


def _strongest(residuals: Floats, rules: Mask, values: Floats) -> int | None:
    known, best, strength = np.flatnonzero(np.isfinite(residuals)), None, cycles.LEAST_DEVIATIONS
    for length in cycles.WINDOWS if len(known) else ():
        steps = known[known > known[-1] - length]
        sizes, picks = np.abs(residuals[steps]), rules[:, steps]
        noise = max(np.median(sizes) * MAD_TO_DEVIATION, np.quantile(sizes, 0.9) / _NORMAL_NINETIETH)
        # In a series that is mostly zero, any event would stand out from the typical day.
        noise = max(noise or np.sqrt(np.mean(sizes**2)), baseline.LEAST_DAILY_SPREAD * np.abs(values[steps]).mean())
        deviates = np.clip(divide(residuals[steps], noise, 0.0), -cycles.LARGEST_DEVIATE, cycles.LARGEST_DEVIATE)
        counts = picks.sum(1)
        for sign in (1, -1):
            agreeing = picks[:, sign * deviates > cycles.AGREEING_DEVIATE].sum(1)
            is_regular = agreeing >= np.maximum(cycles.FEWEST, cycles.AGREEING_SHARE * counts)
            scores = divide(sign * (picks @ deviates), np.sqrt(counts), 0.0) * is_regular
            if scores.max() > strength:
                best, strength = int(scores.argmax()), float(scores.max())
    return best


def _sized(days: Mask, excess: Floats, pattern: Floats) -> Cycle:
    """A billing run adds as much on any weekday, and payday more on a busy one. The steadier reading is kept."""
    steps = np.flatnonzero(days & np.isfinite(excess))
    readings = [np.ones(len(days)), *([pattern] if (pattern > 0).all() else [])]
    weights = min(readings, key=lambda each: median(np.abs(np.diff(excess[steps] / each[steps])))[0])
    return Cycle(weights * days, steps, excess[steps] / weights[steps])
