"""From a request to a funnel: each step's rate, the step that lost most, and where."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.analyses.diagnosis.observations.breakdown import break_down
from kpi.analyses.diagnosis.observations.labels import join_labels
from kpi.analyses.diagnosis.result import Diagnosis, Driver
from kpi.analyses.funnel.result import Funnel, FunnelSegment, FunnelStep
from kpi.analyses.funnel.steps import Counts, choose_steps, declared_funnels, rate, rate_subject
from kpi.errors import InputError
from kpi.observation.cube import fetch_cube
from kpi.observation.extent import find_extent
from kpi.observation.filter_check import check_filter
from kpi.observation.movement import Movement, known
from kpi.observation.observer import TOO_LARGE, Observer
from kpi.observation.query_log import as_json
from kpi.observation.scope import Ask, resolve
from kpi.observation.shared import SharedObserver, SharedScans
from kpi.period import Period
from kpi.policy import watch
from kpi.reference import Reference
from kpi.request import Request
from kpi.segment import Segment
from kpi.wording import Day, Joined, Narrator, Quantity, Values, Words, phrase, shortened, went
from kpi.workspace import Workspace

_MOST_SEGMENTS = 20


@dataclass(frozen=True)
class _Change:
    """The step that lost or gained most. `diagnosis` is of whichever of its two counts is the more unusual."""

    at: int
    diagnosis: Diagnosis
    driver: Driver | None = None
    inside: Counts | None = None


def trace_funnel(workspace: Workspace, request: Request, ask: Ask | None = None) -> Funnel:
    shared, catalog = SharedScans(), workspace.catalog
    observer = SharedObserver(workspace, Observer.for_request(workspace, request).say.language, shared)
    names = choose_steps(workspace, request, ask)
    scope = resolve(observer, request.changed(metric=names[-1], other_metrics=(), by=()))
    shared.expected += [observer.subject(name, where) for name in names for where in (None, scope.where)]
    complete = min(find_extent(observer, name).complete for name in names)
    grains = {workspace.metrics.formula(name).grain for name in names}
    if len(grains) > 1:
        raise InputError(f"The steps are kept by {' and by '.join(sorted(grains))}. A funnel needs them at one grain.")
    period = scope.period or workspace.calendar.last_complete("week" if grains == {"day"} else grains.pop(), complete)
    if period.start > complete + timedelta(1):
        raise InputError(f"Not every step has rows in {period}: the data is complete up to {complete}.")
    scope, earlier = replace(scope, period=period), _earlier_days(workspace, period, scope.reference)
    reference = Reference.baseline(earlier)

    def measure(segment: Segment) -> tuple[list[Movement], Counts]:
        subjects = [observer.subject(name, scope.where, segment) for name in names]
        histories = [observer.history(each, period, reference) for each in subjects]
        movements = [observer.movement(each, period, reference) for each in histories]
        expected = [_expected(observer, each, scope.reference.is_reported) for each in movements]
        return movements, Counts([each.quantities[0] for each in movements], expected)

    movements, counts = measure({})
    if scope.where:
        check_filter(observer, movements[0].history.subject, scope.where, Period.ending(period.end, period.days + 366))
    if not counts.actual[0].value:
        raise InputError(f"{names[0]} has no rows in {period}, so the funnel is empty. Choose another period.")
    rates = [observer.history(rate_subject(*pair), period, reference) for pair in pairwise(movements)]
    factors = [movements[0], *(observer.movement(each, period, reference) for each in rates)]

    change = None
    if (at := _changed_most(counts, factors)) is not None:
        odd = max(movements[max(at - 1, 0) : at + 1], key=lambda each: abs(each.z))
        asked = Request(metric=odd.topic.metric, period=period, where=scope.where, reference=reference)
        change = _Change(at, diagnose(workspace, asked.changed(language=observer.say.language), observer=observer))
        if change.diagnosis.verdict not in ("data_issue", "seasonal"):
            driver = _driver(observer, factors[at], names[max(at - 1, 0)])
            has_it = driver and all(driver.segment.keys() <= observer.dimensions(name).keys() for name in names)
            change = replace(change, driver=driver, inside=measure(driver.segment)[1] if driver and has_it else None)

    narrator = Narrator(
        observer.wording(names[change.at if change else -1], "kpi.analyses.funnel", "kpi.analyses.diagnosis")
    )
    against = phrase("against.days", period=earlier) if earlier else phrase("against.usual")
    conclusion, *support = narrator.say_each(_findings(workspace, counts, factors, change, against))
    title: Words = Joined(
        [catalog.metric(name) for name in (names if len(names) < 5 else names[:: len(names) - 1])], "arrow"
    )
    title = phrase("subject", label=title, scope=scope.rows or scope.where) if scope.where else title
    grown = [at for at in range(1, len(names)) if (counts.factor(at)[0].value or 0) > 1]
    split = tuple(_split(observer, narrator, movements, request.by))
    return narrator.result(
        Funnel,
        observer.log.queries,
        question=request.question,
        reading=narrator.say(phrase("reading", subject=title, period=period)),
        request=scope.pinned(request, observer.say.language).changed(
            metric=names[0], other_metrics=names[1:], by=request.by
        ),
        subject=narrator.say(title),
        conclusion=conclusion,
        support=tuple(support),
        warnings=narrator.say_each(
            [
                *(phrase("warning.grows", **_pair(workspace, counts, at)) for at in grown),
                phrase("warning.unfinished", complete=complete) if period.end > complete else "",
                _other_funnel(workspace, request, names),
                *observer.warnings(),
            ]
        ),
        assumptions=narrator.say_each(
            [
                ""
                if len(request.metrics) > 1
                else phrase("assume.steps", steps=Joined([*map(catalog.metric, names)], "arrow")),
                "" if request.period else phrase("assume.period", period=period),
                phrase("assume.counted_apart"),
                phrase("assume.days", period=earlier) if earlier else phrase("assume.usual"),
                phrase("assume.effects"),
                phrase("assume.largest", count=_MOST_SEGMENTS) if len(split) == _MOST_SEGMENTS else "",
            ]
        ),
        period=period,
        verdict=_verdict(counts, change),
        steps=tuple(_steps(workspace, narrator, counts, [each.moved for each in factors])),
        step=names[change.at] if change else None,
        segment=change.driver.segment if change and change.driver else None,
        segment_label=narrator.say(change.driver.segment) if change and change.driver else "",
        segment_steps=tuple(_steps(workspace, narrator, change.inside, [at == change.at for at in range(len(names))]))
        if change and change.inside
        else (),
        split=split,
        definitions=workspace.fingerprints(names),
        bytes_billed=workspace.warehouse.bytes_billed,
    )


def _other_funnel(workspace: Workspace, request: Request, names: tuple[str, ...]) -> Words:
    """A declared funnel that lacks a ratio's two sides measures something else, so it is only mentioned."""
    declared, metric = declared_funnels(workspace), workspace.catalog.metric
    if len(request.metrics) != 1 or not declared or names in declared:
        return ""
    steps, last = Joined([*map(metric, declared[0])], "arrow"), metric(declared[0][-1])
    return phrase("warning.two_sides", label=metric(request.metrics[0]), steps=steps, last=last)


