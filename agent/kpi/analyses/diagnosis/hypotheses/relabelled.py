"""A value of a dimension was renamed, merged or split. That moves no total, so it is never the answer."""

from collections import defaultdict
from datetime import date

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.labels import Relabelling
from kpi.wording import Day, Joined, Listed, Values, Words, phrase


def examine(seen: Observations) -> Finding | None:
    if not (labels := seen.labels):
        return None
    passing = Listed([seen.dimensions[name] for name in labels.turning_over])
    turnover: Words = phrase("relabelled.turnover", dimensions=passing) if labels.turning_over else ""
    if labels.newly_filled:
        filled = Listed([seen.dimensions[name] for name in labels.newly_filled])
        turnover = Joined([turnover, phrase("relabelled.newly_filled", dimensions=filled)])
    if not labels.relabellings:
        return Finding("relabelled", "rejected", Joined([phrase("relabelled.none"), turnover]), labels.cube.evidence)
    # Of several values that were renamed at once, the data may not show which became which.
    together: dict[tuple[str, date, str], list[Relabelling]] = defaultdict(list)
    for each in sorted(labels.relabellings, key=lambda each: each.day, reverse=True):
        together[each.dimension, each.day, _form(each)].append(each)
    clauses = [_clause(seen, group) for group in together.values()]
    latest = next(iter(together.values()))[0]
    is_news = latest.day >= seen.period.start or any(latest.name in each.segment.values() for each in seen.drivers)
    return Finding(
        "relabelled",
        "supported",
        Joined([phrase("relabelled.found", clauses=Joined(clauses, "list.semicolon")), turnover]),
        labels.cube.evidence,
        aside=phrase("relabelled.aside", clause=clauses[0]) if is_news else "",
        todo=phrase("relabelled.todo", dimension=seen.dimensions[latest.dimension]),
    )


def _form(each: Relabelling) -> str:
    if each.is_partial:
        return "partly"
    if each.is_doubtful:
        return "merged_or_moved"
    if len(each.new) > 1:
        return "split" if len(each.old) == 1 else "renamed"
    return "merged" if len(each.old) > 1 or each.is_merge else "renamed"


def _clause(seen: Observations, group: list[Relabelling]) -> Words:
    old = Listed([Values([value]) for each in group for value in each.old], 4)
    new = Listed([Values([value]) for each in group for value in each.new], 4)
    dimension, day = seen.dimensions[group[0].dimension], Day(group[0].day)
    return phrase(f"relabelled.{_form(group[0])}", dimension=dimension, old=old, new=new, day=day)
