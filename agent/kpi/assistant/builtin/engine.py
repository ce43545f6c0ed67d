"""A turn answered without a model. It uses the same tools, so its evidence and replays are like Claude's."""

from functools import partial

from kpi.assistant.builtin.values import answer_values
from kpi.assistant.builtin.visuals import make_visual
from kpi.assistant.conversations.events import Answer
from kpi.assistant.turns import markdown
from kpi.assistant.turns.answers import compose
from kpi.assistant.turns.calls import run_call
from kpi.assistant.turns.cues import has_cue
from kpi.assistant.turns.first_steps import in_words, read, read_or_ask, run
from kpi.assistant.turns.turn import Turn
from kpi.errors import InputError
from kpi.report.queries import table_of
from kpi.request import Request
from kpi.workspace import Workspace

ROWS_SHOWN = 40


def answer_builtin(turn: Turn) -> Answer:
    question = turn.asked.text
    # After a failure of Claude's service, the diagnosis that it was to start from is already there.
    if done := next((each for each in turn.evidence if each.diagnosis), None):
        return compose(turn, markdown.of_result(done))
    if turn.options.request:
        return compose(turn, _answer(turn, read_or_ask(turn, turn.options.request, turn.state.request)))
    if has_cue("help", question):
        return compose(turn, markdown.reply(turn.asked.language, turn.say("answer.help")))
    if has_cue("metrics", question):
        return compose(turn, _metrics(turn))
    if has_cue("build", question):
        return compose(turn, _pipeline(turn))
    return compose(turn, make_visual(turn, partial(_look_up, turn)) or _look_up(turn, question))


def _look_up(turn: Turn, question: str) -> str:
    previous = turn.state.request
    request = read_or_ask(turn, in_words(question), previous)
    if previous and _asked_for(request) == _asked_for(previous) and not has_cue("again", question):
        _refuse_if_not_whole(turn, question)
    return _answer(turn, request)


def _answer(turn: Turn, request: Request) -> str:
    return answer_values(turn, request) if request.analysis == "values" else markdown.of_result(run(turn, request))


def _asked_for(request: Request) -> Request:
    return request.without_words().changed(language=None)


def _refuse_if_not_whole(turn: Turn, question: str) -> None:
    """A message that adds nothing to the last question was not understood, and must not get that answer again."""
    try:
        read(turn, in_words(question), None)
    except InputError:
        raise InputError(turn.say("answer.nothing_new")) from None


def _metrics(turn: Turn) -> str:
    def listed(workspace: Workspace) -> list[str]:
        names = sorted(workspace.catalog.metric_names())
        lines = [f"{name}: {workspace.catalog.metric(name).description}".rstrip(": ") for name in names[:ROWS_SHOWN]]
        lead = "answer.metrics" if len(lines) < len(names) else "answer.all_metrics"
        return [turn.say(lead, count=len(names), shown=len(lines)), *lines]

    lead, *lines = turn.wait(turn.using_workspace(listed))
    return markdown.reply(turn.asked.language, lead, notes=lines)


def _pipeline(turn: Turn) -> str:
    found = run_call(turn, "pipeline_status")
    status = turn.wait(turn.using_workspace(lambda workspace: workspace.catalog.pipeline_status()))
    if failed := [each for each in status.failures if each.status != "warn"]:
        lead = turn.say("answer.build_failed", name=failed[0].name)
    elif status.failures:
        lead = turn.say("answer.build_warned")
    else:
        lead = turn.say("answer.build_fine" if status.built_at else "answer.no_build")
    notes = [turn.say("answer.built_at", time=f"{status.built_at:%Y-%m-%d %H:%M}")] if status.built_at else []
    notes += [turn.say("answer.build_replaced")] * bool(status.built_at and not status.from_build)
    table = table_of(found.headings, found.rows[:ROWS_SHOWN], turn.asked.language) if found.columns else None
    return markdown.reply(turn.asked.language, lead, table, notes)
