"""Running tool calls, each shown as it happens and stored as soon as it ends."""

import logging
import os
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any, get_args

from kpi.analyses.analysis import Analysis
from kpi.analyses.diagnosis.result import StepName
from kpi.assistant.conversations.events import ToolCall, ToolResult
from kpi.assistant.turns.turn import Turn
from kpi.errors import InputError, KpiError
from kpi.request import Request
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Evidence, Output
from kpi.tools.registry import TOOLS, error_text, find_tool, run_tool
from kpi.tools.tool import Tool
from kpi.workspace import Workspace

MAX_AT_ONCE = 6


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    input: dict[str, Any]


def run_calls(turn: Turn, tools: Mapping[str, Tool[Any]], calls: Sequence[Call]) -> list[Evidence | KpiError]:
    """Calls that only read run side by side. Results are filed in the order of the calls."""
    outcomes = []
    started: dict[int, tuple[Future[Output], float]] = {}
    for index, call in enumerate(calls):
        for ahead in range(index, min(index + MAX_AT_ONCE, len(calls))):
            if ahead > index and not (_only_reads(tools, call) and _only_reads(tools, calls[ahead])):
                break
            if ahead not in started:
                started[ahead] = _start(turn, tools, calls[ahead]), time.monotonic()
        outcomes.append(_finish(turn, call, *started[index]))
    return outcomes


def run_call(turn: Turn, name: str, **given: object) -> Evidence:
    """A call that the program makes of its own accord."""
    return _run_own(turn, TOOLS[name], {key: value for key, value in given.items() if value})


def run_analysis(turn: Turn, analysis: Analysis, request: Request) -> Evidence:
    """Through its tool. The call is recorded as the arguments that a replay needs, and the tool gets the request."""
    tool = TOOLS[analysis.tool]

    def run(workspace: Workspace, casefile: Casefile, given: Any) -> Output:
        return tool.run(workspace, casefile, given.standing_for(request))

    return _run_own(turn, replace(tool, run=run), analysis.arguments.typed(request.without_words()))


def _run_own(turn: Turn, tool: Tool[Any], given: dict[str, Any]) -> Evidence:
    (outcome,) = run_calls(turn, {tool.name: tool}, [Call(f"kpi_{os.urandom(6).hex()}", tool.name, given)])
    if isinstance(outcome, KpiError):
        raise outcome
    return outcome


def step_of(tool: Tool[Any] | None, given: Mapping[str, object]) -> StepName:
    named = [step for step in get_args(StepName) if step == given.get("step")]
    return named[0] if named else tool.step if tool else "run"


def _only_reads(tools: Mapping[str, Tool[Any]], call: Call) -> bool:
    return call.name in tools and tools[call.name].access in ("catalog", "warehouse")


def _start(turn: Turn, tools: Mapping[str, Tool[Any]], call: Call) -> "Future[Output]":
    step = step_of(tools.get(call.name), call.input) if turn.asked.deep else None
    turn.emit(ToolCall(id=call.id, name=call.name, input=call.input, step=step))

    def run(workspace: Workspace) -> Output:
        tool = find_tool(tools, call.name)
        if turn.needs_plan and tool.access in ("warehouse", "files"):
            raise InputError("The user has not approved a plan. Call propose_plan first.")
        if tool.access == "warehouse":
            _keep_to_budget(turn)
        return run_tool(tool, workspace, turn.casefile, call.input)

    return turn.using_workspace(run)


def _keep_to_budget(turn: Turn) -> None:
    """Each call has a byte budget of its own, so without this a long investigation could spend many."""
    billed = sum(query.bytes_billed or 0 for evidence in turn.evidence for query in evidence.as_queries())
    if billed >= turn.project.settings.limits.bytes_per_diagnosis:
        raise KpiError(
            "This answer has scanned all that limits.bytes_per_diagnosis allows. Conclude from what you have."
        )


def _finish(turn: Turn, call: Call, future: "Future[Output]", began: float) -> Evidence | KpiError:
    outcome: Evidence | KpiError
    try:
        result = turn.wait(future)
    except KpiError as error:
        outcome = error
    except Exception as error:
        logging.getLogger(__name__).exception("The tool %s broke.", call.name)
        outcome = KpiError(f"{call.name} broke with {type(error).__name__}, a fault in kpi. Try another way.")
    else:
        outcome = turn.file(call.name, call.input, result, call.id)
    output, evidence = (outcome.shown, outcome.id) if isinstance(outcome, Evidence) else (error_text(outcome), None)
    seconds = round(time.monotonic() - began, 3)
    turn.emit(
        ToolResult(id=call.id, name=call.name, output=output, is_error=not evidence, evidence=evidence, seconds=seconds)
    )
    return outcome
