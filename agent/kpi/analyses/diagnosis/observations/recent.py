"""The period to diagnose when none is given, and any older change that still lasts."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Literal

import numpy as np

from kpi.numerics.robust import divide, median
from kpi.numerics.shift import find_shift
from kpi.observation.history import History
from kpi.observation.movement import Movement, measure_movement
from kpi.observation.observer import Observer
from kpi.observation.panel import fetch_panel
from kpi.period import Period
from kpi.policy import baseline, changes
from kpi.reference import Reference

MOST_DIMENSIONS = 12
_MOST_VALUES = 8
MOST_TESTED = 3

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


def hidden_changes(observer: Observer, history: History, stop: int, direction: int) -> Iterator[Movement]:
    """Lasting changes in single large segments, which the total's noise or another segment may hide."""
    timeline, subject, month = history.timeline, history.subject, changes.LAST_WEEKS * history.timeline.cycle
    first = max(stop - (changes.LASTING_WEEKS + baseline.WEEKS) * timeline.cycle, 0)
    origins = np.arange(stop - month, max(first, int(history.present[0])) - 1, -month)
    if not subject.adds_up or subject.formula.needs_time or len(origins) < 2:
        return
    reach, whole = timeline.period(first, len(history.series) - first), history.series
    now = whole.over(whole.days(origins[:1], month))
    candidates = []
    for dimension in list(observer.dimensions(subject.metric))[:MOST_DIMENSIONS]:
        for own in fetch_panel(observer, subject, [dimension], reach, history, _MOST_VALUES).histories:
            months = own.series.over(own.series.days(origins, month))
            # The last month's total, had this segment stayed as it was in each earlier one.
            mended = whole.evaluate({name: now[name] - each[0] + each[1:] for name, each in months.items()})
            effects = direction * divide(whole.evaluate(now) - mended, np.abs(mended))
            values = own.series.evaluate(months)
            moved = np.nan_to_num(direction * divide(values[0] - values[1:], np.abs(values[1:])))
            if (shown := effects >= changes.LEAST_HIDDEN).any():
                candidates.append((float(moved[shown].max()), own))
    for _, own in sorted(candidates, key=lambda each: -each[0])[:MOST_TESTED]:
        found = lasting_change(replace(own, series=replace(own.series, holidays=whole.holidays)), stop, direction)
        if found and abs(found.z) >= changes.SEARCHED_Z:
            yield found


def steady_slide(history: History, stop: int, direction: int) -> Movement | None:
    """The last weeks against as many some months before, for a trend so old that it is part of what is expected."""
    week, month = history.timeline.cycle, changes.LAST_WEEKS * history.timeline.cycle
    earlier = stop - month - baseline.WEEKS * week
    if history.timeline.grain != "day" or earlier < history.present[0] or history.series.over_time == "last":
        return None
    period, before = (history.timeline.period(each, month) for each in (stop - month, earlier))
    movement = measure_movement(history, period, Reference.baseline(before))
    is_large = direction * movement.gap >= changes.LEAST_LASTING * abs(movement.expected or 0)
    return movement if is_large and movement.moved else None


def lasting_change(history: History, stop: int, direction: int | None) -> Movement | None:
    """The metric from the start of a step or a fade up to the step `stop`, if it has not come back by then."""
    series, week = history.series, history.timeline.cycle
    if not len(history.present) or series.resets is not None:
        return None
    first = max(stop - (changes.LASTING_WEEKS + baseline.WEEKS) * week, int(history.present[0]))
    first += (stop - first) % week
    if stop - first <= (changes.SHORT_HISTORY_WEEKS + changes.SHORTEST_LASTING_WEEKS) * week:
        return None
    special = series.holidays | series.cycle_days | series.blackouts(stop)
    weeks = np.where(special, np.nan, series.daily)[first:stop].reshape(-1, week)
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
