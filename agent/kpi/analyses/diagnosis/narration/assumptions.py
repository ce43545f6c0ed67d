"""The choices that an answer rests on, each with the flag or setting that changes it."""

from collections.abc import Iterator, Sequence
from datetime import date

from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.other_readings import OtherReading
from kpi.observation.movement import Movement
from kpi.wording import Listed, Words, compared, days, phrase


def declare_assumptions(seen: Observations, period_choice: Words, others: Sequence[OtherReading]) -> Iterator[Words]:
    scope, settings, subject, formula = seen.scope, seen.observer.settings, seen.subject, seen.subject.formula
    yield phrase("assume.metric", label=scope.metric, metric=formula.metric, definition=formula.text)
    yield from scope.notes
    yield period_choice
    if where := " ".join((scope.where or "").split()):
        yield phrase("assume.where", rows=scope.rows or where, where=where)
    yield "" if scope.reference.is_reported else _expectation(seen.movement)
    if cycle_days := _cycle_days(seen.movement):
        yield phrase("assume.cycle", days=days(cycle_days))
    if seen.breakdown and (restating := seen.breakdown.restating):
        yield phrase("assume.restating", dimensions=Listed([seen.dimensions[each] for each in restating]))
    if seen.labels and seen.labels.turning_over:
        yield phrase("assume.turnover", dimensions=Listed([seen.dimensions[name] for name in seen.labels.turning_over]))
    yield phrase("assume.country", country=settings.country) if settings.country else phrase("assume.no_country")
    yield phrase("assume.time", timezone=settings.timezone, weekday=phrase(f"weekday.{settings.week_start}"))
    if subject.over_time != "sum":
        yield phrase(f"assume.needs_time_{subject.over_time}" if formula.needs_time else "assume.not_additive")
    elif not subject.adds_up:
        yield phrase("assume.conversion")
    elif formula.needs_time:
        yield phrase("assume.needs_time_sum")
    for other in others:
        if other.is_material(seen.movement):
            figures = compared(*other.movement.quantities)
            yield phrase("assume.alternative", assumption=other.name, flags=other.flags, **figures)


def _cycle_days(movement: Movement) -> list[date]:
    """The period's days that were expected to stand out, as a billing day does."""
    steps = () if movement.reference.period else range(movement.start, movement.stop)
    return [movement.history.timeline.day(step) for step in steps if movement.history.series.cycle_days[step]]


def _expectation(movement: Movement) -> Words:
    subject, timeline = movement.history.subject, movement.history.timeline
    if baseline := movement.reference.period:
        scaled = subject.over_time == "sum" and not subject.formula.ratio
        return phrase("assume.baseline_scaled" if scaled else "assume.baseline", baseline=baseline)
    if movement.expectation.new_normal:
        return phrase("assume.new_normal")
    count = max(min(movement.expectation.weeks, -(-movement.steps_known // timeline.cycle)), 0)
    form = "assume.expected" if timeline.grain == "day" else "assume.expected_coarse"
    return phrase(form, count=count, grain=phrase(f"grain.{timeline.grain}"))
