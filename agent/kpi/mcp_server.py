"""The tools, served to any MCP client over standard input and output."""

import logging
import re
import threading
from collections.abc import Callable
from contextlib import nullcontext
from importlib.metadata import version
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from kpi.assistant.claude.grounding import review_text
from kpi.assistant.conversations.store import new_id
from kpi.errors import KpiError
from kpi.project import Project
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Evidence, Output
from kpi.tools.registry import TOOLS, error_text, find_tool, run_tool
from kpi.tools.skills import PLAYBOOKS, instructions, skill
from kpi.tools.tool import Input, Tool, tool
from kpi.workspace import Workspace

PROMPTS = ("method", "verification", *PLAYBOOKS)


class CheckAnswer(Input):
    """Check an answer before you give it: that each figure is stated of its own metric, segment, period and
    direction, and that each cause is one that was found."""

    question: str
    answer: str


@tool("casefile", "conclude")
def check_answer(workspace: Workspace, casefile: Casefile, given: CheckAnswer) -> Output:
    # A session holds many questions, so hypotheses count only from the first result that this answer cites.
    cited = [name for name in casefile.evidence if re.search(rf"\b{name}\b", given.answer, re.ASCII)]
    since = cited[0] if cited else f"e{len(casefile.evidence) + 1}"
    casefile.learn_names(workspace)
    found = review_text(casefile, given.question, given.answer, since)
    faults = found.faults
    if (found.premature or found.causes) and not cited:
        faults.append("It cites no result, so none of their hypotheses count. Cite each as in [e1].")
    text = "\n".join([*faults, "With its marks:", found.marked]) if faults else "The answer passes."
    return Output(text=text, basis="echo")


class _Session:
    """One client's evidence. The project is looked for at each call, so the server also starts outside one."""

    def __init__(self, find_project: Callable[[], Project]) -> None:
        self.tools: dict[str, Tool[Any]] = TOOLS | {check_answer.name: check_answer}
        self._find_project = find_project
        self._casefile = Casefile(new_id())
        self._filing = threading.RLock()

    async def list_tools(self, context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=each.name,
                    description=each.description,
                    input_schema=each.schema,
                    annotations=types.ToolAnnotations(read_only_hint=each.access != "files", destructive_hint=False),
                )
                for each in self.tools.values()
            ]
        )

    async def call_tool(self, context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        workspace = None
        try:
            workspace = Workspace(self._find_project(), logging.getLogger(__name__).info)
            arguments = workspace, params.name, params.arguments or {}
            evidence = await anyio.to_thread.run_sync(self._call, *arguments, abandon_on_cancel=True)
        except KpiError as error:
            return types.CallToolResult(content=[types.TextContent(text=error_text(error))], is_error=True)
        except anyio.get_cancelled_exc_class():
            if workspace and "warehouse" in vars(workspace):
                workspace.warehouse.cancel()
            raise
        return types.CallToolResult(
            content=[types.TextContent(text=evidence.shown)], structured_content=_facts(evidence)
        )

    def _call(self, workspace: Workspace, name: str, given: dict[str, Any]) -> Evidence:
        found = find_tool(self.tools, name)
        with workspace, self._filing if found.access in ("casefile", "files") else nullcontext():
            result = run_tool(found, workspace, self._casefile, given)
        with self._filing:
            return self._casefile.file(name, given, result)


def build_server(find_project: Callable[[], Project]) -> Server[Any]:
    session = _Session(find_project)
    return Server(
        "kpi",
        version=version("kpi-agent"),
        instructions=instructions(),
        on_list_tools=session.list_tools,
        on_call_tool=session.call_tool,
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
    )


def serve(find_project: Callable[[], Project]) -> None:
    async def run() -> None:
        server = build_server(find_project)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def _facts(evidence: Evidence) -> dict[str, Any] | None:
    """A diagnosis under the keys of `kpi diagnose --json`. Some clients show only this, so the text comes too."""
    if not evidence.diagnosis:
        return None
    drivers = {"__all__": {"segment", "effect", "contribution", "share"}}
    wanted: Any = dict.fromkeys(("metric", "period", "actual", "expected", "verdict"), True) | {"drivers": drivers}
    return evidence.diagnosis.model_dump(mode="json", include=wanted) | {"findings": evidence.shown}


async def _list_prompts(context: object, params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[types.Prompt(name=name) for name in PROMPTS])


async def _get_prompt(context: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name not in PROMPTS:
        raise MCPError(types.INVALID_PARAMS, f"There is no such prompt. Use one of {', '.join(PROMPTS)}.")
    content = types.TextContent(text=skill(params.name))
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])
