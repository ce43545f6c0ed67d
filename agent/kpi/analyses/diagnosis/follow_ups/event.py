"""Something that the team's memory holds happened just before the change."""

from collections.abc import Sequence
from datetime import date

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.follow_ups.onset import onset_of
from kpi.analyses.diagnosis.hours.narration import window_of
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.leaders import leading_drivers
from kpi.analyses.diagnosis.result import Driver
from kpi.context import Change, rank_events
from kpi.observation.query_log import cite
from kpi.segment import Segment
from kpi.wording import Day, Words, phrase, shortened

_MOST_VALUES = 300
_MOST_HIDDEN = 3
_LONGEST_QUOTE = 90


def follow_up(seen: Observations, decision: Decision) -> Finding | None:
    answer, drivers = decision.answer, _drivers(seen, decision)
    if not (onset := onset_of(seen, decision) if answer else _onset_beneath(seen, drivers)):
        return None
    match = rank_events(seen.workspace.memory, _change(seen, decision, onset, drivers), seen.observer.say.language)
    evidence = cite(seen.within(decision.focus if answer else drivers[0].segment).evidence)
    if not match.timeline:
        return Finding("event", "untested", phrase("event.empty"), events=match)
    if not match.ranked or not match.ranked[0].linked:
        return Finding("event", "rejected", match.summary, evidence, events=match)
    best, is_unexplained = match.ranked[0], decision.verdict not in ("seasonal", "no_change")
    words: dict[str, Words] = {"text": shortened(" ".join(best.text.split()), _LONGEST_QUOTE), "day": Day(best.date)}
    return Finding(
        "event",
        "supported",
        match.summary,
        evidence,
        answer.kind if answer else "segment",
        events=match,
        aside=phrase("event.aside", **words) if is_unexplained else "",
        support=(phrase("event.support", **words),) if is_unexplained else (),
        todo=phrase("event.todo", **words) if is_unexplained else "",
    )


def _drivers(seen: Observations, decision: Decision) -> Sequence[Driver]:
    """The segments to explain. Under a steady total they are those that cancel out."""
    if not decision.answer:
        return seen.drivers[:_MOST_HIDDEN]
    return leading_drivers(seen) if decision.verdict == "localized" else ()


def _onset_beneath(seen: Observations, drivers: Sequence[Driver]) -> date | None:
    """Of the largest driver, under a steady total."""
    if not drivers:
        return None
    movement = seen.within(drivers[0].segment)
    return seen.period.start if movement.expected is None or drivers[0].effect == "mix" else movement.onset()


def _filtered_to(seen: Observations) -> Segment:
    """The values that the filter keeps the metric to. An event may name them as it would a driver's."""
    if not seen.scope.where or not (cube := seen.cube):
        return {}
    area = seen.scope.area.filter if seen.scope.area else None
    tested = seen.workspace.metrics.filter_values(seen.scope.where, seen.subject.metric)
    of_area = seen.workspace.metrics.filter_values(area, seen.subject.metric) if area else {}
    only = {name: values[0] for name, values in zip(cube.dimensions, cube.values, strict=True) if len(values) == 1}
    return {name: value for name, value in only.items() if value in tested.get(name, ()) and name not in of_area}


def _change(seen: Observations, decision: Decision, onset: date, drivers: Sequence[Driver]) -> Change:
    metric, cube, names = seen.scope.metric, seen.cube, seen.catalog.metric_names()
    segments = [each.segment for each in drivers] or ([dict(decision.focus)] if decision.focus else [])
    if filtered := _filtered_to(seen):
        segments = [{**filtered, **each} for each in segments or [{}]]
    moved = [each.metric.name for each in decision.related if each.moved]
    volume = 0
    if decision.answer and drivers and drivers[0].effect == "mix":
        volume = 1 if (drivers[0].weight or 0) > (drivers[0].expected_weight or 0) else -1
    elif decision.answer and not seen.subject.formula.ratio:
        volume = seen.movement.direction
    values = zip(cube.dimensions, cube.values, strict=True) if cube else ()
    return Change(
        onset=onset,
        period=seen.period,
        direction=1 if seen.movement.direction > 0 else -1,
        metric_terms=(metric.name, *names[metric.name]),
        segments=tuple(segments),
        other_values={name: each for name, each in values if len(each) <= _MOST_VALUES},
        related_terms=tuple(dict.fromkeys(term for name in moved for term in (name, *names[name]))),
        area=seen.scope.area.name if seen.scope.area else None,
        upstream=(metric.name, *(node.name for node in seen.catalog.upstream(metric.unique_id))),
        data_issue=decision.verdict == "data_issue",
        volume=volume,
        start_time=window.start if (window := window_of(seen, decision)) else None,
        slack_days=seen.history.timeline.period(seen.movement.start).days,
    )
