"""What is said of a reference and its bridge."""

from collections.abc import Iterator
from dataclasses import replace

from kpi.analyses.diagnosis.bridge.build import Bridge
from kpi.analyses.diagnosis.bridge.lines import Line
from kpi.analyses.diagnosis.bridge.sides import has_in_cube
from kpi.analyses.diagnosis.bridge.tables import amount_of, figures_of, named
from kpi.analyses.diagnosis.confidence import can_judge
from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import Driver
from kpi.numerics.robust import Floats, Mask, divide
from kpi.observation.movement import known
from kpi.period import Period
from kpi.segment import Segment
from kpi.wording import Joined, Listed, Values, Words, compared, during, phrase, sentence, went

_MOST_STATED = 3
_WORTH_STATING = 0.2
"""Of the largest figure beside it."""


def opening(seen: Observations, bridge: Bridge) -> Words:
    """The two figures, as a ledger has them."""
    ends, terms = bridge.ends, bridge.terms
    reference = ends.reported if ends.reported and not terms.plan else ends.expected
    form = "no_figure" if ends.gap.value is None else terms.reference.kind if terms.plan else "earlier"
    return phrase(
        f"against.{form}",
        subject=seen.scope.title,
        when=_when(seen, seen.period),
        then=_when(seen, ends.earlier) if ends.earlier else "",
        other=terms.plan.metric if terms.plan else "",
        **compared(ends.actual, reference),
    )


def conclusion(seen: Observations, bridge: Bridge, decision: Decision) -> Words:
    if decision.verdict == "data_issue" and decision.answer:
        return phrase("against.data_issue", opening=opening(seen, bridge), cause=decision.answer.cause)
    # The other asides state figures of the investigator's own comparison.
    asides = [each.aside for each in decision.findings if each.kind in ("event", "relabelled", "outlier")]
    clauses = [judgement(seen, bridge, decision), inside_the_shortfall(seen, bridge, decision)]
    first = phrase("against.made_of", opening=opening(seen, bridge), parts=made_of(bridge))
    clause = Joined([first if made_of(bridge) else opening(seen, bridge), *clauses], "list.semicolon")
    return phrase("sentence", clause=Joined([clause, *asides], ""))


def headline(seen: Observations, bridge: Bridge, decision: Decision) -> Words:
    ends, largest = bridge.ends, stated(bridge)[:1]
    if decision.verdict == "data_issue":
        return ""
    if ends.gap.value is None:
        return sentence(opening(seen, bridge))
    other = bridge.terms.plan.metric if bridge.terms.plan else named(seen, ends.earlier) if ends.earlier else ""
    figures = compared(ends.actual, ends.expected)
    form = {"plan": "plan", "usual": "usual"}.get(bridge.terms.reference.kind, "other")
    change = phrase(f"headline_against.{form}", subject=seen.scope.title, other=other, **figures)
    part = phrase("headline_against.part", part=_part(bridge, largest[0])) if largest else ""
    return sentence(change, part)


def made_of(bridge: Bridge) -> Words:
    """The largest few lines, as a clause."""
    split, lines = bridge.split, stated(bridge)
    if split.method == "none" and bridge.is_asked:
        pairs = [phrase("parts.pair", label=each.label, **compared(*figures_of(bridge, each))) for each in split.lines]
        return Listed(pairs[:_MOST_STATED]) if pairs else ""
    if not lines:
        return ""
    return phrase("parts.many" if lines[1:] else "parts.one", parts=Listed([_part(bridge, each) for each in lines]))


def further_parts(bridge: Bridge) -> Words:
    """What `made_of` says, after a headline that has named the largest line."""
    if not (lines := stated(bridge)):
        return made_of(bridge)
    parts = Listed([_part(bridge, each) for each in lines[1:]])
    return phrase("parts.next_many" if lines[2:] else "parts.next_one", parts=parts) if lines[1:] else ""


def unusualness(seen: Observations, bridge: Bridge, decision: Decision) -> Words:
    """The judgement alone, for a headline that has given its figures."""
    return phrase("judged.as_it_is", verdict=_verdict(seen, bridge, decision))


def judgement(seen: Observations, bridge: Bridge, decision: Decision) -> Words:
    """Whether the change is unusual, which is a question apart from what it is made of."""
    movement, ends = seen.movement, bridge.ends
    if movement.actual is None or movement.expected is None or ends.gap.value is None:
        return ""
    form = "usual" if not movement.reference.period else "like_for_like" if _days_matter(seen, bridge) else "as_it_is"
    return phrase(f"judged.{form}", verdict=_verdict(seen, bridge, decision), **compared(*movement.quantities))


def _verdict(seen: Observations, bridge: Bridge, decision: Decision) -> Words:
    movement, answer = seen.movement, decision.answer
    if not answer:
        if not movement.interval or not can_judge(movement):
            return phrase("judged.cannot_tell")
        is_inside = movement.interval[0] <= (movement.actual or 0) <= movement.interval[1]
        return phrase("judged.no_change" if is_inside else "judged.borderline")
    if answer.kind == "everywhere":
        return phrase("judged.broad")
    if answer.kind not in ("segment", "mix"):
        return phrase(f"judged.{'seasonal' if decision.verdict == 'seasonal' else 'other'}", cause=answer.cause)
    is_told = inside_the_shortfall(seen, bridge, decision) and _overlaps(seen.drivers[0], bridge.split.lines[0])
    return phrase("judged.unusual") if is_told else phrase("judged.localized", segment=decision.focus)


