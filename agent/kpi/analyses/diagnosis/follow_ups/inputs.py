"""One of the metrics that this one is made from moved."""

from collections.abc import Iterator
from dataclasses import replace

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.finding import Finding, Related, status_of
from kpi.analyses.diagnosis.observations import Observations
from kpi.numerics.factors import Identity, find_identity
from kpi.observation.movement import Movement
from kpi.observation.query_log import cite
from kpi.policy import changes
from kpi.segment import Segment
from kpi.wording import Joined, Listed, Words, phrase, sentence, within

_MOST_LEVELS = 2


def follow_up(seen: Observations, decision: Decision) -> Finding | None:
    if not (decision.answer or seen.scope.deep) or seen.subject.formula.needs_time:
        return None
    focus = decision.focus
    if not (levels := list(_walk(seen, focus, seen.within(focus), _MOST_LEVELS))):
        return None
    related = tuple(each for level, _ in levels for each in level)
    detail = sentence(*(each.describe(focus) for each in related))
    return Finding(
        "inputs",
        status_of(related),
        phrase("inputs.within", segment=focus, finding=detail) if focus else detail,
        cite(*(each.movement.evidence for each in related)),
        "segment" if focus else None,
        related=related,
        arithmetic=tuple(line for _, line in levels if line),
    )


def _walk(seen: Observations, focus: Segment, whole: Movement, levels: int) -> Iterator[tuple[list[Related], Words]]:
    """The inputs with the arithmetic that joins them, then those of the input that did the most."""
    subjects = [seen.subject_for(name, focus) for name in whole.history.subject.formula.inputs]
    if not (movements := seen.movements([each for each in subjects if each])):
        return
    effects, line = split_among(seen, whole, movements) or ({}, "")
    yield [seen.related(each, "input", effects.get(each.history.subject.metric)) for each in movements], line
    largest = max(movements, key=lambda each: abs(effects.get(each.history.subject.metric, each.z)))
    if levels > 1 and largest.moved:
        for level, deeper in _walk(seen, focus, largest, levels - 1):
            yield [replace(each, contribution=None) for each in level], deeper


def split_among(seen: Observations, whole: Movement, factors: list[Movement]) -> tuple[dict[str, float], Words] | None:
    """Each factor's part of the whole's gap, if the whole is their product or sum, and a line that shows it."""
    by_name = {each.history.subject.metric: each for each in factors}
    lead = min(each.start for each in (whole, *factors))
    daily = {name: each.history.series.daily[each.start - lead : each.stop] for name, each in by_name.items()}
    identity = find_identity(whole.history.series.daily[whole.start - lead : whole.stop], daily)
    actual = {name: each.actual for name, each in by_name.items() if each.actual is not None}
    expected = {name: each.expected for name, each in by_name.items() if each.expected is not None}
    if not identity or not whole.gap or not len(actual) == len(expected) == len(by_name):
        return None
    effects = identity.split(actual, expected)
    total, (least, most) = sum(effects.values()), changes.INPUTS_ACCOUNT_FOR
    if not least < total / whole.gap < most:
        return None
    shares = {name: effect / total for name, effect in effects.items()}
    return {name: share * whole.gap for name, share in shares.items()}, _line(seen, whole, identity, by_name, shares)


def _line(
    seen: Observations, whole: Movement, identity: Identity, factors: dict[str, Movement], shares: dict[str, float]
) -> Words:
    metric, subject = seen.catalog.metric, whole.history.subject
    signs = {1: " + ", -1: " − "} if identity.additive else {1: " × ", -1: " ÷ "}
    terms: list[Words] = []
    for name, sign in sorted(identity.signs.items(), key=lambda each: -each[1]):
        terms += [signs[sign] if terms else "" if sign > 0 else signs[sign].lstrip(), metric(name)]
    terms += [] if abs(identity.scale - 1) < 1e-6 else [f" × {identity.scale:g}"]
    parts = [
        phrase("inputs.share", label=metric(name), share=factors[name].topic.share("share", share))
        for name, share in shares.items()
    ]
    place = within(subject.segment)
    return phrase(
        "inputs.arithmetic", label=metric(subject.metric), formula=Joined(terms, ""), within=place, shares=Listed(parts)
    )
