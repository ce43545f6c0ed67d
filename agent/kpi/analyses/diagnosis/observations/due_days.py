"""The days on which a model can be counted on to have rows."""

import numpy as np

from kpi.numerics.baseline import windows_before
from kpi.numerics.robust import Mask, median
from kpi.observation.movement import Movement
from kpi.policy import data_checks


def due_days(movement: Movement, model: str) -> Mask:
    """For each step, whether no rows would be out of character: never for a closed weekday, or for sparse data."""
    rows, cycle = movement.history.rows[model], movement.history.timeline.cycle
    present = np.flatnonzero(rows[: movement.start] > 0)
    if len(present) < 3:
        return np.zeros(len(rows), bool)
    origin = int(present[-1]) + 1
    closed_for_holiday = np.where(movement.history.series.holidays, np.nan, 1.0)
    weeks = windows_before(rows * closed_for_holiday, np.array([origin]), data_checks.DUE_WEEKS, cycle)[0]
    usual = np.nan_to_num(median(weeks, 0)[0])
    seen = weeks[:, usual > 0] / usual[usual > 0]
    low = float(np.nanquantile(seen, data_checks.DUE_QUANTILE)) if np.isfinite(seen).any() else 0.0
    dependable = (usual > 0) & ((low * usual >= data_checks.PLENTY_OF_ROWS) | (low >= data_checks.STEADY_ROWS_SHARE))
    due: Mask = dependable[(np.arange(len(rows)) - origin) % cycle]
    return due
