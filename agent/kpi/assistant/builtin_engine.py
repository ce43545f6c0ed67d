"""A turn answered without a model. It uses the same tools, so its evidence and replays are like Claude's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kpi.assistant import markdown
from kpi.assistant.answers import compose
from kpi.assistant.builtin_visuals import make_visual
from kpi.assistant.calls import run_call
from kpi.assistant.cues import has_cue
from kpi.assistant.events import Answer
from kpi.assistant.opening import agree, read, read_request, run_diagnosis
from kpi.assistant.turn import Turn
from kpi.diagnosis.extent import latest_complete_day
from kpi.diagnosis.wording import Wording
from kpi.errors import InputError, UnclearError
from kpi.period import Period
from kpi.question import Reading
from kpi.report import render_markdown
from kpi.tools.evidence import Evidence
from kpi.units import Unit
from kpi.workspace import Workspace

ROWS_SHOWN = 40
MAX_QUESTIONS = 3
_DEFAULT_DAYS = {"metric_time__day": 28, "metric_time__week": 91, "metric_time__month": 365}


def answer_builtin(turn: Turn) -> Answer:
    question = turn.asked.text
    # After a failure of Claude's service, the diagnosis that it was to start from is already there.
    if done := next((each for each in turn.evidence if each.diagnosis), None):
        return compose(turn, _explained(turn, done, ()))
    if turn.options.request:
        return compose(turn, _explained(turn, run_diagnosis(turn, read_request(turn, turn.options.request)), ()))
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
    notes = list(reading.notes)
    if not reading.period:
        reading = replace(reading, period=turn.wait(turn.using_workspace(partial(_recent_days, reading))))
        notes.append(turn.say("answer.default_period"))
    reading = agree(turn, reading)
    turn.update(reading=reading)
    return _values(turn, reading, notes)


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
        return [turn.say("answer.metrics", count=len(names), shown=len(lines)), *lines]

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


def _recent_days(reading: Reading, workspace: Workspace) -> Period:
    days = max((_DEFAULT_DAYS.get(name, 7) for name in reading.by), default=7)
    return Period.ending(latest_complete_day(workspace, reading.metric), days)


def _explained(turn: Turn, evidence: Evidence, notes: tuple[str, ...]) -> str:
    assert evidence.diagnosis
    text = markdown.without_title(render_markdown(evidence.diagnosis))
    return f"{markdown.reply(turn.asked.language, ' '.join(notes))}\n\n{text}" if notes else text


def _values(turn: Turn, reading: Reading, notes: list[str]) -> str:
    say, metrics = turn.say, list(reading.metrics or (reading.metric,))
    is_in_time = any(name.startswith("metric_time") for name in reading.by)
    order = [f"-{reading.metric}"] if reading.by and not is_in_time else []
    parts, results = [], []
    for period in filter(None, (reading.baseline, reading.period)):
        given = {"metrics": metrics, "by": list(reading.by), "where": reading.where, "order": order}
        found = run_call(turn, "query_metrics", period=str(period), **given)
        results.append(found)
        if not any(cell is not None for row in found.rows for cell in row):
            lead, rows = say("answer.no_rows", title=found.title), 0
        elif len(found.columns) > 1:
            lead, rows = found.title, ROWS_SHOWN
        else:
            lead, rows = say("answer.value", title=found.title, value=_unit(found, 0).value(_number(found, 0))), 0
        last = [say("answer.more_rows", shown=rows, rows=len(found.rows))] if 0 < rows < len(found.rows) else []
        if period == reading.period:
            last += [*(_changes(turn, *results) if reading.baseline and not reading.by else ()), *found.caveats, *notes]
        parts.append(markdown.reply(turn.asked.language, f"{lead} [{found.id}]", found, rows, last))
    return "\n\n".join(parts)


def _changes(turn: Turn, before: Evidence, after: Evidence) -> Iterator[str]:
    for column, label in enumerate(after.headings):
        then, now, unit = _number(before, column), _number(after, column), _unit(after, column)
        if then is not None and now is not None:
            gap, change = (
                unit.gap(now - then, turn.asked.language),
                Wording(turn.asked.language).change(now, then, unit),
            )
            yield turn.say("answer.gap" if gap == change else "answer.change", metric=label, gap=gap, change=change)


def _number(result: Evidence, column: int) -> float | None:
    cell = result.rows[0][column] if result.rows else None
    return cell if isinstance(cell, int | float) else None


def _unit(result: Evidence, column: int) -> Unit:
    return result.units[result.columns[column]]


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
