"""The days on which a model can be counted on to have rows."""

import numpy as np

from kpi.diagnosis.movement import Movement
from kpi.numerics.baseline import windows_before
from kpi.numerics.robust import Mask, median

_WEEKS = 12
PLENTY_OF_ROWS = 5


def due_days(movement: Movement, model: str) -> Mask:
    """For each step, whether no rows would be out of character: never for a closed weekday, or for sparse data."""
    rows, cycle = movement.history.rows[model], movement.history.timeline.cycle
    present = np.flatnonzero(rows[: movement.start] > 0)
    if len(present) < 3:
        return np.zeros(len(rows), bool)
    origin = int(present[-1]) + 1
    closed_for_holiday = np.where(movement.history.series.holidays, np.nan, 1.0)
    weeks = windows_before(rows * closed_for_holiday, np.array([origin]), _WEEKS, cycle)[0]
    usual = np.nan_to_num(median(weeks, 0)[0])
    seen = weeks[:, usual > 0] / usual[usual > 0]
    low = float(np.nanquantile(seen, 0.08)) if np.isfinite(seen).any() else 0.0
    dependable = (usual > 0) & ((low * usual >= PLENTY_OF_ROWS) | (low >= 0.8))
    due: Mask = dependable[(np.arange(len(rows)) - origin) % cycle]
    return due
