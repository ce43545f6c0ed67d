"""One of the metrics that this one is made from moved."""

from collections.abc import Iterator

from kpi.diagnosis.case import Case, Finding, status_of
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.movement import Movement
from kpi.diagnosis.result import RelatedMetric
from kpi.numerics.factors import Identity, find_identity
from kpi.units import percent

_MOST_LEVELS = 2


def examine(case: Case) -> Finding | None:
    if not (case.settled or case.deep) or case.subject.formula.needs_time:
        return None
    say, levels = case.say, list(_walk(case, case.within(case.focus), _MOST_LEVELS))
    if not levels:
        return None
    related = tuple(each for level, _ in levels for each in level)
    finding = say("sentence", clause=say("list.semicolon").join(map(case.describe, related)))
    if case.focus:
        finding = say("inputs.within", segment=say.segment(case.focus), finding=finding)
    evidence = cite(*(each.evidence for each in related))
    return Finding(
        case.tested("inputs", status_of(related), finding, evidence, "segment" if case.focus else None),
        related=related,
        arithmetic=tuple(line for _, line in levels if line),
    )


def _walk(case: Case, whole: Movement, levels: int) -> Iterator[tuple[list[RelatedMetric], str]]:
    """The inputs with the arithmetic that joins them, then those of the input that did the most."""
    subjects = [case.subject_for(name, case.focus) for name in whole.history.subject.formula.inputs]
    movements = case.movements([each for each in subjects if each])
    if not movements:
        return
    effects, line = split_among(case, whole, movements) or ({}, "")
    yield [case.related(each, "input", effects.get(each.history.subject.metric)) for each in movements], line
    largest = max(movements, key=lambda each: abs(effects.get(each.history.subject.metric, each.z)))
    if levels > 1 and largest.moved:
        for level, deeper in _walk(case, largest, levels - 1):
            yield [each.model_copy(update={"contribution": None}) for each in level], deeper


def split_among(case: Case, whole: Movement, factors: list[Movement]) -> tuple[dict[str, float], str] | None:
    """Each factor's part of the whole's gap, if the whole is their product or sum, and a line that shows it."""
    by_name = {each.history.subject.metric: each for each in factors}
    days = min(each.start for each in (whole, *factors))
    daily = {name: each.history.series.daily[each.start - days : each.stop] for name, each in by_name.items()}
    identity = find_identity(whole.history.series.daily[whole.start - days : whole.stop], daily)
    actual = {name: each.actual for name, each in by_name.items() if each.actual is not None}
    expected = {name: each.expected for name, each in by_name.items() if each.expected is not None}
    if not identity or not whole.gap or not len(actual) == len(expected) == len(by_name):
        return None
    effects = identity.split(actual, expected)
    # Each factor has a baseline of its own, so together they come only near to the whole's.
    total = sum(effects.values())
    if not 0.67 < total / whole.gap < 1.5:
        return None
    shares = {name: effect / total for name, effect in effects.items()}
    return {name: share * whole.gap for name, share in shares.items()}, _line(case, whole, identity, shares)


def _line(case: Case, whole: Movement, identity: Identity, shares: dict[str, float]) -> str:
    say = case.say
    labels = {name: say.label(case.catalog.metric(name)) for name in (whole.history.subject.metric, *shares)}
    signs = {1: " + ", -1: " − "} if identity.additive else {1: " × ", -1: " ÷ "}
    terms = "".join(
        signs[sign] + labels[name] for name, sign in sorted(identity.signs.items(), key=lambda each: -each[1])
    )
    scale = "" if abs(identity.scale - 1) < 1e-6 else f" × {identity.scale:g}"
    return say(
        "inputs.arithmetic",
        label=labels[whole.history.subject.metric],
        formula=terms.removeprefix(signs[1]).strip() + scale,
        within=case.within_text(whole.history.subject.segment),
        shares=say.listed(say("inputs.share", label=labels[name], share=percent(shares[name])) for name in shares),
    )
