"""A comparison put into words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kpi.analyses.comparison.gap import Gap
from kpi.analyses.comparison.mix import Strata
from kpi.analyses.comparison.result import Comparison, DimensionMix, Experiment, Point, Side, Stratum
from kpi.analyses.comparison.sides import Sides
from kpi.numerics.comparison import planned_share
from kpi.observation.extent import Extent
from kpi.observation.history import History
from kpi.observation.movement import known
from kpi.observation.observer import Observer
from kpi.observation.panel import is_flow
from kpi.observation.scope import Scope
from kpi.period import Period
from kpi.policy import comparisons
from kpi.request import Request
from kpi.units import relative_change
from kpi.wording import Joined, Listed, Narrator, Quantity, Values, Words, during, phrase

_MOST_STRATA = 12


@dataclass(frozen=True)
class Findings:
    scope: Scope
    period: Period
    extent: Extent
    sides: Sides
    histories: Sequence[History]
    is_experiment: bool
    gap: Gap
    mixes: Sequence[Strata]
    held_equal: Strata | None
    notes: Sequence[Words]

    @property
    def names(self) -> tuple[Words, Words]:
        first, *second = (Values([each]) for each in self.sides.values)
        return first, second[0] if second else phrase("others")

    def split(self, strata: Strata) -> tuple[Quantity, Quantity]:
        """The gap's mix, and what is left like for like."""
        mix = replace(self.gap.topic, queries=(strata.evidence,)).gap("mix", strata.mix)
        return mix, self.gap.size.minus(mix, "like_for_like")


def narrate(observer: Observer, request: Request, found: Findings) -> Comparison:
    scope, gap, sides, units = found.scope, found.gap, found.sides, found.gap.units
    narrator = Narrator(observer.wording(scope.metric.name, "kpi.analyses.comparison"))
    (low, high), (one, other), (first, second) = gap.interval, gap.values, found.names
    per_unit = one.role == "per_unit"
    subject = phrase("per_unit", subject=scope.title, entity=units.entity) if units and per_unit else scope.title
    words: dict[str, Words] = {"subject": subject, "first": first, "second": second, "when": during(found.period)}
    words |= {"one": one, "other": other, "gap": gap.size, "low": low, "high": high}
    words["went"] = phrase("higher" if (gap.size.value or 0) > 0 else "lower")
    outcome = gap.verdict if gap.doubt or gap.verdict == "invalid" else "untested"
    narrator.record(replace(one.change_from(other), topic=gap.topic))
    mix, alike = found.split(found.held_equal) if found.held_equal else (None, None)
    for each in filter(None, (low, high, gap.size, alike)):
        narrator.record(each)
    named = tuple("null" if each is None else str(each) for each in sides.values)
    by = (sides.dimension.name, *([units.entity.name] if units else []))
    return narrator.result(
        Comparison,
        observer.log.queries,
        question=request.question,
        request=scope.pinned(request, narrator.wording.language).changed(by=by, between=named),
        reading=narrator.say(phrase("reading", subject=phrase("title", **words), period=found.period)),
        subject=narrator.say(phrase("title", **words)),
        conclusion=narrator.say(Joined([phrase(f"conclusion.{outcome}", **words), _mix(found, narrator)])),
        headline=narrator.say(phrase(f"headline.{gap.verdict}", **words)),
        support=narrator.say_each([_mix(found, narrator), *_support(found)]),
        messages={
            "trend": narrator.say(phrase("messages.trend", **words)),
            "mix": narrator.say(phrase("messages.mix", alike=alike, **words) if alike else ""),
        },
        warnings=narrator.say_each([*observer.warnings(), *_warnings(found)]),
        assumptions=narrator.say_each([*found.notes, *_assumptions(observer, found)]),
        definitions=observer.workspace.fingerprints([scope.metric.name]),
        metric=scope.metric.name,
        unit=gap.topic.unit,
        good_direction=scope.metric.good_direction,
        period=found.period,
        dimension=sides.dimension.name,
        sides=tuple(
            Side(segment=dict(each.topic.segment), label=narrator.say(name), value=each.value or 0.0, units=count)
            for each, name, count in zip(gap.values, found.names, units.counts if units else (None, None), strict=True)
        ),
        per_unit=per_unit,
        gap=gap.size.value,
        relative=relative_change(one.value, other.value),
        interval=(low.value, high.value) if gap.doubt else None,
        interval_from=gap.basis,
        verdict=gap.verdict,
        mix=mix and mix.value,
        like_for_like=alike and alike.value,
        held_equal=found.held_equal.dimensions if found.held_equal else (),
        mixes=tuple(_mixes(found, narrator)),
        strata=tuple(_strata(found, narrator)),
        experiment=units
        and Experiment(entity=units.entity.name, planned_share=planned_share(*units.counts), in_both_arms=units.shared),
        series=tuple(_points(found)),
    )


