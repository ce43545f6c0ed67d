"""Adds the bridge to a diagnosis and, where a reference was asked for, makes the diagnosis speak of that throughout."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from kpi.analyses.diagnosis.bridge import caveats, sentences
from kpi.analyses.diagnosis.bridge.build import Bridge, key_of
from kpi.analyses.diagnosis.bridge.result import Comparison
from kpi.analyses.diagnosis.bridge.tables import list_comparison, list_rows
from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import Diagnosis, Driver, Point
from kpi.observation.query_log import cite
from kpi.result import Figure, Mention
from kpi.wording import Narrator, Words, sentence

_OF_THE_REFERENCE = ("expected", "gap", "change", "ratio", "contribution", "share", "unexplained")
"""The roles of the figures that depend on what the period is set against."""


def with_bridge(
    diagnosis: Diagnosis, narrator: Narrator, seen: Observations, decision: Decision, bridge: Bridge
) -> Diagnosis:
    """`narrator` is the one that wrote the diagnosis."""
    is_reported = bridge.terms.reference.is_reported
    fields = _restated(diagnosis, narrator, seen, decision, bridge) if is_reported else {}
    comparison = list_comparison(narrator, seen, bridge)
    if is_reported:
        fields["series"] = _points(diagnosis, comparison, seen)
    else:
        fields = _added(diagnosis, narrator, seen, decision, bridge)
    fields |= {
        "bridge": list_rows(narrator, comparison.lines),
        "comparison": comparison,
        "sentences": narrator.sentences | _mentions(fields.get("conclusion", ""), narrator.sentences),
        "figures": _renamed(diagnosis, narrator.figures, seen) if is_reported else narrator.figures,
    }
    return diagnosis.model_copy(update=fields)


def _added(
    diagnosis: Diagnosis, narrator: Narrator, seen: Observations, decision: Decision, bridge: Bridge
) -> dict[str, Any]:
    """Under the usual level the conclusion stands. It gains a split that was asked for, or a balance's movements."""
    earlier, parts = sentences.earlier_figure(seen, bridge), sentences.made_of(bridge)
    is_news = bridge.is_asked or bridge.split.method == "movements"
    breakdown = sentence(parts) if parts and bridge.split.method != "drivers" else ""
    fields: dict[str, Any] = {
        "facts": (*diagnosis.facts, *narrator.say_each([earlier])),
        "arithmetic": (*diagnosis.arithmetic, *narrator.say_each(sentences.arithmetic(bridge))),
    }
    if is_news and breakdown:
        added = [*narrator.say_each([earlier if bridge.from_earlier else ""]), narrator.say(breakdown, _capitalized)]
        fields["conclusion"] = narrator.wording.sentences(diagnosis.conclusion, *added)
        if headline := narrator.say(sentences.headline(seen, bridge, decision)):
            clauses = (sentences.unusualness(seen, bridge, decision), sentences.further_parts(bridge))
            fields |= {"headline": headline, "support": (*added[:-1], *_lines(narrator, clauses))}
    return fields


def _restated(
    diagnosis: Diagnosis, narrator: Narrator, seen: Observations, decision: Decision, bridge: Bridge
) -> dict[str, Any]:
    ends, terms, say_each = bridge.ends, bridge.terms, narrator.say_each
    for quantity in (ends.expected, ends.gap, ends.actual.change_from(ends.expected)):
        narrator.record(quantity)
    drivers = sorted(
        (_against_reference(narrator, seen, bridge, each) for each in diagnosis.drivers),
        key=lambda each: -abs(each.contribution),
    )
    gap = ends.gap.value
    rest = ends.actual.topic.gap(
        "unexplained", None if gap is None else gap - sum(each.contribution for each in drivers)
    )
    narrator.record(rest)
    said = narrator.say(sentences.conclusion(seen, bridge, decision))
    arithmetic = (*_without_reference(diagnosis, diagnosis.arithmetic), *say_each(sentences.arithmetic(bridge)))
    notes = {"conclude": (said,), "arithmetic": arithmetic[:3]}
    clauses = [sentences.judgement(seen, bridge, decision), sentences.inside_the_shortfall(seen, bridge, decision)]
    support = _lines(narrator, [sentences.further_parts(bridge), *clauses])
    if decision.verdict == "data_issue":
        support = _without_reference(diagnosis, diagnosis.support)
    plan = [terms.plan.metric.name] if terms.plan else []
    return {
        "request": diagnosis.request.changed(period=terms.period, reference=terms.reference),
        "period": terms.period,
        "expected": ends.expected.value,
        "conclusion": said,
        "headline": narrator.say(sentences.headline(seen, bridge, decision)) or diagnosis.headline,
        "support": support,
        "facts": _without_reference(diagnosis, diagnosis.facts),
        "drivers": tuple(drivers),
        "unexplained": rest.value,
        "warnings": (*say_each(caveats.warnings(seen, bridge)), *diagnosis.warnings),
        "assumptions": (*diagnosis.assumptions, *say_each(caveats.assumptions(seen, bridge))),
        "arithmetic": arithmetic,
        "steps": tuple(each.model_copy(update={"notes": notes.get(each.name, each.notes)}) for each in diagnosis.steps),
        "evidence": cite(diagnosis.evidence, ends.expected.topic.queries),
        "definitions": diagnosis.definitions | seen.workspace.fingerprints(plan),
    }


