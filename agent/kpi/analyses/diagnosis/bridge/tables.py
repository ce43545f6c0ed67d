"""The bridge as the result lists it, with its numbers recorded as figures."""

from dataclasses import replace

import numpy as np

from kpi.analyses.diagnosis.bridge.build import Bridge
from kpi.analyses.diagnosis.bridge.lines import Line
from kpi.analyses.diagnosis.bridge.result import BridgeLine, BridgeRow, Comparison
from kpi.analyses.diagnosis.observations import Observations
from kpi.numerics.robust import divide
from kpi.observation.movement import known
from kpi.observation.query_log import cite
from kpi.period import Period
from kpi.wording import Narrator, Quantity, Topic, Words, phrase


def amount_of(bridge: Bridge, line: Line) -> Quantity:
    """A line's part of the gap."""
    role = f"{next(iter(line.effects))}_effect" if len(line.effects) == 1 and not line.segment else "contribution"
    return _topic(bridge, line).gap(role, line.amount)


def figures_of(bridge: Bridge, line: Line) -> tuple[Quantity, Quantity]:
    """A line's own value in the period, and in the reference."""
    topic = line.topic or _topic(bridge, line)
    role = "actual" if line.segment or line.topic else f"{next(iter(line.effects), 'rest')}_entities"
    if bridge.from_earlier:
        return topic.value(role, line.after), replace(topic, period=bridge.ends.earlier).value(role, line.before)
    return topic.value(role, line.after), topic.value("expected", line.before)


def list_rows(narrator: Narrator, lines: tuple[BridgeLine, ...]) -> tuple[BridgeRow, ...]:
    rows = [
        BridgeRow(
            label=narrator.wording("line.part", label=line.label, effect=narrator.wording(f"effect.{effect}"))
            if line.segment and (len(line.effects) > 1 or effect in ("price", "rate", "mix"))
            else line.label,
            effect=effect,
            segment=line.segment,
            amount=amount,
            beyond_noise=line.beyond_noise,
        )
        for line in lines
        for effect, amount in line.effects.items()
    ]
    return tuple(sorted(rows, key=lambda row: -abs(row.amount)))


def list_comparison(narrator: Narrator, seen: Observations, bridge: Bridge) -> Comparison:
    ends, split, terms = bridge.ends, bridge.split, bridge.terms
    for effect, amount in split.effects.items() if len(split.effects) > 1 else ():
        narrator.record(replace(ends.actual.topic, queries=split.evidence).gap(f"{effect}_effect", amount or None))
    label = narrator.say(_label(seen, bridge))
    return Comparison(
        kind=seen.scope.reference.kind,
        label=label,
        period=ends.earlier,
        reported=ends.reported.value if ends.reported else None,
        metric=terms.plan.metric.name if terms.plan else None,
        covered=seen.period,
        steps=_steps(seen, bridge),
        method=split.method,
        by=split.by,
        before_label=narrator.say(named(seen, ends.earlier)) if bridge.from_earlier and ends.earlier else label,
        lines=tuple(_list_line(narrator, bridge, line) for line in split.lines),
        effects={effect: amount for effect, amount in split.effects.items() if amount},
        note=narrator.say(split.note),
        evidence=cite(split.evidence, ends.expected.topic.queries),
    )


def named(seen: Observations, period: Period) -> Words:
    """A whole month or fiscal unit by its name, and anything else by its days."""
    calendar = seen.workspace.calendar
    if calendar.months_in(period) == 1:
        month = seen.observer.say.entry("date.months")[period.start.month - 1]
        return phrase("against.month", month=month, year=period.start.year)
    return calendar.fiscal_name(period) or period


def _label(seen: Observations, bridge: Bridge) -> Words:
    terms = bridge.terms
    if terms.plan:
        return phrase("against.plan_label") if terms.reference.kind == "plan" else terms.plan.metric
    return (
        named(seen, bridge.ends.earlier)
        if terms.reference.is_reported and bridge.ends.earlier
        else phrase("against.usual_label")
    )


def _list_line(narrator: Narrator, bridge: Bridge, line: Line) -> BridgeLine:
    topic, (after, before) = _topic(bridge, line), figures_of(bridge, line)
    stated = [after, before, after.minus(before), after.change_from(before), topic.count("entities", line.count)]
    stated += [amount_of(bridge, line)] if line.effects else []
    stated += [
        topic.gap(f"{effect}_effect", amount) for effect, amount in line.effects.items() if len(line.effects) > 1
    ]
    stated += [
        replace(topic, segment=each.segment).gap("contribution", each.after - each.before) for each in line.largest
    ]
    # A driver's figures are recorded already.
    for quantity in stated if bridge.split.method != "drivers" else ():
        narrator.record(quantity)
    return BridgeLine(
        label=narrator.say(line.label),
        segment=dict(line.segment),
        effects=dict(line.effects),
        before=line.before,
        after=line.after,
        unit=line.topic.unit if line.topic else None,
        beyond_noise=line.beyond_noise,
        count=line.count,
        largest=line.largest,
    )


def _topic(bridge: Bridge, line: Line) -> Topic:
    topic = bridge.ends.actual.topic
    return replace(topic, segment=line.segment, queries=bridge.split.evidence or topic.queries)


def _steps(seen: Observations, bridge: Bridge) -> tuple[float | None, ...]:
    """An earlier period's own days. A plan has none, so it takes the shape of the usual level."""
    movement, ends = seen.movement, bridge.ends
    if not bridge.terms.reference.is_reported or ends.expected.value is None:
        return ()
    if ends.earlier:
        first, count = seen.history.timeline.span(ends.earlier)
        return tuple(map(known, seen.history.series.daily[first : first + count]))
    usual = movement.daily_expected[movement.start : movement.stop]
    if seen.subject.over_time != "sum" or seen.subject.formula.ratio:
        return (ends.expected.value,) * len(usual)
    shape = usual if (usual >= 0).all() and usual.sum() else np.ones(len(usual))
    return tuple(map(known, ends.expected.value * divide(shape, shape.sum())))
