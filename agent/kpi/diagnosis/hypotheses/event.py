"""Something that the team's memory holds happened just before the change."""

from kpi.context import Change, rank_events
from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.hypotheses.segment import leading_drivers
from kpi.diagnosis.wording import shortened

_MOST_VALUES = 300
_LONGEST_QUOTE = 90


def examine(case: Case) -> Finding | None:
    settled, say = case.settled, case.say
    if not settled or not case.onset:
        return None
    match = rank_events(case.workspace.memory, _change(case, settled), say.language)
    evidence = cite(case.within(case.focus).evidence)
    if not match.timeline:
        return Finding(case.tested("event", "untested", say("event.empty")), events=match)
    if not match.ranked or not match.ranked[0].linked:
        return Finding(case.tested("event", "rejected", match.summary, evidence), events=match)
    best = match.ranked[0]
    words = {"text": shortened(" ".join(best.text.split()), _LONGEST_QUOTE), "day": say.day(best.date, "short")}
    return Finding(
        case.tested("event", "supported", match.summary, evidence, settled.hypothesis.kind),
        events=match,
        aside=say("event.aside", **words) if settled.verdict != "seasonal" else "",
        todo=say("event.todo", **words) if settled.verdict != "seasonal" else "",
    )


def _change(case: Case, settled: Finding) -> Change:
    metric, cube, names = case.scope.metric, case.cube, case.catalog.metric_names()
    drivers = leading_drivers(case) if settled.verdict == "localized" else []
    segments = [each.segment for each in drivers] or ([settled.segment] if settled.segment else [])
    moved = [each.metric for finding in case.findings for each in finding.related if each.moved]
    volume = 0
    if drivers and drivers[0].effect == "mix":
        volume = 1 if (drivers[0].weight or 0) > (drivers[0].expected_weight or 0) else -1
    elif not case.subject.formula.ratio:
        volume = case.movement.direction
    values = zip(cube.dimensions, cube.values, strict=True) if cube else ()
    return Change(
        onset=case.onset or case.period.start,
        period=case.period,
        direction=1 if case.movement.direction > 0 else -1,
        metric_terms=(metric.name, *names[metric.name]),
        segments=tuple(segments),
        other_values={name: each for name, each in values if len(each) <= _MOST_VALUES},
        related_terms=tuple(dict.fromkeys(term for name in moved for term in (name, *names[name]))),
        area=case.scope.area.name if case.scope.area else None,
        upstream=(metric.name, *(node.name for node in case.catalog.upstream(metric.unique_id))),
        data_issue=settled.verdict == "data_issue",
        volume=volume,
        slack_days=case.history.timeline.period(case.movement.start).days,
    )
