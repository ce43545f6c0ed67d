"""What a metric was, as the built-in engine shows it."""

from functools import partial

from kpi.assistant.turns import markdown
from kpi.assistant.turns.first_steps import agree, run
from kpi.assistant.turns.turn import Turn
from kpi.observation.extent import latest_complete_day
from kpi.period import Period
from kpi.request import CHANGE, DAY_OF_WEEK, SIZE_OF_CHANGE, TIME, WEEKEND, Request
from kpi.workspace import Workspace

_DEFAULT_DAYS = {"day": 28, "week": 91, "month": 365, "quarter": 365, "year": 730}


def answer_values(turn: Turn, request: Request) -> str:
    def completed(request: Request) -> Request:
        return turn.wait(turn.using_workspace(partial(_with_period, turn, request)))

    request = completed(agree(turn, completed(request)))
    found = run(turn, turn.wait(turn.using_workspace(partial(_fitted, request))))
    # A grain or an order that only this metric needed is not kept for follow-ups.
    turn.request = request
    turn.update(request=request)
    return markdown.of_result(found)


def _grains(request: Request) -> list[str]:
    return [name.removeprefix(TIME) for name in request.by if name.startswith(TIME)]


def _with_period(turn: Turn, request: Request, workspace: Workspace) -> Request:
    """The latest days. They begin with a whole week or month, since part of one would look like a low value."""
    if request.period or not request.metric or request.analysis != "values":
        return request
    latest, calendar = latest_complete_day(workspace, request.metric), workspace.calendar
    grains = [each for each in (*_grains(request), request.per) if each in _DEFAULT_DAYS]
    grains += ["day"] * bool(request.weekdays or {DAY_OF_WEEK, WEEKEND}.intersection(request.by))
    grain = max(filter(None, grains), key=_DEFAULT_DAYS.__getitem__, default="")
    start = calendar.whole(grain or "day", Period.ending(latest, _DEFAULT_DAYS.get(grain, 7)).start).start
    if request.reference.kind == "plan" and not grain:
        start = calendar.whole("month", latest).start
    return request.changed(period=Period(start, latest), notes=(*request.notes, turn.say("answer.default_period")))


def _fitted(request: Request, workspace: Workspace) -> Request:
    """Segments come largest first. An order or a share that no longer fits an edited request follows the edit."""
    if request.analysis != "values":
        return request
    changes = (CHANGE, SIZE_OF_CHANGE) if request.reference.kind != "usual" else ()
    order = [
        typed
        if typed.removeprefix("-") in (*request.metrics, *request.by, *changes)
        else f"{'-' * typed.startswith('-')}{request.metric}"
        for typed in request.order[: None if request.by else 0]
    ]
    if request.by and not order and not _grains(request) and DAY_OF_WEEK not in request.by:
        order = [f"-{request.metric}"]
    # A metric with a window or an offset has no one value for a period.
    needed = [each.grain for each in map(workspace.metrics.formula, request.metrics) if each.needs_time]
    by = (TIME + needed[0], *request.by) if needed and not _grains(request) else request.by
    is_narrowed = request.filters or request.areas or request.excluded_areas or request.weekdays or request.where
    share = request.by if request.share and not is_narrowed and not set(request.share) <= set(by) else request.share
    return request.changed(by=by, order=tuple(order) if by == request.by else (), share=share)
