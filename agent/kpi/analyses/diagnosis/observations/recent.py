"""The period to diagnose when none is given, and any older change that still lasts."""

from datetime import date
from typing import Literal

import numpy as np

from kpi.numerics.robust import divide, median
from kpi.numerics.shift import find_shift
from kpi.observation.history import History
from kpi.observation.movement import Movement, measure_movement
from kpi.period import Period
from kpi.policy import baseline, changes

Choice = Literal["found_period", "lasting_period", "latest_period"]


def recent_change(history: History, latest: date, direction: int | None) -> tuple[Period, Choice]:
    """The latest period that moved the way the question says, or all since an older change, or the last week."""
    timeline = history.timeline
    week, stop = timeline.cycle, timeline.step(latest) + (timeline.period(timeline.step(latest)).end == latest)
    last_week = timeline.period(stop - week, week)
    spans = [(stop - days, days) for days in (3, 2, 1) if days < week]
    spans += [(stop - week * back, week) for back in range(2, changes.RECENT_WEEKS + 1)]
    lasting = lasting_change(history, stop, direction)
    for period in (last_week, *(timeline.period(*span) for span in spans if span[0] > 0)):
        movement = measure_movement(history, period)
        moved = movement.moved if period == last_week else abs(movement.z) >= changes.SEARCHED_Z
        if moved and direction in (None, movement.direction) and not (lasting and _is_part_of(movement, lasting)):
            return period, "found_period"
    return (lasting.period, "lasting_period") if lasting else (last_week, "latest_period")


def lasting_change(history: History, stop: int, direction: int | None) -> Movement | None:
    """The metric from the start of a step or a fade up to the step `stop`, if it has not come back by then."""
    series, week = history.series, history.timeline.cycle
    if not len(history.present) or series.resets is not None:
        return None
    first = max(stop - (changes.LASTING_WEEKS + baseline.WEEKS) * week, int(history.present[0]))
    first += (stop - first) % week
    if stop - first <= (changes.SHORT_HISTORY_WEEKS + changes.SHORTEST_LASTING_WEEKS) * week:
        return None
    weeks = np.where(series.holidays | series.cycle_days, np.nan, series.daily)[first:stop].reshape(-1, week)
    usual = median(weeks, 0)
    values = (weeks - usual if series.signed else divide(weeks, usual)).ravel()
    earliest = max(changes.SHORT_HISTORY_WEEKS * week, len(values) - changes.LASTING_WEEKS * week)
    starts = range(earliest, len(values) - changes.SHORTEST_LASTING_WEEKS * week + 1)
    if not (shift := find_shift(values, week, starts, direction)):
        return None
    movement = measure_movement(history, history.timeline.period(first + shift.start, len(values) - shift.start))
    lately, throughout = _departure(movement, week), _departure(movement, movement.expectation.length)
    # A fall that levels off is far above its trend, and yet has not risen.
    was = series.value(movement.start - week * np.arange(1, changes.SHORT_HISTORY_WEEKS + 1), week)
    plainly = movement.direction * divide((movement.at_end(week)[0] or 0) - median(was), np.abs(median(was)), np.inf)[0]
    is_large = min(lately, plainly) >= changes.LEAST_LASTING and lately >= throughout / 2
    return movement if is_large and np.sign(shift.size) * movement.z >= changes.MOVED_Z else None


def _departure(movement: Movement, steps: int) -> float:
    """By what share the last steps of a period left their expected value, in the direction of the whole."""
    actual, expected = movement.at_end(steps)
    return float(divide(movement.direction * ((actual or 0) - (expected or 0)), abs(expected or 0), np.inf))


def _is_part_of(recent: Movement, lasting: Movement) -> bool:
    """Whether a recent period shows only the little of an older change that its baseline has not yet absorbed."""
    week = lasting.history.timeline.cycle
    is_small = _departure(recent, recent.expectation.length) < changes.RECENT_SHARE * _departure(lasting, week)
    return recent.direction == lasting.direction and (is_small or recent.stop < lasting.stop)
