"""A forecast put into words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from kpi.analyses.forecast.landing import Landing
from kpi.analyses.forecast.result import Forecast, Point, SegmentForecast, Trial
from kpi.analyses.forecast.segments import Standing
from kpi.observation.extent import Extent
from kpi.observation.history import History
from kpi.observation.movement import known
from kpi.observation.observer import Observer
from kpi.observation.panel import is_flow
from kpi.observation.scope import Scope
from kpi.period import Period
from kpi.policy import forecasts
from kpi.request import Request
from kpi.wording import Day, Joined, Narrator, Quantity, Words, phrase

_Verdict = Literal["likely", "open", "unlikely", "met", "missed"]
_SUREST = 0.99
_STALE_DAYS = 3


@dataclass(frozen=True)
class Outlook:
    scope: Scope
    period: Period
    history: History
    extent: Extent
    landing: Landing
    segments: Sequence[Standing]
    notes: Sequence[Words]


def narrate(observer: Observer, request: Request, outlook: Outlook) -> Forecast:
    scope, landing, history = outlook.scope, outlook.landing, outlook.history
    projection, metric = landing.projection, scope.metric
    narrator = Narrator(observer.wording(metric.name, "kpi.analyses.forecast"))
    (low, high), verdict, pace = landing.interval, _verdict(landing), _pace(outlook)
    about: dict[str, Words] = {"subject": scope.title, "period": outlook.period, "forecast": landing.forecast}
    lands = phrase("over" if landing.is_over else "lands", low=low, high=high, **about)
    brief = phrase("over" if landing.is_over else "heading", **about)
    against = _against_target(landing, verdict)
    tested, errors = _backtest(outlook)
    trials = projection.backtest.trials if projection.backtest else {}
    for period, (forecast, actual) in trials.items():
        topic = replace(landing.topic, period=period)
        narrator.record(topic.value("forecast", forecast).change_from(topic.value("actual", actual)))
    for quantity in (landing.so_far, landing.chance, low, high, *(each.gap for each in outlook.segments)):
        narrator.record(quantity)
    for each in outlook.segments:
        narrator.record(each.so_far)
    return narrator.result(
        Forecast,
        observer.log.queries,
        question=request.question,
        request=scope.pinned(request, narrator.wording.language),
        reading=narrator.say(phrase("reading", subject=scope.title, period=outlook.period)),
        subject=narrator.say(scope.title),
        conclusion=narrator.say(Joined([lands, against])),
        headline=narrator.say(Joined([brief, against])),
        support=narrator.say_each(_support(outlook, pace)),
        warnings=narrator.say_each([*observer.warnings(), *_warnings(observer, outlook)]),
        assumptions=narrator.say_each([*outlook.notes, *_assumptions(observer, outlook)]),
        backtest=narrator.say(tested),
        messages={key: narrator.say(each) for key, each in _messages(outlook)},
        definitions=observer.workspace.fingerprints([metric.name]),
        metric=metric.name,
        unit=landing.topic.unit,
        good_direction=metric.good_direction,
        period=outlook.period,
        through=outlook.extent.complete,
        grain=history.timeline.grain,
        so_far=projection.so_far if projection.seen or not is_flow(history.subject) else 0.0,
        forecast=projection.forecast,
        interval=(low.value, high.value),
        target=landing.target and landing.target.value,
        target_source=landing.target and landing.target.role,
        chance=landing.chance.value,
        verdict=verdict,
        pace_needed=pace and pace[0].value,
        pace_expected=pace and pace[1].value,
        backtest_error=errors[0],
        run_rate_error=errors[1],
        trials=tuple(Trial(period=period, forecast=pair[0], actual=pair[1]) for period, pair in trials.items()),
        series=tuple(_points(outlook)),
        segments=tuple(
            SegmentForecast(
                segment=dict(each.forecast.topic.segment),
                label=narrator.say(each.forecast.topic.segment),
                so_far=each.so_far.value,
                forecast=known(each.forecast.value),
                reference=known(each.reference.value),
                gap=known(each.gap.value),
            )
            for each in outlook.segments
        ),
        segments_against=outlook.segments[0].reference.role if outlook.segments else "expected",
    )


def _verdict(landing: Landing) -> _Verdict | None:
    if (chance := landing.chance.value) is None:
        return None
    if landing.is_over:
        return "met" if chance else "missed"
    return "likely" if chance >= forecasts.LIKELY else "unlikely" if chance <= 1 - forecasts.LIKELY else "open"


def _against_target(landing: Landing, verdict: _Verdict | None) -> Words:
    if not landing.target or (chance := landing.chance.value) is None:
        return ""
    goal = phrase(f"goal.{landing.target.role}", target=landing.target)
    change = landing.forecast.change_from(landing.target)
    if landing.is_over:
        return phrase(f"against.{verdict}", goal=goal, change=change)
    # A backtest of a few dozen periods can't tell one chance in a thousand from one in a hundred.
    odds: Words = landing.chance if 1 - _SUREST <= chance <= _SUREST else phrase(f"odds.{verdict}")
    return phrase("against.ceiling" if landing.is_ceiling else "against.floor", goal=goal, chance=odds, change=change)


def _pace(outlook: Outlook) -> tuple[Quantity, Quantity] | None:
    """What the remaining steps must show to reach the target, and what they are expected to."""
    landing, subject = outlook.landing, outlook.history.subject
    projection, topic = landing.projection, landing.topic
    if landing.is_over or not landing.target or (target := landing.target.value) is None:
        return None
    so_far = projection.so_far or 0.0
    if is_flow(subject) or (subject.over_time == "last" and projection.so_far is not None):
        left = len(projection.running) - projection.seen
        needed, expected = (target - so_far) / left, (projection.forecast - so_far) / left
    elif subject.adds_up and (ratio := subject.formula.ratio) and (coming := projection.remaining[ratio[1].name]):
        start, _ = outlook.history.timeline.span(outlook.period)
        size = float(outlook.history.series.parts[ratio[1].name][start:][: projection.seen].sum())
        needed, expected = (each + (each - so_far) * size / coming for each in (target, projection.forecast))
    else:
        return None
    return topic.value("pace", needed), topic.value("expected_pace", expected)


def _support(outlook: Outlook, pace: tuple[Quantity, Quantity] | None) -> Iterator[Words]:
    landing, subject = outlook.landing, outlook.history.subject
    seen, length = landing.projection.seen, len(landing.projection.running)
    grain = outlook.history.timeline.grain
    if seen and not landing.is_over:
        counts: dict[str, Words] = {"seen": seen, "length": length, "steps": phrase(f"grain.{grain}")}
        yield phrase("so_far", so_far=landing.so_far, day=Day(outlook.extent.complete), **counts)
    if pace and (subject.over_time == "last" or outlook.history.series.signed or (pace[0].value or 0) > 0):
        kind = "change" if subject.over_time == "last" else "flow" if is_flow(subject) else "ratio"
        key = f"pace.{kind}_{'ceiling' if landing.is_ceiling else 'floor'}"
        yield phrase(key, needed=pace[0], expected=pace[1], step=phrase(f"each.{grain}"))
    if outlook.segments and (worst := outlook.segments[0]).is_behind:
        segment = worst.forecast.topic.segment
        yield phrase(f"behind.{worst.reference.role}", segment=segment, forecast=worst.forecast, gap=worst.gap)


def _messages(outlook: Outlook) -> Iterator[tuple[str, Words]]:
    low, high = outlook.landing.interval
    if not outlook.landing.is_over:
        yield "path", phrase("messages.path", low=low, high=high)
    if outlook.segments and (worst := outlook.segments[0]).is_behind:
        yield "segments", phrase("messages.segments", segment=worst.forecast.topic.segment, gap=worst.gap)


def _backtest(outlook: Outlook) -> tuple[Words, tuple[float | None, float | None]]:
    if not (backtest := outlook.landing.projection.backtest):
        return "", (None, None)
    topic = replace(outlook.landing.topic, period=None)
    figure = topic.value if outlook.history.series.signed else topic.share
    error, rival = figure("backtest_error", backtest.error), figure("run_rate_error", backtest.run_rate_error)
    key = "backtest.balance" if backtest.rival_holds else "backtest.flow"
    return phrase(key, count=backtest.spans, error=error, rival=rival), (known(error.value), known(rival.value))


def _warnings(observer: Observer, outlook: Outlook) -> Iterator[Words]:
    landing, through = outlook.landing, outlook.extent.complete
    backtest, target = landing.projection.backtest, landing.target and landing.target.value
    if not landing.is_over and (not backtest or backtest.spans < forecasts.FEWEST_BACKTESTS):
        yield phrase("warn.short")
    if (at_latest := landing.projection.at_latest) is not None:
        span = phrase(f"latest.{outlook.history.timeline.grain}")
        yield phrase("warn.break", span=span, outcome=landing.topic.value("at_latest", at_latest))
    if observer.today in outlook.period and (observer.today - outlook.extent.loaded).days > _STALE_DAYS * (
        outlook.history.timeline.period(0).days
    ):
        yield phrase("warn.stale", day=through)
    if landing.topic.unit.kind == "percent" and target and target > 10 * abs(landing.projection.forecast):
        yield phrase("warn.fraction")


def _assumptions(observer: Observer, outlook: Outlook) -> Iterator[Words]:
    landing, history, extent = outlook.landing, outlook.history, outlook.extent
    if landing.is_over:
        return
    yield phrase("assume.partial" if extent.loaded > extent.complete else "assume.through", day=extent.complete)
    yield phrase("assume.method")
    yield phrase("assume.years" if landing.projection.weights.get("year") else "assume.no_years")
    holidays = observer.holidays(outlook.period) if history.timeline.grain == "day" else {}
    if coming := [name for day, name in sorted(holidays.items()) if day in outlook.period and day > extent.complete]:
        yield phrase("assume.holidays", names=observer.say.listed(coming))
    if len(landing.topic.queries) > 1:
        yield phrase("assume.whole")


def _points(outlook: Outlook) -> Iterator[Point]:
    projection, timeline = outlook.landing.projection, outlook.history.timeline
    start, _ = timeline.span(outlook.period)
    for at, (value, low, high) in enumerate(zip(projection.running, projection.low, projection.high, strict=True)):
        is_forecast = at >= projection.seen - 1 and not outlook.landing.is_over
        ahead = {"forecast": known(value), "low": known(low), "high": known(high)} if is_forecast else {}
        yield Point(day=timeline.day(start + at), actual=known(value) if at < projection.seen else None, **ahead)