def _earlier_days(workspace: Workspace, period: Period, reference: Reference) -> Period | None:
    if reference.kind in ("plan", "metric"):
        raise InputError("A funnel is compared with usual, previous, last-year or a range of days.")
    if reference.kind == "previous":
        return workspace.calendar.previous(period)
    return workspace.calendar.year_before(period) if reference.kind == "last_year" else reference.period


def _expected(observer: Observer, movement: Movement, is_reported: bool) -> Quantity:
    if not (is_reported and (earlier := movement.reference.period)):
        return movement.quantities[1]
    (value,), evidence = observer.whole(movement.history.subject, [earlier])
    return replace(movement.topic, period=earlier, queries=(evidence,)).value("actual", value)


def _changed_most(counts: Counts, factors: Sequence[Movement]) -> int | None:
    """Of the steps that moved beyond their usual variation, the worst loss or, with no loss, the largest gain."""
    effects = {at: effect for at, each in enumerate(factors) if each.moved and (effect := counts.effect(at).value)}
    if not effects:
        return None
    return min(effects, key=effects.__getitem__) if min(effects.values()) < 0 else max(effects, key=effects.__getitem__)


def _driver(observer: Observer, factor: Movement, before: str) -> Driver | None:
    """The segment that makes a step's change, among the dimensions that both of its counts have."""
    shared = observer.dimensions(before)
    if not (names := [name for name in observer.dimensions(factor.topic.metric) if name in shared]):
        return None
    try:
        cube = fetch_cube(observer, factor, names)
    except TOO_LARGE:
        observer.setbacks.append(phrase("warning.no_segments"))
        return None
    if not len(cube.codes) or len(cube.blocks) < 2:
        return None
    labels = join_labels(cube, factor)
    observer.spellings |= labels.spellings
    moved = break_down(labels.cube, factor).moved
    return next((each.driver for each in moved if (each.driver.share or 0) >= watch.LEADING_SHARE), None)


