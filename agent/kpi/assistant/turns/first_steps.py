"""How both engines begin: read the question, agree on a plan if one is wanted, and run the built-in diagnosis."""

from dataclasses import replace
from functools import partial

from kpi.analyses.diagnosis import DiagnosisArguments
from kpi.assistant.turns.calls import run_call
from kpi.assistant.turns.turn import Turn
from kpi.observation.extent import latest_complete_day
from kpi.question import Reading, read_question
from kpi.request import Request
from kpi.tools.evidence import Evidence
from kpi.workspace import Workspace

_MODELS_IN_A_PLAN = 12


def read(turn: Turn, text: str, previous: Reading | None, metric: str | None = None) -> Reading:
    def work(workspace: Workspace) -> Reading:
        workspace.metrics.hide_pii()
        latest_day = partial(latest_complete_day, workspace)
        return read_question(workspace, text, latest_day=latest_day, metric=metric, previous=previous)

    return turn.wait(turn.using_workspace(work))


def read_request(turn: Turn, request: Request) -> Reading:
    """The question of `kpi diagnose`, with its flags put over it."""
    if request.question:
        reading = read(turn, request.question, None, request.metric)
    else:
        name = turn.wait(turn.using_workspace(lambda workspace: workspace.catalog.metric(request.metric or "").name))
        reading = Reading("why", name, (name,))
    conditions = [each for each in (reading.where, request.where) if each]
    return replace(
        reading,
        intent="why",
        period=request.period or reading.period,
        baseline=request.baseline or reading.baseline,
        area=request.area or reading.area,
        where=" and ".join(f"({each})" if len(conditions) > 1 else each for each in conditions) or None,
    )


def agree(turn: Turn, reading: Reading) -> Reading:
    """The reading that the user approves. Their changes to a plan are read as a follow-up."""
    while turn.needs_plan:
        changes = turn.propose(turn.wait(turn.using_workspace(partial(_plan, turn, reading))))
        if changes:
            reading = read(turn, changes, reading)
    return reading


def run_diagnosis(turn: Turn, reading: Reading) -> Evidence:
    """Diagnose the reading, once any plan for it is approved, and make it the subject of follow-ups."""
    agreed, request = agree(turn, reading), turn.options.request
    if agreed == reading and (request or not turn.state.reading):
        request = request or Request(question=turn.asked.text, metric=reading.metric)
    else:
        request = Request(**{name: getattr(agreed, name) for name in ("metric", "period", "baseline", "where", "area")})
    evidence = run_call(turn, "diagnose", **DiagnosisArguments.typed(request.changed(deep=False)))
    assert evidence.diagnosis
    turn.update(reading=replace(agreed, intent="why", period=evidence.diagnosis.period), subject=evidence.id)
    return evidence


def _plan(turn: Turn, reading: Reading, workspace: Workspace) -> list[str]:
    say, metrics = turn.say, reading.metrics or (reading.metric,)
    nodes = [node for name in metrics for node in workspace.catalog.upstream(workspace.catalog.metric(name).unique_id)]
    models = list(dict.fromkeys(node.name for node in reversed(nodes) if node.resource_type == "model"))
    dimensions = [each.name for each in workspace.metrics.dimensions(*metrics) if each.kind != "time" and not each.pii]
    period = str(reading.period) if reading.period else say(f"plan.no_period_{reading.intent}")
    steps = [say("plan.metrics", metrics=", ".join(metrics), period=period)]
    if reading.where:
        steps.append(say("plan.filter", where=reading.where))
    if reading.intent == "why":
        steps.append(say("plan.baseline", baseline=reading.baseline or say("plan.ordinary_days")))
        steps += [say("plan.hypotheses"), say("plan.segments", dimensions=_some(dimensions))]
    elif reading.by:
        steps.append(say("plan.by", dimensions=", ".join(reading.by)))
    steps.append(say("plan.models", models=_some(models)))
    return [*steps, say("plan.claude")] if turn.asked.engine == "claude" else steps


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MODELS_IN_A_PLAN] + ["…"] * (len(names) > _MODELS_IN_A_PLAN)) or "-"
