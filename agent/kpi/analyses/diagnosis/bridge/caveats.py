"""What a reader should know of a reference: how it was taken, and any reason to doubt it."""

from collections.abc import Iterator
from datetime import date

from kpi.analyses.diagnosis.bridge.build import Bridge
from kpi.analyses.diagnosis.bridge.tables import named
from kpi.analyses.diagnosis.observations import Observations
from kpi.numerics.robust import median
from kpi.period import Period
from kpi.policy import data_checks
from kpi.wording import Words, days, phrase


def assumptions(seen: Observations, bridge: Bridge) -> Iterator[Words]:
    terms, ends = bridge.terms, bridge.ends
    if terms.is_chosen:
        yield phrase("terms.chosen", period=seen.period)
    if terms.plan and ends.planned:
        yield phrase(f"terms.{terms.reference.kind}", name=terms.plan.metric.name)
        for step, share in ends.planned.spread.items():
            part = ends.planned.topic.share("spread", share)
            yield phrase("terms.spread", step=named(seen, step), share=part, label=seen.scope.metric)
    elif ends.earlier:
        yield phrase("terms.earlier", period=ends.earlier)
        if not seen.movement.reference.period:
            yield phrase("terms.by_usual")
        elif ends.factors:
            yield phrase("terms.like_for_like")


def warnings(seen: Observations, bridge: Bridge) -> Iterator[Words]:
    terms, ends, history = bridge.terms, bridge.ends, seen.history
    if ends.earlier and not history.reaches(ends.earlier.start) and not seen.subject.where and len(history.present):
        yield phrase("terms.begins_late", day=history.timeline.day(int(history.present[0])), period=ends.earlier)
    for model, empty in _holes(seen, ends.earlier).items() if ends.earlier else ():
        yield phrase("terms.holes", model=seen.model_name(model), days=days(empty))
    if (terms.direction or 0) * (ends.gap.value or 0) < 0:
        yield phrase(f"terms.{'above' if terms.direction == -1 else 'below'}", label=seen.scope.metric)
    if terms.is_part and ends.earlier:
        yield phrase("terms.part", period=seen.period, earlier=ends.earlier)
    elif ends.earlier and ends.earlier.days != seen.period.days and _grows_with_days(seen):
        yield phrase("terms.unequal", label=seen.scope.metric)
    elif ends.planned and (terms.is_part or ends.planned.spread):
        yield phrase("terms.part_of_plan" if ends.planned.spread else "terms.part_of_level", period=seen.period)


def _holes(seen: Observations, earlier: Period) -> dict[str, list[date]]:
    """By model, the reference's days that are empty though their weekday is usually busy, and that are no holiday."""
    history = seen.history
    first, count = history.timeline.span(earlier)
    cycle, holes = history.series.cycle, {}
    for model, rows in history.rows.items():
        steps = [
            step
            for step in range(first, first + count)
            if rows[step] == 0
            and not history.series.holidays[step]
            and median(rows[max(step - 4 * cycle, step % cycle) : step + 4 * cycle : cycle])[0]
            >= data_checks.FEWEST_ROWS_FOR_PARTIAL
        ]
        if steps:
            holes[model] = list(map(history.timeline.day, steps))
    return holes


def _grows_with_days(seen: Observations) -> bool:
    """Whether it is larger over more days, and yet no sum of days, which a row for the days could set right."""
    formula = seen.subject.formula
    return bool(formula.resets) or any(part.kind in ("distinct", "extreme") for part in formula.parts)
