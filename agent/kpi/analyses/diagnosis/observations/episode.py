"""A few days that stand out within a longer period, which would dilute whatever happened on them."""

import numpy as np

from kpi.numerics.onset import strongest_run
from kpi.numerics.robust import median
from kpi.observation.movement import Movement, measure_movement
from kpi.policy import changes, verdicts


def find_episode(movement: Movement) -> Movement | None:
    """The metric over those days, against ordinary ones. Holidays and the days around them are the calendar's."""
    history, inside = movement.history, slice(movement.start, movement.stop)
    if history.timeline.grain != "day" or not history.subject.adds_up or history.subject.formula.needs_time:
        return None
    reach = verdicts.NEAR_HOLIDAY_DAYS
    near = np.convolve(history.series.holidays, np.ones(2 * reach + 1))[reach:-reach] > 0
    deviates = np.where(near, np.nan, movement.daily_deviates())[inside]
    if np.isnan(deviates).all():
        return None
    if len(deviates) > changes.DRIFTING_DAYS:
        deviates -= median(deviates)
    (strength, first, stop), way = max((strongest_run(way * deviates), way) for way in (-1, 1))
    if strength < changes.EPISODE_Z or stop - first > changes.LONGEST_EPISODE * len(deviates):
        return None
    episode = measure_movement(history, history.timeline.period(movement.start + first, stop - first))
    return episode if way * episode.z >= changes.SEARCHED_Z else None
