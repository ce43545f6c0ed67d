"""How both engines begin: read the question once, agree on a plan if one is wanted, and run the request."""

import re
from functools import partial

from kpi.analyses import ANALYSES, find_analysis
from kpi.assistant.turns.calls import run_analysis
from kpi.assistant.turns.plans import plan_steps
from kpi.assistant.turns.turn import Turn
from kpi.errors import UnclearError
from kpi.observation.extent import latest_complete_day
from kpi.period import Period
from kpi.question.asking import Gap, GapError
from kpi.question.conditions import editable, flattened
from kpi.question.reader import read_request
from kpi.request import UNDECIDED, Choice, Request
from kpi.tools.evidence import Evidence
from kpi.workspace import Workspace

MAX_QUESTIONS = 3


def in_words(text: str) -> Request:
    return Request(analysis=UNDECIDED, question=text)


def read(turn: Turn, given: Request, previous: Request | None) -> Request:
    """The request with its words read, as a follow-up to `previous` if they are one."""

    def work(workspace: Workspace) -> Request:
        workspace.metrics.hide_pii()
        latest_day, asked = partial(latest_complete_day, workspace), given.changed(language=turn.asked.language)
        before = previous and editable(workspace, previous)
        request = read_request(workspace, asked, latest_day, previous=before, area=turn.options.area)
        request = request.changed(metrics=[workspace.catalog.metric(name).name for name in request.metrics])
        return editable(workspace, request)

    return turn.wait(turn.using_workspace(work))


def read_or_ask(turn: Turn, given: Request, previous: Request | None) -> Request:
    """With nobody there to reply, the question is kept unfinished, so that the next message can complete it."""
    for _ in range(MAX_QUESTIONS if turn.options.interactive else 0):
        try:
            return read(turn, given, previous)
        except GapError as error:
            if not error.choices:
                raise
            reply = turn.reply_to_question(str(error), error.choices, error.gap.choices)
            given = reply.request or error.gap.completed_by(reply.text) or in_words(reply.text)
    return read(turn, given, previous)


def agree(turn: Turn, request: Request) -> Request:
    """The request that the user approves. Words that change a plan are read as a follow-up."""
    while turn.needs_plan:
        steps = turn.wait(turn.using_workspace(partial(plan_steps, turn, request)))
        reply = turn.reply_to_plan(steps, request.without_words())
        if reply.request or not reply.approved:
            request = read_or_ask(turn, reply.request or in_words(reply.text), request)
    return request


def run(turn: Turn, request: Request) -> Evidence:
    """Run the request, once any plan for it is approved, and make it the subject of follow-ups."""
    find_analysis(request.analysis)
    request = agree(turn, request)
    flat = turn.wait(turn.using_workspace(lambda workspace: flattened(workspace, request)))
    try:
        evidence = run_analysis(turn, ANALYSES[request.analysis], flat.changed(deep=False))
    except UnclearError as error:
        raise _with_actions(request, error) from None
    result = evidence.diagnosis or evidence.result
    assert result
    turn.request = request.changed(metrics=result.request.metrics or request.metrics, period=result.request.period)
    turn.update(request=turn.request, **{"subject": evidence.id} if evidence.diagnosis else {})
    return evidence


def _with_actions(request: Request, error: UnclearError) -> UnclearError:
    """An impact that could be of several actions lists them by their days, and each choice then carries its own."""
    dated = [found for each in error.choices if (found := re.fullmatch(r"(\d{4}-\d\d-\d\d) (.+)", each))]
    if request.analysis != "impact" or not dated:
        return error
    exact = request.without_words()
    choices = (
        Choice(label=each[0], request=exact.changed(period=Period.parse(each[1]), event=each[2])) for each in dated
    )
    return GapError(str(error), Gap(request=exact, names=error.choices, choices=tuple(choices)))
