"""What the data shows, before any interpretation."""

from collections.abc import Iterator

import numpy as np

from kpi.diagnosis.case import Case
from kpi.diagnosis.movement import known
from kpi.diagnosis.result import Point
from kpi.period import Period

_WEEKS_SHOWN = 8


def state_facts(case: Case) -> Iterator[str]:
    say, movement, unit = case.say, case.movement, case.unit
    figures = say.figures(movement.actual, movement.expected, unit)
    yield say(
        "facts.actual" if movement.actual is not None else "facts.no_value",
        label=case.label,
        when=say.during(case.period),
        **figures,
    )
    if movement.expected is not None:
        baseline = say.period(movement.baseline) if movement.baseline else ""
        form = "facts.baseline" if baseline else "facts.expected"
        yield say(form, baseline=baseline, gap=unit.gap(movement.gap, say.language), **figures)
    if movement.interval:
        yield say("facts.interval", low=unit.value(movement.interval[0]), high=unit.value(movement.interval[1]))
        if case.focus and movement.interval[0] <= (movement.actual or 0) <= movement.interval[1]:
            yield say("facts.segment_only", segment=say.segment(case.focus))
    if case.onset:
        yield say("facts.onset", day=say.day(case.onset))
    if case.settled and (back := _recovery(case)):
        yield say("facts.recovered", day=say.day(back.start))
    if case.scope.direction and movement.moved and case.scope.direction != movement.direction:
        yield say("facts.other_way", label=case.label, **figures)


def chart_points(case: Case) -> tuple[Point, ...]:
    movement, history = case.movement, case.history
    shown = max(_WEEKS_SHOWN * history.timeline.cycle, 12, movement.expectation.length)
    first = max(movement.start - shown, int(history.present[0]) if len(history.present) else 0)
    stop = max(movement.stop, int(history.present[-1]) + 1 if len(history.present) else 0)
    daily, points = movement.expectation.daily_variation, []
    for step in range(min(first, movement.start), min(stop, movement.stop + history.timeline.cycle)):
        expected = known(movement.daily_expected[step])
        low, high = daily.interval(expected) if daily and expected is not None else (None, None)
        actual = known(history.series.daily[step])
        points.append(Point(day=history.timeline.day(step), actual=actual, expected=expected, low=low, high=high))
    return tuple(points)


def _recovery(case: Case) -> Period | None:
    """The first of three ordinary days after the period, where the data goes on that far."""
    movement = case.cause
    loaded = case.history.present[-1] + 1 if len(case.history.present) else 0
    after = np.abs(movement.daily_deviates()[movement.stop : loaded])
    for offset in range(len(after) - 2):
        if (after[offset:] < 2).mean() > 0.8 and after[offset] < 2 and _is_visible_daily(case):
            return movement.history.timeline.period(movement.stop + offset)
    return None


def _is_visible_daily(case: Case) -> bool:
    """A change that no single day shows can't be seen to end either."""
    movement = case.cause
    return bool((np.abs(movement.daily_deviates()[movement.start : movement.stop]) > 4).any())
