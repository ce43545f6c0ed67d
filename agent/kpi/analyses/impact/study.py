"""From a request to an action's impact: which action, its effect, the same in money, and what else happened."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from kpi.analyses.impact.action import Action, find_action
from kpi.analyses.impact.effect import Effect, measure_effect
from kpi.analyses.impact.narration import Findings, narrate
from kpi.analyses.impact.result import Impact
from kpi.context import Change, Entry, RankedEvent, rank_events
from kpi.errors import InputError
from kpi.observation.extent import Extent, find_extent
from kpi.observation.filter_check import check_filter
from kpi.observation.observer import TOO_LARGE, Observer
from kpi.observation.panel import is_flow
from kpi.observation.scope import Ask, Scope, read, resolve
from kpi.period import Period
from kpi.policy import impact
from kpi.request import Request
from kpi.wording import Words, phrase
from kpi.workspace import Workspace

_REVENUE = re.compile("revenue|sales|turnover|gmv|売上|収益", re.IGNORECASE)
_MOST_CONSIDERED = 30


def measure_impact(workspace: Workspace, request: Request, ask: Ask | None = None) -> Impact:
    observer = Observer.for_request(workspace, request)
    action = find_action(observer, read(observer, request, ask), ask)
    # Years of yearly data are few steps, so the limit on a period's length is applied once its grain is known.
    scope = resolve(observer, action.request.changed(period=None), ask)
    extent = find_extent(observer, scope.metric.name)
    asked, period, chosen = _days(action, extent)
    subject = observer.subject(scope.metric.name, scope.where)
    if scope.where:
        check_filter(observer, subject, scope.where, Period(period.start - timedelta(366), period.end))
    effect = measure_effect(observer, subject, period)
    period = effect.period
    findings = Findings(
        replace(scope, period=asked),
        action,
        period,
        extent,
        effect,
        _in_money(observer, scope, effect, period),
        *_other_events(workspace, scope, action, effect, period),
        chosen,
    )
    return narrate(observer, findings)


def _days(action: Action, extent: Extent) -> tuple[Period, Period, Words]:
    """The action's days, those of them that have data, and how they were chosen if they were."""
    asked, event = action.request.period, action.event
    chosen: Words = ""
    if not asked or (asked.days == 1 and action.request.event):
        start = event.date if event and event.date else asked.start if asked else extent.complete
        end = min(start + timedelta(impact.DEFAULT_DAYS - 1), max(extent.complete, start))
        asked = Period(start, (event and event.end) or end)
        chosen = "" if event and event.end else phrase("assume.open_ended", period=asked)
    last = asked.end if asked.end <= extent.loaded else extent.complete
    if last < asked.start:
        raise InputError(f"The data is complete only to {extent.complete}, so nothing is known of {asked} yet.")
    return asked, Period(asked.start, last), chosen


def _in_money(observer: Observer, scope: Scope, effect: Effect, period: Period) -> Effect | None:
    """The same study of a revenue metric that is a companion, or is built on the rows that the metric counts."""
    catalog, subject = observer.workspace.catalog, effect.history.subject
    if subject.unit.kind == "currency" and is_flow(subject):
        return None
    names = [*scope.metric.companions, *catalog.downstream_names(subject.formula.parts[0].model, "metric")]
    metrics = [catalog.metric(name) for name in dict.fromkeys(names) if name in catalog.metric_names()]
    earning = [each for each in metrics if _REVENUE.search(f"{each.name} {each.label}") and each.name != subject.metric]
    for metric in sorted(earning, key=lambda each: len(each.name))[:_MOST_CONSIDERED]:
        money = observer.subject(metric.name, scope.where)
        if money.unit.kind == "currency" and money.adds_up and is_flow(money):
            # It may lack a dimension of the filter, and the answer stands without it.
            with suppress(InputError, *TOO_LARGE):
                return measure_effect(observer, money, period)
    return None


def _other_events(
    workspace: Workspace, scope: Scope, action: Action, effect: Effect, period: Period
) -> tuple[list[Entry], list[RankedEvent]]:
    """All that began or ended on the action's days, and those that could have moved the segment too.

    Untouched segments may lie in other areas, whose events then bear on the counterfactual.
    """
    area, own = scope.area.name if scope.area else None, action.event and action.event.id
    during = [
        each
        for each in workspace.memory.events(period)
        if each.id != own and (not area or effect.donors or each.area in (area, None))
        if any(day and day in period for day in (each.date, each.end))
    ]
    values = workspace.metrics.filter_values(scope.where, scope.metric.name) if scope.where else {}
    change = Change(
        onset=period.start,
        period=period,
        direction=1 if (effect.size.value or 0) > 0 else -1,
        metric_terms=(scope.metric.name, *workspace.catalog.metric_names()[scope.metric.name]),
        segments=[{name: value} for name, some in values.items() for value in some],
        area=area,
        slack_days=period.days,
    )
    ranked = rank_events(workspace.memory, change).ranked if during else ()
    return during, [each for each in ranked if each.linked and each.id in {one.id for one in during}]
