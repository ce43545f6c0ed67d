"""Two weeks' lift of a tenth in one segment, or none, with and without accidents in the data."""

import math
from functools import partial

import numpy as np

from benchmarks.panels import drawn
from benchmarks.suites import Case
from kpi.numerics.synthetic import Study, estimate
from kpi.policy import impact

TOPICS = ("impact",)
DAYS = 14
ACCIDENTS = {
    "": (0, slice(0), 1),
    ", a donor's own sale": (1, slice(-DAYS, None), 2),
    ", an earlier outage": (0, slice(-DAYS - 9, -DAYS - 3), 0),
    ", an earlier campaign": (0, slice(-130, -116), 1.6),
}


def cases(draw):
    for panel, rng in drawn(draw):
        end = rng.integers(210, panel.values.shape[1])
        for accident, (row, days, factor) in ACCIDENTS.items() if panel.name == "simulated" else [("", ACCIDENTS[""])]:
            values = panel.values[:, max(end - 340, 0) : end].copy()
            values[row, days] *= factor
            yield Case(f"impact on {panel.name}{accident}", partial(points, values))


def points(values, lift=0.1):
    """One for claiming nothing when nothing was done, and one for finding the lift with the truth in the interval."""
    found = estimate(Study(values, np.ones_like(values), DAYS, 7))
    holds, is_poor = abs(found.error) <= found.doubt.margin, found.doubt.deviation > impact.POOR_FIT
    return int(holds or is_poor) + int(holds and found.error + math.log1p(lift) > found.doubt.margin), 2
