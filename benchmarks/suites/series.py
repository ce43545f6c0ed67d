"""Single series with no warehouse: ordinary weeks that must raise no alarm, and days with an outage of some hours."""

from functools import partial

import numpy as np

from benchmarks.suites import Case
from kpi.numerics.expectation import Series, expect
from kpi.numerics.robust import divide
from kpi.numerics.window import Hourly
from kpi.policy import changes

TOPICS = ("baseline", "hours")
DRAWS = 25
HOURS = np.array([2] * 7 + [60, 120, 90, 70, 70, 100, 90, 70, 70, 80, 130, 90, 50, 30, 20, 10, 5]) * 5.0


def last_week(parts, evaluate, ratio=None):
    """The last week's expected value, and whether it moved."""
    series = Series(parts, evaluate, np.zeros(len(next(iter(parts.values()))), bool), ratio=ratio)
    expectation = expect(series, len(series) - 7, 7)
    actual = series.value(np.array([expectation.start]), 7)[0]
    expected = float(evaluate(series.over(expectation.span())))
    return expected, abs(expectation.variation.z(actual, expected)) >= changes.MOVED_Z


def is_told(counts, moved):
    return last_week({"count": counts.astype(float)}, lambda parts: parts["count"])[1] == moved


def is_possible(amounts, orders):
    """An average's expected value lies near the range of its days, wherever the trends of its parts point."""
    expected, _ = last_week({"amount": amounts, "orders": orders}, lambda parts: divide(*parts.values()))
    daily = (amounts / orders)[:-7]
    return bool(0.8 * daily.min() <= expected <= 1.2 * daily.max())


def has_window(amounts, wanted):
    hourly = Hourly.of(amounts, None, 1, 24)
    window = hourly.best_window()
    return ((window.start, window.stop) if window and hourly.stands_out(window) else None) == wanted


def cases(draw):
    random = np.random.default_rng(draw.seed)
    for _ in range(DRAWS * draw.size):
        for group, daily in (("quiet small counts", 3), ("quiet large counts", 300)):
            for weeks in (10, 20, 60):
                yield Case(group, partial(is_told, random.poisson(daily, 7 * weeks), False))
        yield Case("tripled small counts", partial(is_told, random.poisson([3] * 140 + [9] * 7), True))
        orders = 1.0 + random.poisson(np.maximum(np.linspace(400, -20, 91), 3))
        yield Case("dwindling averages", partial(is_possible, orders * random.uniform(9, 13, 91), orders))
        for factor, wanted in ((1, None), (0.05, (13, 16))):
            weather = random.lognormal(0, random.uniform(0.02, 0.3), (57, 8)).repeat(3, axis=1)
            amounts = random.poisson(HOURS * weather).astype(float)
            amounts[-1, 13:16] *= factor
            yield Case("outages" if wanted else "ordinary days", partial(has_window, amounts, wanted))
