"""The next twenty days of a total. The score is one less the error as a share of the run rate's, so 0 is a tie."""

from functools import partial

from benchmarks.panels import drawn
from benchmarks.suites import Case
from kpi.numerics.forecast import forecast_paths

TOPICS = ("forecasts",)
DAYS = 20


def cases(draw):
    for panel, rng in drawn(draw):
        total = panel.values.sum(0)
        now = rng.integers(210, len(total) - DAYS)
        yield Case(
            f"forecast of {panel.name}", partial(points, total[:now], total[now : now + DAYS].sum(), panel.rhythm())
        )


def points(past, truth, rhythm):
    error = abs(forecast_paths(past, DAYS, rhythm).values[-1].sum() / truth - 1)
    run_rate_error = abs(past[-28:].mean() * DAYS / truth - 1)
    return run_rate_error - error, run_rate_error
