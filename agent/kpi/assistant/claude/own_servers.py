"""The user's own MCP servers, whose tools Claude may call beside ours."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from kpi.assistant.turns.turn import Turn
from kpi.errors import KpiError
from kpi.settings.claude import McpServer
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output, citable
from kpi.tools.tool import Access, Input, Tool
from kpi.workspace import Workspace

TIMEOUT_SECONDS = 60
MAX_TOOLS = 40
MAX_CHARACTERS = 200_000
_COMBINATORS = ("oneOf", "anyOf", "allOf")


class _Unchecked(Input):
    """The server checks its own input."""

    model_config = ConfigDict(extra="allow")


@dataclass(frozen=True)
class _OwnTool(Tool[_Unchecked]):
    described: str = ""
    input_schema: dict[str, Any] = field(default_factory=dict)

    @property
    def description(self) -> str:
        return self.described

    @property
    def schema(self) -> dict[str, Any]:
        return self.input_schema

    @property
    def short_schema(self) -> dict[str, Any]:
        return self.input_schema


@contextmanager
def own_tools(turn: Turn) -> Iterator[dict[str, Tool[Any]]]:
    """A server that can't be reached is reported, and the turn goes on without it."""
    tools: dict[str, Tool[Any]] = {}
    with ExitStack() as stack:
        for name, server in turn.project.settings.claude.mcp_servers.items():
            try:
                found = stack.enter_context(_connected(name, server, turn.project.root))
            except Exception as error:
                turn.warn(turn.say("notice.server_down", server=name, reason=_reason(error)))
                continue
            if not found or len(found) > MAX_TOOLS:
                turn.warn(turn.say("notice.server_tools", server=name, count=len(found), most=MAX_TOOLS))
            tools |= {each.name: each for each in found[:MAX_TOOLS]}
        yield tools


@contextmanager
def _connected(name: str, server: McpServer, folder: Path) -> Iterator[list[_OwnTool]]:
    import httpx2
    from anyio.from_thread import start_blocking_portal
    from mcp import Client

    with start_blocking_portal() as portal, ExitStack() as stack:
        headers = {"Authorization": f"Bearer {_variable(server.token_env)}"} if server.token_env else {}
        http = server.url and httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(300, connect=10))
        if http:
            stack.enter_context(portal.wrap_async_context_manager(http))
        connecting = Client(_transport(server, folder, http), read_timeout_seconds=TIMEOUT_SECONDS)
        client = stack.enter_context(portal.wrap_async_context_manager(connecting))
        page = portal.call(client.list_tools)
        listed = list(page.tools)
        while page.next_cursor and len(listed) < 1_000:
            page = portal.call(lambda cursor: client.list_tools(cursor=cursor), page.next_cursor)
            listed += page.tools
        wanted = [each for each in listed if (_reads(each) if server.tools is None else each.name in server.tools)]
        try:
            yield [_adapted(name, each, partial(portal.call, client.call_tool)) for each in wanted]
        finally:
            # Closed apart from any error of the turn, which anyio would otherwise wrap in a group.
            stack.close()


def _transport(server: McpServer, folder: Path, http: Any) -> Any:
    from mcp import StdioServerParameters
    from mcp.client.streamable_http import streamable_http_client

    if server.command:
        handed = {name: _variable(name) for name in server.env}
        return StdioServerParameters(command=server.command, args=server.args, env=handed, cwd=folder)
    # Without the last flag, one failed call would end the whole turn with an ExceptionGroup.
    return streamable_http_client(server.url or "", http_client=http, keep_open_on_network_error=True)


def _adapted(server: str, listed: Any, call: Any) -> _OwnTool:
    def run(workspace: Workspace, casefile: Casefile, given: _Unchecked) -> Output:
        try:
            result = call(listed.name, given.model_dump())
        except Exception as error:
            raise KpiError(f"The server {server} failed: {_reason(error)}. Go on without it.") from None
        text = _text(result)[:MAX_CHARACTERS]
        if result.is_error:
            raise KpiError(text or f"{listed.name} failed.")
        return Output(text=text, supplied=tuple(abs(figure.value) for figure in citable(given.model_dump_json())))

    name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{server}__{listed.name}")[:64]
    access: Access = "warehouse" if _reads(listed) else "files"
    description = (listed.description or "")[:1_000]
    return _OwnTool(name, _Unchecked, run, access, "run", description, _flattened(listed.input_schema))


def _text(result: Any) -> str:
    """A server may answer with text, with a document, or with structured content alone."""
    parts = (block.resource if block.type == "resource" else block for block in result.content)
    if texts := [part.text for part in parts if hasattr(part, "text")]:
        return "\n".join(texts)
    return "" if result.structured_content is None else json.dumps(result.structured_content, ensure_ascii=False)


def _flattened(schema: dict[str, Any]) -> dict[str, Any]:
    """MCP allows alternatives at the top of a schema, and Claude's service refuses a whole request for one."""
    branches = [branch for key in _COMBINATORS for branch in schema.get(key, ()) if isinstance(branch, dict)]
    properties = {name: value for each in (*branches, schema) for name, value in each.get("properties", {}).items()}
    return {key: value for key, value in schema.items() if key not in _COMBINATORS} | {"properties": properties}


def _reads(listed: Any) -> bool:
    return bool(listed.annotations and listed.annotations.read_only_hint)


def _variable(name: str) -> str:
    if name not in os.environ:
        raise KpiError(f"the environment variable {name} is not set")
    return os.environ[name]


def _reason(error: BaseException) -> str:
    return _reason(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error) or type(error).__name__
