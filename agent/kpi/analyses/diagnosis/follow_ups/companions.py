"""Metrics that the team always judges together with this one: its `companions`, and those a correction names."""

from itertools import combinations

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.finding import Finding, status_of
from kpi.analyses.diagnosis.follow_ups.inputs import split_among
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import Role
from kpi.observation.query_log import cite
from kpi.wording import Joined, Listed, Words, phrase, sentence, shortened

MOST_COMPANIONS = 8


def follow_up(seen: Observations, decision: Decision) -> Finding | None:
    metric, area, focus = seen.scope.metric, seen.scope.area, decision.focus
    corrections = seen.workspace.knowledge.corrections(
        metric.name, area.name if area else None, seen.catalog.metric_names()
    )
    roles: dict[str, Role] = dict.fromkeys(metric.companions, "companion")
    roles |= {name: "correction" for each in corrections for name in each.metrics}
    roles.pop(metric.name, None)
    if not roles:
        return None
    wanted = {name: seen.subject_for(name, focus) for name in list(roles)[:MOST_COMPANIONS]}
    movements = seen.others([each for each in wanted.values() if each])
    related = tuple(seen.related(each, roles[each.history.subject.metric]) for each in movements)
    read = {each.metric.name for each in related}
    skipped = [name for name in wanted if name not in read]
    detail: list[Words] = [sentence(*(each.describe(focus) for each in related))] if related else []
    detail += [phrase("companions.skipped", metrics=Listed(skipped))] if skipped else []
    detail += [
        phrase("companions.correction", text=shortened(each.text, 160), path=str(each.path))
        for each in corrections
        if len(each.metrics) > 1
    ]
    whole = seen.within(focus)
    pairs = (split_among(seen, whole, list(pair)) for pair in combinations(movements, 2))
    is_own_formula = len(movements) == 2 and read >= set(seen.subject.formula.inputs) != set()
    return Finding(
        "companions",
        status_of(related),
        Joined(detail),
        cite(*(each.evidence for each in movements)),
        related=related,
        arithmetic=() if is_own_formula else tuple(each[1] for each in pairs if each),
    )
