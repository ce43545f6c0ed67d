"""The same days of earlier years, under each rule by which a date may recur."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from kpi.numerics.season import ALIGNMENTS, HOLIDAY_RULES, EarlierYears, earlier_gaps, gaps_between
from kpi.observation.movement import Movement
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.policy import verdicts


def holidays_in(observer: Observer, movement: Movement) -> dict[date, str]:
    return {day: name for day, name in _holidays(observer, movement).items() if day in movement.period}


def earlier_years(observer: Observer, movement: Movement) -> Iterator[EarlierYears]:
    history, expectation = movement.history, movement.expectation
    timeline, series = history.timeline, history.series
    years = range(movement.period.start.year - 1, timeline.first.year - 1, -1)
    middle = timeline.day(movement.start + (expectation.length - 1) // 2)
    # The day that moved most is likeliest to be the holiday by whose rule the dates shift.
    deviates = np.nan_to_num(movement.direction * movement.daily_deviates()[movement.start : movement.stop])
    shifts = {
        tuple(timeline.step(align(day, year)) - timeline.step(day) for year in years): align in HOLIDAY_RULES
        for align in reversed(ALIGNMENTS)
        for day in (middle, timeline.day(movement.start + int(deviates.argmax())))
    }
    every = _holidays(observer, movement) if timeline.grain == "day" else {}
    for day, name in [each for each in every.items() if each[0] in movement.period][:3]:
        same = {each.year: each for each, other in every.items() if other == name and each.year < day.year}
        shifts[tuple((each - day).days for each in reversed(same.values()))] = False
    earliest = history.present[0] + verdicts.FEWEST_WEEKS_BEFORE * timeline.cycle
    for shift, is_guess in sorted(shifts.items()):
        moves = np.array(shift, dtype=int)
        moves = moves[(movement.start + moves >= earliest) & (-moves >= expectation.length)]
        moves = moves[: observer.settings.diagnosis.earlier_years]
        if baseline := movement.reference.period:
            first, count = timeline.span(baseline)
            moves = moves[first + moves >= history.present[0]]
            days = expectation.length / count if series.over_time == "sum" and not series.ratio else 1
            actual = series.value(movement.start + moves, expectation.length)
            gaps = gaps_between(series, actual, series.value(first + moves, count) * days)
        elif len(moves):
            gaps = earlier_gaps(
                series, movement.start + moves, expectation.length, expectation.weeks, expectation.method
            )
        else:
            continue
        if (known := np.isfinite(gaps)).any():
            yield EarlierYears(movement.start + moves[known], gaps[known], is_guess)


def _holidays(observer: Observer, movement: Movement) -> dict[date, str]:
    return dict(sorted(observer.holidays(Period(movement.history.timeline.first, movement.period.end)).items()))
