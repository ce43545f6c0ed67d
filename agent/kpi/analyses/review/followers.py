"""Which other metrics one diagnosis accounts for, so that they need none of their own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.review.screening import Screened
from kpi.errors import KpiError
from kpi.observation.movement import Movement, known
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.policy import changes, watch
from kpi.reference import USUAL
from kpi.segment import Segment
from kpi.units import relative_change


def find_followers(
    observer: Observer,
    diagnosis: Diagnosis,
    segment: Segment,
    lead: Screened,
    waiting: Sequence[Screened],
    moved: Sequence[Screened],
) -> list[Screened]:
    """Those of `waiting` that rest on its broken model, changed only in its segment, or are computed from such metrics.

    A metric that was looked at in the segment and changed elsewhere too is no follower, whatever it is computed from.
    """
    candidates = [each for each in waiting if each.period == lead.period]
    if diagnosis.verdict == "data_issue":
        broken = {node.name for node in diagnosis.lineage if node.broken}
        tested = {each.metric: True for each in candidates if broken & _models(observer, each)}
    else:
        tested = dict(_confined_to(observer, diagnosis, segment, candidates)) if segment else {}
    told = {lead.metric, *(metric for metric, follows in tested.items() if follows)}
    if len(own := moved_inputs(lead, moved)) == 1:
        told |= own - tested.keys()
    untested = {each.metric: moved_inputs(each, moved) for each in candidates if each.metric not in tested}
    while more := {metric for metric, inputs in untested.items() if inputs and inputs <= told} - told:
        told |= more
    return [each for each in candidates if each.metric in told]


def _models(observer: Observer, reading: Screened) -> set[str]:
    return {observer.workspace.catalog.node(model).name for model in reading.movement.history.rows}


def moved_inputs(reading: Screened, moved: Sequence[Screened]) -> set[str]:
    """The metrics that moved among those that it is defined on, or that are one of its parts under another name."""
    formula = reading.movement.history.subject.formula
    own = {formula.identities.get(name) for name in (*(part.name for part in formula.parts), formula.increments or "")}
    others = (each.movement.history.subject.formula for each in moved if each is not reading)
    return {
        other.metric
        for other in others
        if other.metric in formula.inputs
        or (other.type == "simple" and len(other.parts) == 1 and other.identities[other.parts[0].name] in own)
    }


def _confined_to(
    observer: Observer, diagnosis: Diagnosis, segment: Segment, readings: Sequence[Screened]
) -> Iterator[tuple[str, bool]]:
    """For each metric that has the segment's dimensions, whether its change lies there and began with the lead's."""
    wholes = [
        each.movement
        for each in readings
        if segment.keys() <= observer.dimensions(each.metric).keys()
        and not each.movement.history.subject.formula.needs_time
    ]
    subjects = [replace(each.history.subject, segment=segment) for each in wholes]
    period, began = diagnosis.period, diagnosis.onset or diagnosis.period.start
    if subjects:
        # Asked for together, they share one scan. One that fails is met again below.
        with suppress(KpiError):
            observer.daily_tables(subjects, _reach(observer, wholes[0]))
    for whole in wholes:
        try:
            inside = movement_in(observer, whole, segment)
        except KpiError:
            yield whole.topic.metric, False
            continue
        is_late = inside.moved and abs((inside.onset() - began).days) > max(watch.ONSETS_APART, period.days // 2)
        yield whole.topic.metric, not is_late and _lies_inside(whole, inside)


def movement_in(observer: Observer, whole: Movement, segment: Segment) -> Movement:
    subject = replace(whole.history.subject, segment=segment)
    return observer.movement(observer.histories([subject], _reach(observer, whole), whole.history)[0], whole.period)


def _reach(observer: Observer, whole: Movement) -> Period:
    return observer.reach(whole.history.subject, whole.period, USUAL, changes.OTHER_METRICS_YEARS)


def _lies_inside(whole: Movement, inside: Movement) -> bool:
    subject, change = whole.history.subject, relative_change(whole.actual, whole.expected)
    if not change or not whole.variation or whole.expected is None:
        return False
    if not subject.adds_up:
        return inside.moved and (relative_change(inside.actual, inside.expected) or 0) / change >= watch.LEAST_INSIDE
    total, part, evaluate = _actual_parts(whole), _actual_parts(inside), subject.formula.evaluate
    due = {name: float(np.nan_to_num(value)) for name, value in inside.expected_parts.items()}
    outside = relative_change(
        known(evaluate({name: total[name] - part[name] for name in total})),
        known(evaluate({name: whole.expected_parts[name] - due[name] for name in total})),
    )
    # What the whole would have been, had the segment been as usual.
    mended = known(evaluate({name: total[name] - part[name] + due[name] for name in total}))
    return (
        outside is not None
        and mended is not None
        and outside / change <= watch.MOST_OUTSIDE
        and abs(whole.variation.z(mended, whole.expected)) < changes.MOVED_Z
    )


def _actual_parts(movement: Movement) -> dict[str, float]:
    parts = movement.history.series.parts
    return {name: float(np.nansum(values[movement.start : movement.stop])) for name, values in parts.items()}