def _verdict(counts: Counts, change: _Change | None) -> str:
    if not change:
        return "no_change"
    if change.diagnosis.verdict in ("data_issue", "seasonal"):
        return change.diagnosis.verdict
    return "lost" if (counts.effect(change.at).value or 0) < 0 else "gained"


def _pair(workspace: Workspace, counts: Counts, at: int) -> dict[str, Words]:
    before, after = (workspace.catalog.metric(counts.actual[each].topic.metric) for each in (max(at - 1, 0), at))
    return {"before": before, "after": after}


def _findings(
    workspace: Workspace, counts: Counts, factors: Sequence[Movement], change: _Change | None, against: Words
) -> Iterator[Words]:
    """The conclusion, then what supports it."""
    last = len(factors) - 1
    narrowest = min(range(1, last + 1), key=lambda at: 1 if (value := counts.factor(at)[0].value) is None else value)
    drop = phrase("narrowest", rate=counts.factor(narrowest)[0], **_pair(workspace, counts, narrowest))
    final = _pair(workspace, counts, last)["after"]
    overall = rate(counts.actual, last, "overall_rate", since=0)
    if not change:
        is_judged = all(each.variation and each.expected is not None for each in factors)
        yield phrase("steady" if is_judged else "unjudged", narrowest=drop, against=against)
    else:
        at, verdict, driver = change.at, _verdict(counts, change), change.driver
        (now, due), effect = counts.factor(at), counts.effect(at)
        step = phrase("step.rate" if at else "step.first", **_pair(workspace, counts, at))
        figures: dict[str, Words] = {"step": step, "actual": now, "expected": due, "against": against}
        place = phrase(f"place.{'mix' if driver.effect == 'mix' else 'rate'}", segment=driver.segment) if driver else ""
        yield phrase(f"conclusion.{verdict}", place=place, **figures)
        if verdict in ("data_issue", "seasonal"):
            yield change.diagnosis.conclusion
            return
        yield phrase("effect", effect=effect, gap=counts.actual[-1].minus(counts.expected[-1]), final=final)
        if driver and change.inside:
            now, due = change.inside.factor(at)
            yield phrase("inside", actual=now, expected=due, went=went(now.value, due.value))
        for event in change.diagnosis.events[:1]:
            yield phrase("event", day=Day(event.date), text=shortened(event.text, 160))
    if last > 1:
        yield phrase("overall", rate=overall, first=_pair(workspace, counts, 0)["after"], final=final)


def _steps(workspace: Workspace, narrator: Narrator, counts: Counts, moved: Sequence[bool]) -> Iterator[FunnelStep]:
    for at, (actual, expected) in enumerate(zip(counts.actual, counts.expected, strict=True)):
        (now, due), effect = counts.factor(at), counts.effect(at)
        for each in (actual, expected, now, due, effect):
            narrator.record(each)
        yield FunnelStep(
            metric=actual.topic.metric,
            label=narrator.say(workspace.catalog.metric(actual.topic.metric)),
            unit=actual.topic.unit,
            actual=actual.value,
            expected=expected.value,
            rate=now.value if at else None,
            expected_rate=due.value if at else None,
            effect=effect.value,
            moved=moved[at],
        )


def _split(
    observer: Observer, narrator: Narrator, movements: Sequence[Movement], by: tuple[str, ...]
) -> Iterator[FunnelSegment]:
    if not by:
        return
    names, layer = tuple(each.topic.metric for each in movements), observer.workspace.metrics
    # Where an entity has a name, people know its members by that and not by their ids.
    usable = {each.name for each in layer.dimensions(*names) if not each.pii}
    asked = (layer.dimension(each, *names).name for each in by)
    by = tuple(
        next((one for one in (f"{each}__{each}_name", f"{each}__name") if one in usable), each) for each in asked
    )
    query = movements[0].history.subject.query(names, movements[0].period, by)
    sql = layer.compile(replace(query, order=(f"-{names[0]}", *by), limit=_MOST_SEGMENTS))
    table, evidence = observer.log.run(sql, narrator.say(phrase("purpose.split")))
    for row in table.rows:
        values = zip(by, map(as_json, row), strict=False)
        segment = {name: str(value) if isinstance(value, list | dict) else value for name, value in values}
        sizes = [
            replace(each.topic, segment=segment, queries=(evidence,)).value("actual", known(value) or 0.0)
            for each, value in zip(movements, row[len(by) :], strict=True)
        ]
        rates = [rate(sizes, at, "rate") for at in range(1, len(sizes))]
        for each in (*sizes, *rates):
            narrator.record(each)
        yield FunnelSegment(
            segment=segment,
            label=narrator.say(Values(list(segment.values()))),
            counts=tuple(each.value for each in sizes),
            rates=(None, *(each.value for each in rates)),
        )
