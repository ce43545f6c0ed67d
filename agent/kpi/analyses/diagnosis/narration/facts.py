"""What the data shows, before any interpretation."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.follow_ups.onset import moving_part
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import Point
from kpi.observation.movement import Movement, known
from kpi.policy import changes
from kpi.units import relative_change
from kpi.wording import Quantity, Words, compared, during, phrase, within

_WEEKS_SHOWN = 8


def state_facts(seen: Observations, decision: Decision, onset: date | None) -> Iterator[Words]:
    movement, label, topic = seen.movement, seen.scope.metric, seen.movement.topic
    figures = compared(*movement.quantities)
    form = "facts.no_value" if movement.actual is None else "facts.actual"
    yield phrase(form, label=label, when=during(seen.period), **figures)
    if movement.expected is not None:
        baseline = movement.reference.period
        form = "facts.baseline" if baseline else "facts.expected"
        yield phrase(form, baseline=baseline or "", gap=movement.gap_quantity, **figures)
    if movement.interval:
        low, high = movement.interval
        yield phrase("facts.interval", low=topic.value("low", low), high=topic.value("high", high))
        if decision.focus and low <= (movement.actual or 0) <= high:
            yield phrase("facts.segment_only", segment=decision.focus)
    yield from course_of_change(seen, decision, onset)
    if seen.scope.direction and movement.moved and seen.scope.direction != movement.direction:
        yield phrase("facts.other_way", label=label, **figures)


def course_of_change(seen: Observations, decision: Decision, onset: date | None) -> Iterator[Words]:
    """When it began, whether gradually, and whether it is over. With no change now, any older one that still lasts."""
    if not decision.answer:
        if older := seen.older_change:
            yield phrase("facts.older", day=older.period.start, **_at_end(older))
        elif trend := absorbed_trend(seen):
            yield phrase("facts.trend", count=seen.movement.expectation.weeks, grain=_fitted_unit(seen), change=trend)
        return
    moving = moving_part(seen, decision)
    if onset and not decision.answer.onset and moving.fade_start is not None:
        place = within(moving.history.subject.segment)
        is_own = moving.history.series.parts.keys() == seen.history.series.parts.keys()
        yield (
            phrase("facts.fade", day=onset, within=place, **_at_end(moving))
            if is_own
            else phrase("facts.gradual", day=onset)
        )
    elif onset:
        yield phrase("facts.onset", day=onset)
    if back := _recovery(seen, moving):
        yield phrase("facts.recovered", day=back)


def absorbed_trend(seen: Observations) -> Quantity | None:
    """How far the trend within the expected value has gone over the fitted weeks, if it goes the way that was asked."""
    movement, week = seen.movement, seen.history.timeline.cycle
    series, expectation = seen.history.series, movement.expectation
    if movement.reference.period or movement.steps_known < expectation.lead or series.cycle_days.any():
        return None

    def fitted(role: str, first: int) -> Quantity:
        days = {name: values[first : first + week] for name, values in expectation.days.items()}
        return movement.topic.value(role, known(series.evaluate(series.over(days))))

    first, last = fitted("trend_start", 0), fitted("trend_end", expectation.lead - week)
    change = relative_change(last.value, first.value) or 0
    return last.change_from(first) if change * (seen.scope.direction or 0) >= changes.LEAST_LASTING else None


def _fitted_unit(seen: Observations) -> Words:
    grain = seen.history.timeline.grain
    return phrase(f"grain.{'week' if grain == 'day' else grain}")


def _at_end(movement: Movement) -> dict[str, Words]:
    timeline = movement.history.timeline
    actual, expected = movement.at_end(timeline.cycle)
    topic = replace(movement.topic, period=timeline.period(movement.stop - timeline.cycle, timeline.cycle))
    change = topic.value("actual_at_end", actual).change_from(topic.value("expected_at_end", expected))
    return {"change": change, "when": during(topic.period or movement.period)}


def chart_points(movement: Movement) -> tuple[Point, ...]:
    history = movement.history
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


def _recovery(seen: Observations, movement: Movement) -> date | None:
    """The first of three ordinary days after the period, where the data goes on that far."""
    deviates = np.abs(movement.daily_deviates())
    if not (deviates[movement.start : movement.stop] > changes.VISIBLE_DAILY_Z).any():
        return None
    loaded = seen.history.present[-1] + 1 if len(seen.history.present) else 0
    ordinary = deviates[movement.stop : loaded] < changes.RECOVERED_Z
    for offset in range(len(ordinary) - 2):
        if ordinary[offset] and ordinary[offset:].mean() > changes.RECOVERED_SHARE:
            return movement.history.timeline.day(movement.stop + offset)
    return None
