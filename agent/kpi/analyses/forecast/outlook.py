"""From a request to a forecast: the period, its history, where it lands, and the segments behind it."""

from dataclasses import replace
from datetime import date, timedelta

from kpi.analyses.forecast.landing import land
from kpi.analyses.forecast.narration import Outlook, narrate
from kpi.analyses.forecast.result import Forecast
from kpi.analyses.forecast.segments import standings
from kpi.errors import InputError
from kpi.metrics.dimensions import GRAIN_DAYS
from kpi.observation.extent import find_extent
from kpi.observation.filter_check import check_filter
from kpi.observation.observer import TOO_LARGE, Observer
from kpi.observation.plan import NoPlanError, Plan
from kpi.observation.scope import Ask, read, resolve
from kpi.period import Period
from kpi.request import Request
from kpi.wording import Words, phrase
from kpi.workspace import Workspace


def forecast(workspace: Workspace, request: Request, ask: Ask | None = None) -> Forecast:
    observer = Observer.for_request(workspace, request)
    request = read(observer, request, ask)
    scope = resolve(observer, request, ask)
    subject, extent = observer.subject(scope.metric.name, scope.where), find_extent(observer, scope.metric.name)
    by = [workspace.metrics.dimension(name, subject.metric) for name in request.by]
    if len(by) > 1 or any(each.kind == "time" for each in by):
        raise InputError("A forecast is split by one dimension that is not a time. Change --by.")
    through, notes = extent.complete, list[Words](scope.notes)
    period = scope.period or _current(workspace, request.grain, subject.formula.grain, through)
    if not scope.period:
        notes.append(phrase("assume.period", period=period))
    # The history is read as for a diagnosis of the period's known days, since the backtest needs as many years.
    known = min(through, period.end)
    history = observer.history(subject, Period(min(period.start, known), known))
    if scope.where:
        check_filter(observer, subject, scope.where, history.timeline.period(0, len(history.series)))
    if not history.reaches(known):
        raise InputError(f"{subject.metric} has no rows up to {known}. Choose a later period, or loosen the filter.")
    if (whole := history.timeline.period(*history.timeline.span(period))) != period:
        raise InputError(f"{subject.metric} comes by {history.timeline.grain}. Give whole ones, as in {whole}.")

    landing = land(observer, history, period, through, request.target)
    if not landing.target and scope.metric.plan:
        try:
            Plan(observer, subject).over(period)
        except NoPlanError:
            notes.append(phrase("assume.no_plan"))
    try:
        segments = standings(observer, history, landing, period, through, [each.name for each in by])
    except TOO_LARGE:
        observer.setbacks.append(phrase("warn.no_segments"))
        segments = []
    scope = replace(scope, period=period)
    return narrate(observer, request, Outlook(scope, period, history, extent, landing, segments, notes))


def _current(workspace: Workspace, grain: str | None, metric_grain: str, through: date) -> Period:
    """The one that holds the first day without complete data. A month, unless the metric is too coarse for one."""
    grain = grain or {"day": "month", "week": "week", "month": "quarter"}.get(metric_grain, "year")
    if grain not in GRAIN_DAYS:
        raise InputError(f"{grain[:40]!r} is no length of period. Choose from {', '.join(GRAIN_DAYS)}.")
    day, fiscal = through + timedelta(1), workspace.calendar.fiscal if grain in ("quarter", "year") else None
    return (fiscal and fiscal.holding(grain, day)) or workspace.calendar.whole(grain, day)
