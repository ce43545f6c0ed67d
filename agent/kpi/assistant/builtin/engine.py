"""A turn answered without a model. It uses the same tools, so its evidence and replays are like Claude's."""

import re
from functools import partial

from kpi.analyses.reports import render_markdown
from kpi.assistant.builtin.values import ROWS_SHOWN, answer_values
from kpi.assistant.builtin.visuals import make_visual
from kpi.assistant.conversations.events import Answer
from kpi.assistant.turns import markdown
from kpi.assistant.turns.answers import compose
from kpi.assistant.turns.calls import run_call
from kpi.assistant.turns.cues import has_cue
from kpi.assistant.turns.first_steps import read, read_request, run_diagnosis
from kpi.assistant.turns.turn import Turn
from kpi.errors import InputError, UnclearError
from kpi.question import Reading
from kpi.tools.evidence import Evidence
from kpi.workspace import Workspace

MAX_QUESTIONS = 3


def answer_builtin(turn: Turn) -> Answer:
    question = turn.asked.text
    # After a failure of Claude's service, the diagnosis that it was to start from is already there.
    if done := next((each for each in turn.evidence if each.diagnosis), None):
        return compose(turn, _explained(turn, done, ()))
    if turn.options.request:
        return compose(turn, _explained(turn, run_diagnosis(turn, read_request(turn, turn.options.request)), ()))
    if has_cue("help", question):
        return compose(turn, markdown.reply(turn.asked.language, turn.say("answer.help")))
    if has_cue("metrics", question):
        return compose(turn, _metrics(turn))
    if has_cue("build", question):
        return compose(turn, _pipeline(turn))
    return compose(turn, make_visual(turn, partial(_look_up, turn)) or _look_up(turn, question))


def _look_up(turn: Turn, question: str) -> str:
    previous = turn.state.reading
    reading = _read_or_ask(turn, question, previous)
    if previous and _asked_for(reading) == _asked_for(previous) and not has_cue("again", question):
        _refuse_if_not_whole(turn, question)
    if reading.intent == "why":
        return _explained(turn, run_diagnosis(turn, reading), reading.notes if previous else ())
    return answer_values(turn, reading)


def _asked_for(reading: Reading) -> object:
    return reading.intent, reading.metrics, reading.period, reading.baseline, reading.where, reading.by


def _refuse_if_not_whole(turn: Turn, question: str) -> None:
    """A message that adds nothing to the last question was not understood, and must not get that answer again."""
    try:
        read(turn, question, None)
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


def _read_or_ask(turn: Turn, question: str, previous: Reading | None) -> Reading:
    metric = None
    for _ in range(MAX_QUESTIONS):
        try:
            return read(turn, question, previous, metric)
        except UnclearError as error:
            if not turn.options.interactive or not error.choices:
                raise
            reply = turn.ask(str(error), error.choices)
            if named := turn.wait(turn.using_workspace(partial(_metric_named, reply))):
                metric = named
            else:
                # The error quotes the words that it could not place. The reply stands in for them.
                unclear = re.search(r'"([^"]+)"', str(error))
                is_there = unclear and unclear[1] in question
                question = question.replace(unclear[1], reply, 1) if unclear and is_there else f"{question} {reply}"
    return read(turn, question, previous, metric)


def _metric_named(text: str, workspace: Workspace) -> str | None:
    try:
        return workspace.catalog.metric(text).name
    except InputError:
        return None


def _explained(turn: Turn, evidence: Evidence, notes: tuple[str, ...]) -> str:
    assert evidence.diagnosis
    text = markdown.without_title(render_markdown(evidence.diagnosis))
    return f"{markdown.reply(turn.asked.language, ' '.join(notes))}\n\n{text}" if notes else text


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
    return markdown.reply(turn.asked.language, lead, found, ROWS_SHOWN, notes)
