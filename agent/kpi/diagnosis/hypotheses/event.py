"""Something that the team's memory holds happened just before the change."""

from collections.abc import Sequence
from datetime import date

from kpi.context import Change, rank_events
from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.hypotheses.segment import leading_drivers
from kpi.diagnosis.result import Driver
from kpi.diagnosis.wording import shortened

_MOST_VALUES = 300
_MOST_HIDDEN = 3
_LONGEST_QUOTE = 90


def examine(case: Case) -> Finding | None:
    settled, say = case.settled, case.say
    drivers = _drivers(case)
    if not (onset := case.onset or _onset_beneath(case, drivers)):
        return None
    match = rank_events(case.workspace.memory, _change(case, onset, drivers), say.language)
    evidence = cite(case.within(case.focus if settled else drivers[0].segment).evidence)
    if not match.timeline:
        return Finding(case.tested("event", "untested", say("event.empty")), events=match)
    if not match.ranked or not match.ranked[0].linked:
        return Finding(case.tested("event", "rejected", match.summary, evidence), events=match)
    best, raised_by = match.ranked[0], settled.hypothesis.kind if settled else "segment"
    words = {"text": shortened(" ".join(best.text.split()), _LONGEST_QUOTE), "day": say.day(best.date, "short")}
    is_open = settled is not None and settled.verdict != "seasonal"
    return Finding(
        case.tested("event", "supported", match.summary, evidence, raised_by),
        events=match,
        aside=say("event.aside", **words) if is_open else "",
        todo=say("event.todo", **words) if is_open else "",
    )


def _drivers(case: Case) -> Sequence[Driver]:
    """The segments to explain. Under a steady total they are those that cancel out."""
    if not case.settled:
        return case.drivers[:_MOST_HIDDEN]
    return leading_drivers(case) if case.settled.verdict == "localized" else ()


def _onset_beneath(case: Case, drivers: Sequence[Driver]) -> date | None:
    if case.settled or not drivers:
        return None
    movement = case.within(drivers[0].segment)
    return case.period.start if movement.expected is None or drivers[0].effect == "mix" else movement.onset()


def _change(case: Case, onset: date, drivers: Sequence[Driver]) -> Change:
    metric, cube, names, settled = case.scope.metric, case.cube, case.catalog.metric_names(), case.settled
    segments = [each.segment for each in drivers] or ([dict(case.focus)] if case.focus else [])
    moved = [each.metric for finding in case.findings for each in finding.related if each.moved]
    volume = 0
    if settled and drivers and drivers[0].effect == "mix":
        volume = 1 if (drivers[0].weight or 0) > (drivers[0].expected_weight or 0) else -1
    elif settled and not case.subject.formula.ratio:
        volume = case.movement.direction
    values = zip(cube.dimensions, cube.values, strict=True) if cube else ()
    return Change(
        onset=onset,
        period=case.period,
        direction=1 if case.movement.direction > 0 else -1,
        metric_terms=(metric.name, *names[metric.name]),
        segments=tuple(segments),
        other_values={name: each for name, each in values if len(each) <= _MOST_VALUES},
        related_terms=tuple(dict.fromkeys(term for name in moved for term in (name, *names[name]))),
        area=case.scope.area.name if case.scope.area else None,
        upstream=(metric.name, *(node.name for node in case.catalog.upstream(metric.unique_id))),
        data_issue=settled is not None and settled.verdict == "data_issue",
        volume=volume,
        slack_days=case.history.timeline.period(case.movement.start).days,
    )
