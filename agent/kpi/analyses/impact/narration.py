"""An action's impact put into words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kpi.analyses.impact.action import Action, quoted
from kpi.analyses.impact.effect import Effect
from kpi.analyses.impact.result import Donor, Impact, Money, OtherEvent, Point
from kpi.context import Entry, RankedEvent
from kpi.numerics.robust import divide
from kpi.observation.extent import Extent
from kpi.observation.movement import known
from kpi.observation.observer import Observer
from kpi.observation.panel import is_flow
from kpi.observation.scope import Scope
from kpi.period import Period
from kpi.wording import Day, Joined, Listed, Narrator, Words, days, during, phrase, shortened

_LEAST_WEIGHT = 0.005
_MOST_EVENTS = 15
_SHOWN_BEFORE = 56


@dataclass(frozen=True)
class Findings:
    scope: Scope
    action: Action
    period: Period
    extent: Extent
    effect: Effect
    money: Effect | None
    events: Sequence[Entry]
    rivals: Sequence[RankedEvent]
    """The events that could have moved the segment too."""
    period_choice: Words


def narrate(observer: Observer, found: Findings) -> Impact:
    scope, effect, money, request = found.scope, found.effect, found.money, found.action.request
    narrator, catalog = Narrator(observer.wording(scope.metric.name, "kpi.analyses.impact")), observer.workspace.catalog
    low, high = effect.interval
    figures: dict[str, Words] = {
        **_figures(effect),
        "subject": scope.title,
        "when": during(found.period),
        "went": phrase("higher" if (effect.size.value or 0) > 0 else "lower"),
    }
    outcome = effect.doubted or effect.verdict
    in_money: Words = ""
    if money:
        key = "money.clear" if money.verdict == "effect" else "money.unclear"
        in_money = phrase(key, metric=catalog.metric(money.topic.metric), **_figures(money))
    for each in (effect.actual, effect.counterfactual, effect.relative, effect.detectable, low, high):
        narrator.record(each)
    fit, placebos = _fit(effect), _placebos(effect)
    return narrator.result(
        Impact,
        observer.log.queries,
        question=request.question,
        request=scope.pinned(request, narrator.wording.language).changed(event=_pinned_event(found)),
        reading=narrator.say(phrase("reading", subject=scope.title, period=found.period)),
        subject=narrator.say(scope.title),
        conclusion=narrator.say(Joined([phrase(f"conclusion.{outcome}", **figures), in_money])),
        headline=narrator.say(phrase(f"headline.{effect.verdict}", **figures)),
        messages={
            "fit": narrator.say(phrase("messages.fit", **figures)),
            "cumulative": narrator.say(phrase("messages.cumulative", **figures)),
        },
        support=narrator.say_each(
            [
                _action(found.action) or phrase("support.donors" if effect.donors else "support.history", **figures),
                in_money,
                phrase(f"support.{effect.doubted or 'detectable'}", **figures),
            ]
        ),
        warnings=narrator.say_each([*observer.warnings(), *_warnings(observer, found)]),
        assumptions=narrator.say_each([*scope.notes, *found.action.notes, found.period_choice, *_assumptions(found)]),
        fit=narrator.say(fit),
        placebos=narrator.say(placebos),
        definitions=observer.workspace.fingerprints(each.topic.metric for each in (effect, money) if each),
        metric=scope.metric.name,
        unit=effect.topic.unit,
        good_direction=scope.metric.good_direction,
        period=found.period,
        method="synthetic_control" if effect.donors else "history",
        actual=effect.actual.value,
        counterfactual=effect.counterfactual.value,
        effect=effect.size.value,
        relative=effect.relative.value,
        interval=(low.value, high.value),
        verdict=effect.verdict,
        detectable=effect.detectable.value,
        money=money and _money(money, narrator.say(catalog.metric(money.topic.metric))),
        series=tuple(_points(effect, found.period)),
        donors=tuple(_donors(effect, narrator)),
        other_events=tuple(
            OtherEvent(date=each.date, text=quoted(each), source=each.source, url=each.url)
            for each in found.events[:_MOST_EVENTS]
            if each.date
        ),
    )


def _action(action: Action) -> Words:
    """The reader must see which event was taken for the action."""
    event = action.event
    return phrase("support.event", text=quoted(event), day=Day(event.date)) if event and event.date else ""


def _pinned_event(found: Findings) -> str | None:
    """With the words, one day would be read as the action's start. The days and the segment are pinned without them."""
    return found.action.request.event if found.scope.period and found.scope.period.days > 1 else None


def _figures(effect: Effect) -> dict[str, Words]:
    (low, high), size = effect.interval, effect.size
    share = effect.detectable.share_of(effect.counterfactual, "detectable_share")
    has_base = not effect.study.signed and effect.relative.value is not None
    smallest: Words = (
        replace(effect.detectable, form="gap") if effect.topic.unit.kind == "percent" else effect.detectable
    )
    return {
        "actual": effect.actual,
        "counterfactual": effect.counterfactual,
        "effect": phrase("with_share", amount=size, share=effect.relative) if has_base else size,
        "low": low,
        "high": high,
        "detectable": phrase("with_share", amount=smallest, share=share) if has_base else smallest,
    }


