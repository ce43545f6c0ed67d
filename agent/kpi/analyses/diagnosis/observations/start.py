"""The first observations: which metric and period are meant, and how the metric stood against what was expected."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from kpi.analyses.diagnosis.bridge.terms import Terms, settle_terms
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.other_readings import clarify
from kpi.analyses.diagnosis.observations.recent import hidden_changes, recent_change, steady_slide
from kpi.analyses.diagnosis.plan import describe_plan
from kpi.errors import InputError
from kpi.observation.extent import find_extent
from kpi.observation.filter_check import check_filter
from kpi.observation.history import History
from kpi.observation.observer import TOO_LARGE, Observer
from kpi.observation.scope import Ask, Scope, resolve
from kpi.period import Period
from kpi.policy import changes
from kpi.reference import USUAL
from kpi.request import Request
from kpi.wording import Words, phrase
from kpi.workspace import Workspace


@dataclass(frozen=True)
class Start:
    seen: Observations
    plan: tuple[str, ...]
    period_choice: Words
    """How the period was chosen, when the user gave none."""
    filter_evidence: tuple[str, ...]
    """The queries that found the filter's values."""
    asked: bool = False
    terms: Terms = field(default_factory=Terms)


def observe(workspace: Workspace, request: Request, ask: Ask | None = None, observer: Observer | None = None) -> Start:
    observer = observer or Observer.for_request(workspace, request)
    scope, terms = settle_terms(observer, resolve(observer, request, ask))
    start = _measure(observer, scope, None if scope.period else find_extent(observer, scope.metric.name).complete)
    if ask and (clarified := clarify(start.seen, request, ask)):
        return replace(_measure(observer, clarified, None), period_choice=start.period_choice, asked=True, terms=terms)
    return replace(start, terms=terms)


def _measure(observer: Observer, scope: Scope, latest: date | None) -> Start:
    """`latest` is the last complete day, which is needed only to choose a period."""
    subject, plan = observer.subject(scope.metric.name, scope.where), describe_plan(observer, scope)
    observer.workspace.progress(observer.say.sentences(*plan))
    period = scope.period or Period.ending(latest or observer.today, 7)
    history = observer.history(subject, period, scope.reference)
    reach = history.timeline.period(0, len(history.series))
    filter_evidence = check_filter(observer, subject, scope.where, reach) if scope.where else ()
    choice: Words = ""
    if latest:
        period, form = recent_change(history, latest, scope.direction)
        choice = phrase(f"assume.{form}", period=period, latest=latest)
        if form == "latest_period" and (older := _look_further(observer, scope, history, period)):
            return Start(older[0], plan, older[1], filter_evidence)
    _refuse_without_data(observer, history, period)
    return Start(_observations(observer, scope, history, period), plan, choice, filter_evidence)


def _observations(observer: Observer, scope: Scope, history: History, period: Period) -> Observations:
    movement = observer.with_exact_actual(observer.movement(history, period, scope.reference))
    return Observations(observer, replace(scope, period=period), movement)


def _look_further(
    observer: Observer, scope: Scope, history: History, last_week: Period
) -> tuple[Observations, Words] | None:
    """The question says which way it went, and neither the last weeks nor a step in the total bear that out."""
    if not (way := scope.direction) or scope.reference != USUAL or not len(history.present):
        return None
    stop = history.timeline.step(last_week.end) + 1
    with suppress(*TOO_LARGE):
        for found in hidden_changes(observer, history, stop, way):
            seen, segment = _observations(observer, scope, history, found.period), found.history.subject.segment
            # A value that was renamed, or a version that was replaced, has fallen too and is no driver.
            if any(each.contribution * way > 0 for each in seen.drivers):
                return seen, phrase("assume.hidden", period=found.period, segment=segment)
    if not (slide := steady_slide(history, stop, way)):
        return None
    seen = _observations(observer, replace(scope, reference=slide.reference), history, slide.period)
    return seen, phrase("assume.slide", period=slide.period)


def _refuse_without_data(observer: Observer, history: History, period: Period) -> None:
    subject, last = history.subject, history.last_day()
    if last and (first := history.timeline.day(int(history.present[0]))) > period.end:
        raise InputError(f"{subject.metric} has no rows before {first}. Choose a later period.")
    if last is None or (period.start - last).days > changes.FURTHEST_PAST_THE_DATA:
        loaded = find_extent(observer, subject.metric).loaded
        if subject.where and last is None and loaded >= period.start:
            raise InputError(
                f"No rows of {subject.metric} meet the filter {subject.where} up to {period.end}. Loosen it."
            )
        if last is None or (period.start - loaded).days > changes.FURTHEST_PAST_THE_DATA:
            raise InputError(f"{subject.metric} has no rows in or near {period}. Its latest are on {loaded}.")
