"""From a request to a comparison: the two sides, their gap, and either its mix or the experiment's soundness."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from kpi.analyses.comparison.experiment import find_units
from kpi.analyses.comparison.gap import measure_gap
from kpi.analyses.comparison.mix import find_mix
from kpi.analyses.comparison.narration import Findings, narrate
from kpi.analyses.comparison.result import Comparison
from kpi.analyses.comparison.sides import Sides, find_sides
from kpi.calendar import step_back
from kpi.errors import InputError
from kpi.observation.extent import find_extent
from kpi.observation.filter_check import check_filter
from kpi.observation.history import History
from kpi.observation.observer import Observer
from kpi.observation.scope import Ask, read, resolve
from kpi.period import Period
from kpi.policy import comparisons
from kpi.request import Request
from kpi.wording import Words, phrase
from kpi.workspace import Workspace


def compare(workspace: Workspace, request: Request, ask: Ask | None = None) -> Comparison:
    if len(request.by) > 2:
        raise InputError("Give --by once for the dimension, and at most once more for the entity that was randomised.")
    observer = Observer.for_request(workspace, request)
    request = read(observer, request, ask)
    scope = resolve(observer, request, ask)
    subject, extent = observer.subject(scope.metric.name, scope.where), find_extent(observer, scope.metric.name)
    by, entity = (*request.by, None, None)[:2]
    searched = scope.period or Period.ending(extent.complete, comparisons.EXPERIMENT_DAYS)
    if searched.start > extent.loaded:
        raise InputError(f"{subject.metric} has no rows in {searched}. Its latest are on {extent.loaded}.")
    if scope.where:
        check_filter(observer, subject, scope.where, searched)
    sides = find_sides(observer, subject, by, request.between, searched)
    is_experiment = bool(entity) or sides.is_experiment
    histories = _histories(observer, sides, searched)
    period = scope.period or _usual_period(histories, extent.complete, is_experiment)
    if (whole := histories[0].timeline.period(*histories[0].timeline.span(period))) != period:
        raise InputError(f"{subject.metric} comes by {histories[0].timeline.grain}. Give whole ones, as in {whole}.")

    units = find_units(observer, sides, period, entity) if is_experiment else None
    gap = measure_gap(observer, sides, histories, period, units)
    # Arms were dealt at random, so a difference in their mix is the experiment's own doing.
    singly, together = ([], None) if is_experiment else find_mix(observer, sides, period, gap.size.value or 0.0)
    notes: list[Words] = [*scope.notes]
    notes += (
        [] if scope.period else [phrase("assume.experiment_days" if is_experiment else "assume.period", period=period)]
    )
    notes += [] if request.between else [phrase("assume.largest", dimension=sides.dimension)]
    found = Findings(
        replace(scope, period=period), period, extent, sides, histories, is_experiment, gap, singly, together, notes
    )
    return narrate(observer, request, found)


def _histories(observer: Observer, sides: Sides, period: Period) -> list[History]:
    """On one timeline, from some steps before the period."""
    grain = sides.subjects[0].formula.grain
    first = step_back(
        period.start, "month" if grain == "day" and period.start.day == 1 else grain, comparisons.FEWEST_STEPS
    )
    reach = Period(first.replace(day=1), period.end)
    (both,) = observer.histories([replace(sides.subjects[0], segment={})], reach, holidays=False)
    return observer.histories(sides.subjects, reach, both, holidays=False)


def _usual_period(histories: list[History], latest: date, is_experiment: bool) -> Period:
    """The last four weeks or, of an experiment, the days on which both arms ran."""
    timeline = histories[0].timeline
    last = timeline.step(latest + timedelta(1)) - 1
    both = np.intersect1d(histories[0].present, histories[1].present)
    both = both[(both <= last) & (both > timeline.step(latest - timedelta(comparisons.EXPERIMENT_DAYS)))]
    if is_experiment and len(both):
        return timeline.period(int(both[0]), int(both[-1] - both[0]) + 1)
    count = max(comparisons.DEFAULT_DAYS // timeline.period(last).days, 1)
    return timeline.period(last - count + 1, count)
