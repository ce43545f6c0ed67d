"""A segment whose change shows in a part of the period, and is too diluted to be found over the whole."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kpi.analyses.diagnosis.observations.breakdown import Breakdown, largest_first
from kpi.analyses.diagnosis.result import DrillStep
from kpi.observation.movement import Movement, known
from kpi.observation.query_log import cite
from kpi.policy import drivers
from kpi.segment import Segment


def effect_of(part: Movement, whole: Movement) -> float:
    """What the metric owes to the gap of a segment, or of some days: how far it would move if that gap were closed."""
    came, own = (
        {name: np.asarray(np.nansum(days[each.start : each.stop])) for name, days in each.history.series.parts.items()}
        for each in (whole, part)
    )
    mended = {name: came[name] - own[name] + part.expected_parts[name] for name in came}
    return known(float(whole.history.series.evaluate(came)) - float(whole.history.series.evaluate(mended))) or 0.0


def with_diluted(
    found: Breakdown,
    movement: Movement,
    direction: int,
    search: Callable[[], Breakdown | None],
    within: Callable[[Segment], Movement],
    least_share: float = -math.inf,
) -> Breakdown:
    """The part is searched unless a segment of one dimension has already been found going that way."""
    along = [each for each in found.moved if each.driver.contribution * direction > 0]
    if any(len(each.driver.segment) == 1 for each in along) or not (in_part := search()):
        return found
    first = next((each for each in in_part.moved if each.driver.contribution * direction > 0), None)
    if not first or (first.driver.share or 0) < least_share:
        return found
    segment = first.driver.segment
    if not all(segment.items() < each.driver.segment.items() for each in along):
        return found
    inside = within(segment)
    contribution = effect_of(inside, movement)
    # The period's other days may have made up for it.
    if contribution * direction <= 0 or (least_share > 0 and abs(inside.z) < drivers.CONFIRMING_Z):
        return found
    size = {"contribution": contribution, "share": contribution / movement.gap if movement.gap else None}
    figures = dict.fromkeys(("rate_part", "mix_part", "weight", "expected_weight", "presence")) | {
        "actual": inside.actual,
        "expected": inside.expected,
        "path": (DrillStep.model_validate({"segment": segment, **size}),),
        "evidence": cite(first.driver.evidence, inside.evidence),
    }
    whole = replace(first, driver=first.driver.model_copy(update=size | figures))
    return replace(found, moved=largest_first([whole, *(each for each in found.moved if each not in along)]))
