"""Metrics that the team always judges together with this one: its `companions`, and those a correction names."""

from itertools import combinations

from kpi.diagnosis.case import Case, Finding, status_of
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.hypotheses.inputs import split_among
from kpi.diagnosis.result import Role
from kpi.diagnosis.wording import shortened

MOST_COMPANIONS = 8


def examine(case: Case) -> Finding | None:
    say, metric, area = case.say, case.scope.metric, case.scope.area
    corrections = case.workspace.knowledge.corrections(
        metric.name, area.name if area else None, case.catalog.metric_names()
    )
    roles: dict[str, Role] = dict.fromkeys(metric.companions, "companion")
    roles |= {name: "correction" for each in corrections for name in each.metrics}
    roles.pop(metric.name, None)
    if not roles:
        return None
    wanted = {name: case.subject_for(name, case.focus) for name in list(roles)[:MOST_COMPANIONS]}
    movements = case.others([each for each in wanted.values() if each])
    related = tuple(case.related(each, roles[each.history.subject.metric]) for each in movements)
    skipped = [name for name in wanted if name not in {each.metric for each in related}]
    finding = say.sentences(
        say("sentence", clause=say("list.semicolon").join(map(case.describe, related))) if related else "",
        say("companions.skipped", metrics=say.listed(skipped)) if skipped else "",
        *(
            say("companions.correction", text=shortened(each.text, 160), path=each.path)
            for each in corrections
            if len(each.metrics) > 1
        ),
    )
    whole = case.within(case.focus)
    pairs = (split_among(case, whole, list(pair)) for pair in combinations(movements, 2))
    is_own_formula = {each.history.subject.metric for each in movements} >= set(case.subject.formula.inputs) != set()
    lines = [] if is_own_formula and len(movements) == 2 else [each[1] for each in pairs if each]
    evidence = cite(*(each.evidence for each in related))
    return Finding(
        case.tested("companions", status_of(related), finding, evidence),
        related=related,
        arithmetic=tuple(lines),
    )
