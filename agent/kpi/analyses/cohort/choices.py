"""What a cohort analysis measures, whom it follows and over which periods, where the request doesn't say."""

import re
from collections.abc import Sequence

import numpy as np

from kpi.analyses.cohort.result import Measure
from kpi.calendar import Calendar, Timeline
from kpi.errors import InputError, UnclearError
from kpi.metrics import Dimension, Formula
from kpi.metrics.dimensions import GRAIN_DAYS
from kpi.observation.scope import Ask
from kpi.period import Period
from kpi.policy import reviews
from kpi.workspace import Workspace

MOST_COHORTS = 60
_PEOPLE = re.compile(
    r"(?:^|_)(?:account|buyer|client|company|customer|donor|guest|member|org|organization|patient|person|player|rider"
    r"|seller|shopper|student|subscriber|tenant|user|visitor)s?(?:_|$)"
)


def measure_of(formula: Formula) -> Measure:
    """Only a metric that adds up across members has a value for a cohort."""
    kinds, random = {part.kind for part in formula.parts}, np.random.default_rng(0)
    one, other = ({part.name: random.uniform(1, 2) for part in formula.parts} for _ in range(2))
    both = formula.evaluate({name: one[name] + other[name] for name in one})
    if kinds <= {"sum", "distinct", "semi_additive"} and np.isclose(
        both, formula.evaluate(one) + formula.evaluate(other)
    ):
        if all(part.counts for part in formula.parts):
            return "retention"
        return "balance" if "semi_additive" in kinds else "value"
    instead = f", such as {' or '.join(formula.inputs)}" if formula.inputs else ""
    raise InputError(
        f"{formula.metric} doesn't add up across members, so it has no cohorts. Use a count or a sum{instead}."
    )


def default_metric(workspace: Workspace, listed: Sequence[str]) -> str:
    """The first that counts distinct people or, failing that, anything that people do."""
    layer, found = workspace.metrics, []
    for name in listed or sorted(workspace.catalog.metric_names())[:200]:
        if workspace.catalog.metric(name).type != "simple":
            continue
        part = layer.formula(name).parts[0]
        if part.counts and any(map(_is_person, _entities(workspace, [name]))):
            if part.kind == "distinct":
                return name
            found.append(name)
    if len(found) == 1:
        return found[0]
    example = (
        f"Choose from: {', '.join(found[:8])}." if found else "Add its entity, as in kpi cohort orders --by customer."
    )
    raise UnclearError(f"Name the metric that members come back to do. {example}", found[:8])


def read_by(
    workspace: Workspace, metrics: Sequence[str], by: Sequence[str]
) -> tuple[Dimension | None, Dimension | None]:
    """The entity to follow and the dimension to split by, where named. Only the last metric need have the latter."""
    named = [workspace.metrics.dimension(name, metrics[-1]) for name in by]
    entities = [each for each in named if each.kind == "entity" or each.short_name.endswith(("_id", "_key"))]
    others = [each for each in named if each not in entities]
    if entities[1:] or others[1:] or any(each.kind == "time" for each in others):
        raise InputError("A cohort follows one entity, and is split by at most one dimension that is not a time.")
    if others and others[0].pii:
        raise InputError(f"{others[0].name} is personal data (pii), so its values are not listed. Split by another.")
    entity = workspace.metrics.dimension(entities[0].name, *metrics) if entities else None
    return entity, next(iter(others), None)


def choose_entity(workspace: Workspace, metrics: Sequence[str], ask: Ask | None) -> Dimension:
    entities = _entities(workspace, metrics)
    people = [each for each in entities if _is_person(each)] or entities
    names = [each.name for each in people]
    if not people:
        raise InputError(f"No entity is known for {' and '.join(metrics)}. Declare one, such as customer, in dbt.")
    if len(people) == 1:
        return people[0]
    question = f"Whom should the cohorts follow: {' or '.join(names)}?"
    if not ask:
        raise UnclearError(f"{question} Name one with --by.", names)
    return people[ask(question, names)]


def choose_grain(asked: str | None, formulas: Sequence[Formula], data: Period) -> str:
    finest = max((each.grain for each in formulas), key=GRAIN_DAYS.__getitem__)
    if asked and GRAIN_DAYS.get(asked, 0) < GRAIN_DAYS[finest]:
        raise InputError(f"These metrics have no {asked[:20]}s, only {finest}s. Use --grain {finest} or a longer one.")
    usual = "month" if data.days >= reviews.FEWEST_MONTHS * GRAIN_DAYS["month"] else "week"
    return asked or max(usual, finest, key=GRAIN_DAYS.__getitem__)


def choose_cohorts(calendar: Calendar, grain: str, asked: Period | None, data: Period) -> tuple[Timeline, int]:
    """The timeline that starts with the first cohort, and how many there are.

    By default the data's first period is no cohort, since it also holds everyone who came before the data.
    """
    whole = Timeline(grain, calendar.whole(grain, data.start).start)
    last = whole.step(data.end)
    first = max(last - reviews.COHORTS + 1, 1 if last > 2 else 0)
    if asked:
        first, last = max(whole.step(asked.start), 0), min(whole.step(asked.end), last)
    if last < first:
        raise InputError(f"No cohort begins in {asked}: the data runs from {data.start} to {data.end}.")
    if last - first >= MOST_COHORTS:
        raise InputError(
            f"That makes {last - first + 1} cohorts, and the limit is {MOST_COHORTS}. Use a longer --grain."
        )
    return Timeline(grain, whole.day(first)), last - first + 1


def _entities(workspace: Workspace, metrics: Sequence[str]) -> list[Dimension]:
    """Those on the metrics' own rows or, if none is a person, also those that a join reaches."""
    every = [each for each in workspace.metrics.dimensions(*metrics, entities=True) if each.kind == "entity"]
    own = [each for each in every if "__" not in each.name]
    return own if any(map(_is_person, own)) else [*own, *(each for each in every if _is_person(each))]


def _is_person(entity: Dimension) -> bool:
    return bool(_PEOPLE.search(entity.short_name.lower()))
