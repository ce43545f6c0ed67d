"""Open a case: settle what is asked, and measure the metric against what was expected of it."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cache

from kpi.diagnosis.assumptions import is_material, other_baselines, other_metrics
from kpi.diagnosis.case import Case
from kpi.diagnosis.extent import Extent, find_extent
from kpi.diagnosis.filter_check import check_filter
from kpi.diagnosis.history import History, Subject
from kpi.diagnosis.movement import Movement, calibrated
from kpi.diagnosis.observer import Observer
from kpi.diagnosis.plan import describe_plan
from kpi.diagnosis.recent import recent_change
from kpi.diagnosis.result import Request
from kpi.diagnosis.scope import Ask, Scope, language_for, resolve
from kpi.diagnosis.wording import Wording
from kpi.errors import InputError
from kpi.period import Period
from kpi.workspace import Workspace

_FURTHEST_PAST_THE_DATA = 45


@dataclass(frozen=True)
class Opening:
    case: Case
    plan: tuple[str, ...]
    chosen: str
    """How the period was chosen, when the user gave none."""
    confirmed: tuple[str, ...]
    """The queries that found the filter's values."""
    asked: bool = False


def open_case(workspace: Workspace, request: Request, ask: Ask | None) -> Opening:
    observer = Observer(workspace, Wording(language_for(workspace, request)))

    @cache
    def extent(metric: str) -> Extent:
        return find_extent(observer, workspace.metrics.formula(metric))

    scope = resolve(workspace, request, lambda metric: extent(metric).complete, ask)
    opening = _open(observer, scope, request.deep, None if scope.period else extent(scope.metric.name).complete)
    if ask and (clarified := _clarify(observer, opening.case, request, ask)):
        return replace(_open(observer, clarified, request.deep, None), chosen=opening.chosen, asked=True)
    return opening


def _open(observer: Observer, scope: Scope, deep: bool, latest: date | None) -> Opening:
    say, workspace = observer.say, observer.workspace
    subject = Subject(workspace.metrics.formula(scope.metric.name), scope.where)
    plan = describe_plan(observer, scope)
    workspace.progress(say.sentences(*plan))
    rough = scope.period or Period.ending(latest or observer.today, 7)
    history = observer.history(subject, lambda years: observer.reach(subject, rough, scope.baseline, years))
    reach = Period(history.timeline.first, history.timeline.period(len(history.series) - 1).end)
    confirmed = check_filter(observer, subject, scope.where, reach) if scope.where else ()
    period, chosen = rough, ""
    if latest and not scope.period:
        period, found = recent_change(history, latest, scope.direction)
        chosen = say(
            "assume.found_period" if found else "assume.latest_period",
            period=say.period(period),
            latest=say.day(latest),
        )
    _refuse_without_data(observer, history, period)
    movement = _exact(observer, observer.movement(history, period, scope.baseline))
    return Opening(Case(observer, replace(scope, period=period), movement, deep), plan, chosen, confirmed)


def _exact(observer: Observer, movement: Movement) -> Movement:
    """`actual` is MetricFlow's own figure for the whole period wherever it has one."""
    subject = movement.history.subject
    if subject.formula.needs_time:
        return movement
    if not subject.adds_up and len(movement.evidence) > 1:
        return movement
    (whole,), evidence = observer.whole(subject, [movement.period])
    # MetricFlow has no value for a sum of no rows, where the days add up to zero.
    actual = movement.actual if whole is None and movement.actual == 0 else whole
    return calibrated(movement, actual, movement.expected, evidence)


def _refuse_without_data(observer: Observer, history: History, period: Period) -> None:
    subject, last = history.subject, history.last_day()
    if last and history.timeline.day(int(history.present[0])) > period.end:
        first = history.timeline.day(int(history.present[0]))
        raise InputError(f"{subject.metric} has no rows before {first}. Choose a later period.")
    if last is None or (period.start - last).days > _FURTHEST_PAST_THE_DATA:
        loaded = find_extent(observer, subject.formula).loaded
        if subject.where and last is None and loaded >= period.start:
            raise InputError(
                f"No rows of {subject.metric} meet the filter {subject.where} up to {period.end}. Loosen it."
            )
        if last is None or (period.start - loaded).days > _FURTHEST_PAST_THE_DATA:
            raise InputError(f"{subject.metric} has no rows in or near {period}. Its latest are on {loaded}.")


def _clarify(observer: Observer, case: Case, request: Request, ask: Ask) -> Scope | None:
    """Offer the readings that the user left open and that change the answer materially."""
    say, movement, scope = observer.say, case.movement, case.scope
    readings = []
    if not scope.baseline:
        readings += [
            (each, replace(scope, baseline=baseline)) for each, baseline in other_baselines(observer, movement, False)
        ]
    if not request.metric:
        readings += [
            (each, replace(scope, metric=case.catalog.metric(name))) for each, name in other_metrics(observer, movement)
        ]
    readings = [(each, other) for each, other in readings if is_material(each, movement)]
    if not readings:
        return None
    own = say("alternative.chosen", label=case.label) if not scope.baseline else case.label
    choices = [
        (own, movement.actual, movement.expected),
        *((each.assumption, each.actual, each.expected) for each, _ in readings),
    ]
    texts = [
        say("alternative.choice", assumption=text, **say.figures(actual, expected, case.unit))
        for text, actual, expected in choices
    ]
    # A reply can take minutes, and dbt can't rebuild a DuckDB file while it is open.
    observer.workspace.warehouse.close()
    chosen = ask(say("alternative.question"), texts)
    return readings[chosen - 1][1] if chosen else None
