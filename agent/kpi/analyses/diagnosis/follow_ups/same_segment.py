"""Other metrics, above all those from other sources, moved in the same segment at the same time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.catalog import Catalog
from kpi.observation.history import Subject
from kpi.observation.query_log import cite
from kpi.observation.scope import Scope
from kpi.policy import changes
from kpi.wording import Joined, Listed, Words, compared, phrase, sentence

MOST_METRICS = 6
MOST_CONSIDERED = 30


def follow_up(seen: Observations, decision: Decision) -> Finding | None:
    focus = decision.focus
    is_new = any(each.segment == focus and each.presence == "new" for each in seen.drivers)
    if not focus or decision.verdict != "localized" or is_new:
        return None
    comparable = (
        each for each in seen.others(_most_telling(seen, decision)) if None not in (each.actual, each.expected)
    )
    related = tuple(
        replace(seen.related(each, "same_segment"), moved=abs(each.z) >= changes.SAME_SEGMENT_Z)
        for each in sorted(comparable, key=lambda each: -abs(each.z))
    )
    if not related:
        return None
    evidence = cite(*(each.movement.evidence for each in related))
    moved, held = [each for each in related if each.moved], Listed([each.metric for each in related if not each.moved])
    if not moved:
        return Finding(
            "elsewhere", "rejected", phrase("elsewhere.none", metrics=held), evidence, "segment", related=related
        )
    rest = phrase("elsewhere.held", metrics=held) if held.items else ""
    detail = Joined([sentence(*(each.describe(focus) for each in moved)), rest])
    telling = next((each for each in moved if _is_another_sources_rate(seen, each.movement.history.subject)), None)
    found = Finding("elsewhere", "supported", detail, evidence, "segment", related=related)
    if not telling:
        return found
    words: dict[str, Words] = {"label": telling.metric, **compared(*telling.movement.quantities)}
    return replace(found, aside=phrase("elsewhere.aside", **words), support=(phrase("elsewhere.support", **words),))


def _is_another_sources_rate(seen: Observations, other: Subject) -> bool:
    """Such a metric is the least likely to be the same change counted again."""
    return bool(other.formula.ratio) and other.row_counts.keys().isdisjoint(seen.subject.row_counts)


def _most_telling(seen: Observations, decision: Decision) -> list[Subject]:
    """Other sources and rates first. Sources take turns, so that one with many metrics can't crowd out the rest."""
    done = {seen.subject.metric, *(each.metric.name for each in decision.related)}
    holders = (seen.dimensions[name].model for name in decision.focus)
    nearby = dict.fromkeys(neighbours(seen.catalog, seen.scope, seen.subject, holders))
    names = [name for name in nearby if name not in done][:MOST_CONSIDERED]
    subjects = [
        subject
        for name in names
        if (subject := seen.subject_for(name, decision.focus))
        and subject.segment
        and subject.formula.additive
        and all(part.kind == "sum" for part in subject.formula.parts)
    ]
    subjects.sort(key=lambda each: (each.formula.ratio is None, len(each.formula.parts)))
    turns: Counter[frozenset[str]] = Counter()
    order: list[tuple[int, int]] = []
    for subject in subjects:
        models = frozenset(subject.row_counts)
        order.append((turns[models] + 2 * (not models.isdisjoint(seen.subject.row_counts)), len(order)))
        turns[models] += 1
    return [subjects[at] for _, at in sorted(order)[:MOST_METRICS]]


def neighbours(catalog: Catalog, scope: Scope, subject: Subject, holders: Iterable[str | None]) -> Iterator[str]:
    """The area's metrics, then all of a small project's or, in a large one, those that share a model with this one.

    `holders` are the models that hold the segment's dimensions.
    """
    yield from scope.area.metrics if scope.area else ()
    names = catalog.metric_names()
    if len(names) <= MOST_CONSIDERED:
        yield from names
        return
    for model in subject.row_counts:
        yield from catalog.downstream_names(model, "metric")
    # Metrics of other sources reach a shared dimension through the same dimension table.
    for holder in dict.fromkeys(holders):
        if holder and holder not in subject.row_counts:
            yield from catalog.metrics_joining(holder)
