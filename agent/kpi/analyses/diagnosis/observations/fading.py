"""A segment that faded during a long period. The whole period shows half of a fade, and its last weeks all of it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kpi.analyses.diagnosis.observations.breakdown import Breakdown, largest_first
from kpi.analyses.diagnosis.result import DrillStep
from kpi.observation.movement import Movement, known
from kpi.observation.query_log import cite
from kpi.policy import changes
from kpi.segment import Segment


def with_fading_segment(
    found: Breakdown,
    movement: Movement,
    direction: int,
    search: Callable[[Movement], Breakdown | None],
    within: Callable[[Segment], Movement],
) -> Breakdown:
    """The last weeks are searched too, unless a segment of one dimension has already been found going that way."""
    week, history = movement.history.timeline.cycle, movement.history
    along = [each for each in found.moved if each.driver.contribution * direction > 0]
    is_long = movement.expectation.length >= changes.LONG_WEEKS * week
    if not is_long or movement.reference.period or not history.subject.adds_up:
        return found
    if any(len(each.driver.segment) == 1 for each in along):
        return found
    late = search(movement.ending(changes.LAST_WEEKS * week))
    fading = next((each for each in (late.moved if late else ()) if each.driver.contribution * direction > 0), None)
    if not fading or not all(fading.driver.segment.items() < each.driver.segment.items() for each in along):
        return found
    segment, inside = fading.driver.segment, within(fading.driver.segment)
    came, own = (
        {name: np.asarray(np.nansum(days[movement.start : movement.stop])) for name, days in each.series.parts.items()}
        for each in (history, inside.history)
    )
    mended = {name: came[name] - own[name] + inside.expected_parts[name] for name in came}
    contribution = known(history.series.evaluate(came) - history.series.evaluate(mended))
    if not contribution or contribution * direction < 0:
        return found
    size = {"contribution": contribution, "share": contribution / movement.gap if movement.gap else None}
    figures = dict.fromkeys(("rate_part", "mix_part", "weight", "expected_weight", "presence")) | {
        "actual": inside.actual,
        "expected": inside.expected,
        "path": (DrillStep.model_validate({"segment": segment, **size}),),
        "evidence": cite(fading.driver.evidence, inside.evidence),
    }
    whole = replace(fading, driver=fading.driver.model_copy(update=size | figures))
    return replace(found, moved=largest_first([whole, *(each for each in found.moved if each not in along)]))