def _mix(found: Findings, narrator: Narrator) -> Words:
    """A share of the gap is stated only of a gap that is real."""
    if not (strata := found.held_equal) or not found.gap.doubt:
        return ""
    (mix, alike), size = found.split(strata), found.gap.size
    share, is_real = mix.share_of(size, "mix_share"), found.gap.verdict == "different"
    words: dict[str, Words] = {
        "mix": mix,
        "alike": alike,
        "dimensions": Listed([*map(narrator.wording.dimension, strata.dimensions)]),
    }
    if abs(alike.value or 0) > found.gap.doubt.margin and (not is_real or (share.value or 0) > 1):
        return phrase("mix.reverses" if is_real else "mix.hides", **words)
    if not is_real:
        return ""
    if abs(share.value or 0) < comparisons.NOTABLE_MIX:
        return phrase("mix.none", **words)
    if (share.value or 0) > 1:
        return phrase("mix.all", **words)
    return phrase("mix.explains", share=share, **words) if (share.value or 0) > 0 else phrase("mix.narrows", **words)


def _support(found: Findings) -> Iterator[Words]:
    (first, second), gap = found.names, found.gap
    if units := gap.units:
        one, other = (
            replace(each.topic, queries=(units.evidence,)).count("units", count)
            for each, count in zip(gap.values, units.counts, strict=True)
        )
        share = planned_share(*units.counts)
        key = "mismatch" if share is None else "even" if share == 0.5 else "uneven"
        planned = gap.topic.share("planned_share", share)
        yield phrase(
            f"split.{key}", first=first, second=second, one=one, other=other, entity=units.entity, share=planned
        )
    if found.mixes and abs((strata := found.mixes[0]).mix) >= comparisons.NOTABLE_MIX * abs(gap.size.value or 0):
        weights = strata.split.weights
        at = int(np.abs(weights[0] - weights[1]).argmax())
        segment = dict(zip(strata.dimensions, strata.values[at], strict=True))
        one, other = (
            replace(each.topic, segment={**each.topic.segment, **segment}, queries=(strata.evidence,)).share(
                "weight", float(weight)
            )
            for each, weight in zip(gap.values, weights[:, at], strict=True)
        )
        if gap.verdict == "different":
            yield phrase("mix.largest", segment=segment, first=first, second=second, one=one, other=other)


def _warnings(found: Findings) -> Iterator[Words]:
    units = found.gap.units
    if found.period.end > found.extent.complete:
        yield phrase("warn.partial", day=found.extent.complete)
    if found.is_experiment and found.gap.basis == "days":
        yield phrase("warn.not_by_unit" if units else "warn.no_unit")
    if units and units.shared >= comparisons.CROSSING * sum(units.counts):
        count = replace(found.gap.topic, queries=(units.evidence,)).count("in_both_arms", units.shared)
        yield phrase("warn.crossing", count=count, entity=units.entity)


def _assumptions(observer: Observer, found: Findings) -> Iterator[Words]:
    units = found.gap.units
    if units:
        yield phrase("assume.units", entity=units.entity, model=observer.workspace.catalog.node(units.model).name)
    if found.gap.doubt:
        yield phrase(f"assume.by_{found.gap.basis}")
    if not found.is_experiment:
        yield phrase("assume.totals" if is_flow(found.sides.subjects[0]) else "assume.observed")


def _mixes(found: Findings, narrator: Narrator) -> Iterator[DimensionMix]:
    for strata in found.mixes:
        (name,), (mix, alike) = strata.dimensions, found.split(strata)
        narrator.record(alike)
        label = narrator.wording.dimension(name)
        yield DimensionMix(dimension=name, label=label, mix=mix.value or 0.0, like_for_like=alike.value or 0.0)


def _strata(found: Findings, narrator: Narrator) -> Iterator[Stratum]:
    for strata in found.mixes[:1]:
        for at in np.argsort(-strata.split.weights.sum(0), kind="stable")[:_MOST_STRATA].tolist():
            segment = dict(zip(strata.dimensions, strata.values[at], strict=True))
            weights, rates = strata.split.weights[:, at].tolist(), [*map(known, strata.split.rates[:, at])]
            for side, weight, rate in zip(found.gap.values, weights, rates, strict=True):
                topic = replace(side.topic, segment={**side.topic.segment, **segment}, queries=(strata.evidence,))
                narrator.record(topic.share("weight", weight))
                narrator.record(topic.value("actual", rate))
            label = narrator.say(Values(strata.values[at]))
            yield Stratum(segment=segment, label=label, weights=(weights[0], weights[1]), values=(rates[0], rates[1]))


def _points(found: Findings) -> Iterator[Point]:
    timeline, (first, second) = found.histories[0].timeline, (each.series.daily for each in found.histories)
    start, length = timeline.span(found.period)
    for step in range(start, min(start + length, timeline.step(found.extent.loaded) + 1)):
        yield Point(day=timeline.day(step), first=known(first[step]), second=known(second[step]))