def inside_the_shortfall(seen: Observations, bridge: Bridge, decision: Decision) -> Words:
    """Where, within the segment that is furthest from its plan, the metric left its usual level."""
    line = next((each for each in bridge.split.lines if each.segment and each.effects), None)
    if not bridge.terms.plan or not line or not seen.breakdown or line.amount * (bridge.ends.gap.value or 0) <= 0:
        return ""
    along = [each for each in seen.drivers if each.contribution * line.amount > 0 and _overlaps(each, line)]
    driver = next((each for each in along if line.segment.items() <= each.segment.items()), next(iter(along), None))
    if not driver:
        is_steady = decision.verdict in ("no_change", "localized") and seen.movement.interval
        return (
            phrase("inside.held", segment=line.segment) if is_steady and bridge.terms.reference.kind == "plan" else ""
        )
    actual, usual = _within(seen, driver, line.segment)
    if actual is None or usual is None:
        return ""
    narrower = {name: value for name, value in driver.segment.items() if name not in line.segment}
    topic = replace(seen.movement.topic, segment={**line.segment, **narrower}, queries=driver.evidence)
    figures = {"actual": topic.value("actual", actual), "usual": topic.value("usual_expected", usual)}
    form = "within" if narrower else "whole"
    return phrase(f"inside.{form}", segment=line.segment, part=narrower, went=went(actual, usual), **figures)


def _within(seen: Observations, driver: Driver, segment: Segment) -> tuple[float | None, float | None]:
    """The part of a driver that lies in a segment, and its usual level, which is shared out as in earlier weeks."""
    cube, formula = seen.cube, seen.subject.formula
    if segment.items() <= driver.segment.items():
        return driver.actual, driver.expected
    if not cube or not has_in_cube(seen, list(segment)) or driver.expected is None:
        return None, None
    whole, part = cube.leaves(driver.segment), cube.leaves({**driver.segment, **segment})

    def value(leaves: Mask, blocks: slice) -> Floats:
        return formula.evaluate({name: each[leaves, blocks].sum() for name, each in cube.amounts.items()})

    share = divide(value(part, slice(1, None)), value(whole, slice(1, None)))
    return known(value(part, slice(0, 1))), known(driver.expected * share)


def earlier_figure(seen: Observations, bridge: Bridge) -> Words:
    """Beside the usual level or a scaled baseline: the figure that the reader already has."""
    ends = bridge.ends
    if not ends.earlier or not ends.reported or ends.reported.value in (None, ends.expected.value):
        return ""
    figures = compared(ends.actual, ends.reported)
    return (
        phrase("against.reported", then=named(seen, ends.earlier), **figures) if ends.actual.value is not None else ""
    )


def arithmetic(bridge: Bridge) -> Iterator[Words]:
    ends, lines = bridge.ends, [each for each in bridge.split.lines if each.effects]
    if bridge.terms.reference.is_reported and ends.gap.value is not None:
        yield phrase("arithmetic.gap", sum=Joined([ends.actual, " − ", ends.expected, " = ", ends.gap], ""))
    if lines[1:] and bridge.split.method != "drivers":
        terms = Joined([_part(bridge, each) for each in lines], "list.comma")
        yield phrase("parts.sum", parts=terms, gap=ends.gap)


def _days_matter(seen: Observations, bridge: Bridge) -> bool:
    """Whether the change reads differently once the reference has the same days."""
    alike, reported = seen.movement.expected or 0.0, bridge.ends.expected.value or 0.0
    return abs(alike - reported) > _WORTH_STATING * abs(bridge.ends.gap.value or 0.0)


def stated(bridge: Bridge) -> list[Line]:
    """The lines that a sentence names, largest first."""
    lines = [each for each in bridge.split.lines if each.effects and "rest" not in each.effects]
    lines.sort(key=lambda each: -abs(each.amount))
    return [
        each
        for each in lines[:_MOST_STATED]
        if bridge.is_asked or abs(each.amount) >= _WORTH_STATING * abs(lines[0].amount)
    ]


def _part(bridge: Bridge, line: Line) -> Words:
    label = line.label
    if line.count is not None:
        count = amount_of(bridge, line).topic.count("entities", line.count)
        label = phrase("parts.counted", count=count, movement=line.label)
    elif bridge.is_asked and line.segment:
        label = Values(list(line.segment.values()))
    return phrase("parts.part", label=label, amount=amount_of(bridge, line))


def _overlaps(driver: Driver, line: Line) -> bool:
    return all(driver.segment.get(name, value) == value for name, value in line.segment.items())


def _when(seen: Observations, period: Period) -> Words:
    name = named(seen, period)
    return during(period) if name == period else phrase("against.in", name=name)