def _lines(narrator: Narrator, clauses: Iterable[Words]) -> tuple[str, ...]:
    return tuple(narrator.say(sentence(each), _capitalized) for each in clauses if each)


def _without_reference(diagnosis: Diagnosis, said: tuple[str, ...]) -> tuple[str, ...]:
    """The sentences that hold whatever the period is set against."""
    dependent = {each.id for each in diagnosis.figures if each.role in _OF_THE_REFERENCE}
    return tuple(
        text for text in said if all(each.figure not in dependent for each in diagnosis.sentences.get(text, ()))
    )


def _against_reference(narrator: Narrator, seen: Observations, bridge: Bridge, driver: Driver) -> Driver:
    """A driver against its own figure as reported. Below a plan's own segments, the usual level stands."""
    gap, line = bridge.ends.gap, next((each for each in bridge.split.lines if each.segment == driver.segment), None)
    update: dict[str, Any] = {}
    if bridge.terms.plan and line and line.effects:
        update = {"expected": line.before, "contribution": line.amount}
        if driver.rate_part is not None:
            update |= {"rate_part": line.effects.get("rate", 0.0), "mix_part": line.effects.get("mix", 0.0)}
    elif (reported := bridge.drivers_before.get(key_of(driver.segment))) is not None:
        shift = driver.expected - reported if driver.effect == "volume" and driver.expected is not None else 0.0
        update = {
            "expected": reported if driver.expected is not None else None,
            "contribution": driver.contribution + shift,
        }
    moved = driver.model_copy(update=update)
    topic = replace(bridge.ends.actual.topic, segment=driver.segment, queries=driver.evidence)
    actual, expected = topic.value("actual", moved.actual), topic.value("expected", moved.expected)
    share = topic.gap("contribution", moved.contribution).share_of(gap)
    for quantity in (expected, actual.change_from(expected), share):
        narrator.record(quantity)
    last = [
        each.model_copy(update={"contribution": moved.contribution, "share": share.value}) for each in driver.path[-1:]
    ]
    return moved.model_copy(update={"share": share.value, "path": tuple(last)})


def _points(diagnosis: Diagnosis, comparison: Comparison, seen: Observations) -> tuple[Point, ...]:
    """The reference's days beside the period's. The band of usual days belongs to another comparison."""
    timeline, start = seen.history.timeline, seen.movement.start
    steps = dict(enumerate(comparison.steps[: seen.movement.expectation.length], start))
    return tuple(
        Point(day=each.day, actual=each.actual, expected=steps.get(timeline.step(each.day)))
        for each in diagnosis.series
    )


def _renamed(diagnosis: Diagnosis, figures: tuple[Figure, ...], seen: Observations) -> tuple[Figure, ...]:
    """The investigator's own comparison keeps its figures, under roles that tell them from those asked for."""
    basis = "like_for_like" if seen.movement.reference.period else "usual"

    def key(figure: Figure) -> object:
        return figure.role, figure.metric, figure.period, sorted(figure.segment.items())

    known_before = len(diagnosis.figures)
    replaced = [key(each) for each in figures[known_before:] if each.role in _OF_THE_REFERENCE]
    earlier = (
        each.model_copy(update={"role": f"{basis}_{each.role}"}) if key(each) in replaced else each
        for each in figures[:known_before]
    )
    return (*earlier, *figures[known_before:])


def _mentions(text: str, known_sentences: Mapping[str, tuple[Mention, ...]]) -> dict[str, tuple[Mention, ...]]:
    """Where a text that was joined from whole sentences states its figures."""
    if text in known_sentences:
        return {}
    found = {
        at + each.start: Mention(start=at + each.start, end=at + each.end, figure=each.figure)
        for part, mentions in known_sentences.items()
        if (at := text.find(part)) >= 0
        for each in mentions
    }
    return {text: tuple(found[at] for at in sorted(found))} if found else {}


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
