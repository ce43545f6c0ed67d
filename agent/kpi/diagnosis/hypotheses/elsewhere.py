"""Other metrics, above all those from other sources, moved in the same segment at the same time."""

from collections import Counter
from collections.abc import Iterator

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.history import Subject

MOST_METRICS = 6
_MOST_CONSIDERED = 30
_SEARCHED_Z = 3.0


def examine(case: Case) -> Finding | None:
    if not case.focus or not case.settled or case.settled.verdict != "localized":
        return None
    if any(each.segment == case.focus and each.presence == "new" for each in case.drivers):
        return None
    compared = (each for each in case.others(_most_telling(case)) if None not in (each.actual, each.expected))
    say, movements = case.say, sorted(compared, key=lambda each: -abs(each.z))
    if not movements:
        return None
    moved = [each for each in movements if abs(each.z) >= _SEARCHED_Z]
    related = tuple(
        case.related(each, "same_segment").model_copy(update={"moved": each in moved}) for each in movements
    )
    evidence = cite(*(each.evidence for each in related))
    held = say.listed(each.label for each in related if not each.moved)
    if not moved:
        finding = say("elsewhere.none", metrics=held)
        return Finding(case.tested("elsewhere", "rejected", finding, evidence, "segment"), related=related)
    finding = say.sentences(
        say("sentence", clause=say("list.semicolon").join(case.describe(each) for each in related if each.moved)),
        say("elsewhere.held", metrics=held) if held else "",
    )
    # A rate from another source is the least likely to be the same change counted again.
    known = {*case.subject.row_counts}
    telling = [
        each
        for each, movement in zip(related, movements, strict=True)
        if each.moved
        and movement.history.subject.formula.ratio
        and known.isdisjoint(movement.history.subject.row_counts)
    ]
    aside = "".join(
        say("elsewhere.aside", label=each.label, **say.figures(each.actual, each.expected, each.unit))
        for each in telling[:1]
    )
    return Finding(case.tested("elsewhere", "supported", finding, evidence, "segment"), related=related, aside=aside)


def _most_telling(case: Case) -> list[Subject]:
    """Other sources and rates first. Sources take turns, so that one with many metrics can't crowd out the rest."""
    seen = {case.subject.metric, *(each.metric for finding in case.findings for each in finding.related)}
    names = [name for name in dict.fromkeys(_neighbours(case)) if name not in seen][:_MOST_CONSIDERED]
    subjects = [
        subject
        for name in names
        if (subject := case.subject_for(name, case.focus))
        and subject.segment
        and subject.formula.additive
        and all(part.kind == "sum" for part in subject.formula.parts)
    ]
    subjects.sort(key=lambda each: (each.formula.ratio is None, len(each.formula.parts)))
    turns: Counter[frozenset[str]] = Counter()
    order: list[tuple[int, int]] = []
    for subject in subjects:
        models = frozenset(subject.row_counts)
        order.append((turns[models] + 2 * (not models.isdisjoint(case.subject.row_counts)), len(order)))
        turns[models] += 1
    return [subjects[at] for _, at in sorted(order)[:MOST_METRICS]]


def _neighbours(case: Case) -> Iterator[str]:
    """The area's metrics, then all of a small project's or, in a large one, those that share a model with this one."""
    yield from case.scope.area.metrics if case.scope.area else ()
    names = case.catalog.metric_names()
    if len(names) <= _MOST_CONSIDERED:
        yield from names
        return
    for model in case.subject.row_counts:
        yield from case.catalog.downstream_names(model, "metric")
    # Metrics of other sources reach a shared dimension through the same dimension table.
    for holder in dict.fromkeys(case.say.dimensions[name].model for name in case.focus):
        if holder and holder not in case.subject.row_counts:
            yield from case.catalog.metrics_joining(holder)