def _money(money: Effect, label: str) -> Money:
    low, high = (each.value or 0.0 for each in money.interval)
    size, topic = money.size.value or 0.0, money.topic
    return Money(
        metric=topic.metric, label=label, unit=topic.unit, effect=size, interval=(low, high), verdict=money.verdict
    )


def _fit(effect: Effect) -> Words:
    figure = effect.topic.value if effect.study.signed else effect.topic.share
    steps = phrase(f"grain.{effect.history.timeline.grain}")
    return phrase("fit", count=effect.study.fitted_steps, steps=steps, misfit=figure("misfit", effect.estimate.misfit))


def _placebos(effect: Effect) -> Words:
    found = effect.estimate
    larger = int((np.abs(found.in_time) >= abs(found.error)).sum())
    in_time = phrase("placebos.in_time", count=len(found.in_time), larger=larger)
    larger = int((np.abs(found.across_segments) >= abs(found.error)).sum())
    across = phrase("placebos.across", count=len(found.across_segments), larger=larger)
    return Joined([in_time, across if len(found.across_segments) else ""])


def _warnings(observer: Observer, found: Findings) -> Iterator[Words]:
    effect, period, asked = found.effect, found.period, found.scope.period
    if asked and asked.end > period.end:
        yield phrase("warn.unfinished", period=period)
    elif period.end > found.extent.complete:
        yield phrase("warn.partial", day=found.extent.complete)
    if effect.empty_days:
        yield phrase("warn.empty", days=days(effect.empty_days))
    if found.rivals:
        named = [phrase("warn.event", text=shortened(each.text, 60), day=Day(each.date)) for each in found.rivals]
        yield phrase("warn.rivals", events=Listed(named, most=3))
    if effect.spill_over:
        yield phrase("warn.spill_over", change=effect.spill_over)
    if not effect.donors and effect.history.timeline.grain == "day":
        holidays = observer.holidays(period)
        if names := [holidays[day] for day in period if day in holidays]:
            yield phrase("warn.holidays", names=Listed(names, most=3))


def _assumptions(found: Findings) -> Iterator[Words]:
    effect, asked = found.effect, found.scope.period
    if asked and (found.period.start < asked.start or found.period.end > asked.end):
        yield phrase("assume.whole_steps", period=found.period)
    yield phrase("assume.donors" if effect.donors else "assume.no_donors" if found.scope.where else "assume.everyone")
    if effect.history.subject.over_time == "mean":
        yield phrase("assume.scaled")
    if effect.history.series.ratio:
        yield phrase("assume.ratio")


def _donors(effect: Effect, narrator: Narrator) -> Iterator[Donor]:
    segments = [dict(each.subject.segment) for each in effect.donors]
    labels: list[Words] = [each or phrase("donors.untouched") for each in segments]
    weights = [*effect.estimate.donors.tolist(), 1 - float(effect.estimate.donors.sum())]
    rows = zip(weights, [*segments, {}], [*labels, phrase("donors.own")], strict=True) if segments else ()
    for weight, segment, label in sorted(rows, key=lambda row: -row[0]):
        if weight >= _LEAST_WEIGHT:
            narrator.record(replace(effect.topic, segment=segment).share("weight", weight))
            yield Donor(segment=segment, label=narrator.say(label), weight=weight)


def _points(effect: Effect, period: Period) -> Iterator[Point]:
    study, path, timeline = effect.study, effect.estimate.path, effect.history.timeline
    start, length = timeline.span(period)
    before = min(study.fitted_steps, max(_SHOWN_BEFORE, length))
    actual, path = study.values[0, -before - length :], path[-before - length :]
    for at in range(before):
        yield Point(day=timeline.day(start - before + at), actual=known(actual[at]), counterfactual=known(path[at]))
    actual, path = actual[before:], path[before:]
    weights = np.where(np.isnan(actual), 0, np.nan_to_num(study.weights[0, -length:]))
    counted = np.ones(length) if is_flow(effect.history.subject) else np.cumsum(weights) / effect.span
    gaps = actual - path if study.balance else divide(np.nancumsum((actual - path) * weights), counted)
    # Only the whole period's interval is measured. That of fewer days follows from it as for a sum or a mean.
    grown = np.arange(1, length + 1) / length
    widths = np.sqrt(grown) if study.balance or is_flow(effect.history.subject) else 1 / np.sqrt(grown)
    below, above = ((each.value or 0.0) - (effect.size.value or 0.0) for each in effect.interval)
    for at, (gap, share) in enumerate(zip(gaps, widths, strict=True)):
        running = {"cumulative": known(gap), "low": known(gap + below * share), "high": known(gap + above * share)}
        yield Point(day=timeline.day(start + at), actual=known(actual[at]), counterfactual=known(path[at]), **running)
